"""What only the operator may answer: a permission, a question or a plan. Also the "always" rules."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from sparetime.errors import NotFound
from sparetime.store.database import Database
from sparetime.tasks.history import History
from sparetime.tasks.records import RUNNER, Actor

# The reason of the `unfinished` task that waits for each kind.
STALL_REASONS = {"permission": "permission", "question": "checkpoint", "plan": "plan"}


class Ask(NamedTuple):
    id: int
    task_id: int
    kind: str
    tool: str | None  # None when no tool call waits for the answer
    call_id: str | None
    signature: str | None  # what makes two calls the same call
    reason: str
    deferred: int  # Claude Code will make the call again by itself when it resumes
    created_at: float
    decision: str | None  # allow, always, deny or withdrawn; None while it is open
    answered_at: float | None
    used_at: float | None  # when the answer reached the call, which happens once
    answer: str | None
    text: str  # the exact command, diff, question or plan
    input: dict[str, Any]

    @property
    def allowed(self) -> bool:
        return self.decision in ("allow", "always")

    @property
    def summary(self) -> str:
        about = self.input.get("file_path") or self.text  # the text of an edit is its diff
        first = str(about).strip().partition("\n")[0][:200]
        return {"permission": f"{self.tool}: {first}", "plan": f"Plan: {first}"}.get(self.kind, first)


class Rule(NamedTuple):
    id: int
    project: str
    tool: str
    signature: str
    created_at: float


class Asks:
    def __init__(self, db: Database, history: History) -> None:
        self._db = db
        self._history = history

    def open(
        self,
        task_id: int,
        kind: str,
        text: str,
        reason: str = "",
        input: Mapping[str, Any] | None = None,
        **call: str | None,
    ) -> Ask:
        with self._db.write():
            self.withdraw(task_id)
            fields = {"kind": kind, "text": text, "reason": reason, "input": json.dumps(input or {}), **call}
            ask = self.get(self._db.insert("asks", task_id=task_id, created_at=self._db.now(), **fields))
            self._history.record(task_id, RUNNER, "ask", ask.summary)
            return ask

    def get(self, ask_id: int) -> Ask:
        return self._select("id = :id", id=ask_id)[0]

    def waiting(self, task_id: int) -> Ask | None:
        return next(iter(self._select("task_id = :task AND decision IS NULL", task=task_id)), None)

    def of_task(self, task_id: int) -> list[Ask]:
        return self._select("task_id = :task ORDER BY id", task=task_id)

    def unused(self, task_id: int) -> list[Ask]:
        """Answers that have not yet reached their call."""
        answered = "decision IN ('allow', 'always', 'deny') AND used_at IS NULL"
        return self._select(f"task_id = :task AND {answered} ORDER BY id", task=task_id)

    def decide(self, ask: Ask, decision: str, answer: str | None, actor: Actor) -> Ask:
        with self._db.write():
            self._db.update("asks", ask.id, decision=decision, answer=answer, answered_at=self._db.now())
            said = answer if ask.kind == "question" and answer else f"{decision}: {ask.summary}"
            self._history.record(ask.task_id, actor, "answered", said[:500])
            return self.get(ask.id)

    def use(self, ask: Ask) -> None:
        with self._db.write():
            self._db.update("asks", ask.id, used_at=self._db.now())

    def set_deferred(self, ask_id: int, deferred: bool) -> None:
        with self._db.write():
            self._db.update("asks", ask_id, deferred=deferred)

    def withdraw(self, task_id: int, grants_too: bool = False) -> None:
        """Closes the open ask, and with `grants_too` takes back each yes whose call has not been made.

        A call that Claude Code will make again by itself needs an answer, so it is denied.
        """
        unused = "OR (kind = 'permission' AND decision IN ('allow', 'always') AND used_at IS NULL)"
        self._db.rows(
            "UPDATE asks SET answered_at = :now,"
            " decision = CASE deferred WHEN 1 THEN 'deny' ELSE 'withdrawn' END,"
            " answer = CASE deferred WHEN 1 THEN 'The task was stopped since. Ask again if you need to.' END"
            f" WHERE task_id = :task AND (decision IS NULL {unused * grants_too})",
            now=self._db.now(),
            task=task_id,
        )

    def _select(self, where: str, **values: Any) -> list[Ask]:
        rows = self._db.rows(f"SELECT {', '.join(Ask._fields)} FROM asks WHERE {where}", **values)
        return [Ask._make((*row[:-1], json.loads(row[-1]))) for row in rows]


class Rules:
    def __init__(self, db: Database, history: History) -> None:
        self._db = db
        self._history = history

    def add(self, project: str, ask: Ask) -> None:
        self._db.insert(
            "rules", project=project, tool=ask.tool, signature=ask.signature, created_at=self._db.now()
        )

    def allow(self, project: str, tool: str, signature: str) -> bool:
        found = "SELECT 1 FROM rules WHERE project = :project AND tool = :tool AND signature = :signature"
        return bool(self._db.row(found, project=project, tool=tool, signature=signature))

    def all(self) -> list[Rule]:
        return [
            Rule._make(row)
            for row in self._db.rows(f"SELECT {', '.join(Rule._fields)} FROM rules ORDER BY id")
        ]

    def revoke(self, rule_id: int, actor: Actor) -> None:
        with self._db.write():
            if not (
                gone := self._db.row("DELETE FROM rules WHERE id = :id RETURNING tool, signature", id=rule_id)
            ):
                raise NotFound(f"There is no rule {rule_id}. `sparetime rules` lists them.")
            self._history.record(None, actor, "revoke", ": ".join(gone)[:500])
