"""The `asks` table."""

from collections.abc import Mapping, Sequence
from typing import Any

from sparetime.model.actor import RUNNER, Actor
from sparetime.model.ask import Ask, AskKind, Decision
from sparetime.store.database import Database
from sparetime.store.json_columns import from_json, to_json
from sparetime.store.tables.events import History

GONE_WITHOUT = "went_without = 1 AND decision = 'withdrawn'"
ALLOWED_LATER = "went_without = 1 AND decision IN ('allow', 'always')"


class Asks:
    def __init__(self, db: Database, history: History) -> None:
        self._db = db
        self._history = history

    def open(
        self,
        task_id: int,
        kind: AskKind,
        text: str,
        reason: str = "",
        input: Mapping[str, Any] | None = None,
        **call: str | int | None,
    ) -> Ask:
        fields = self._db.mask.within({"text": text, "reason": reason, "input": dict(input or {}), **call})
        with self._db.write():
            self.withdraw(task_id)
            fields |= {"kind": kind, "input": to_json(fields["input"])}
            ask = self.get(self._db.insert("asks", task_id=task_id, created_at=self._db.now(), **fields))
            data = {"optional": True} if ask.optional else None
            self._history.record(task_id, RUNNER, "ask", ask.summary, data=data)
            return ask

    def go_without(self, ask: Ask) -> None:
        """Closes an ask that nobody has answered, so that its task goes on."""
        with self._db.write():
            closed = {"decision": Decision.WITHDRAWN, "answered_at": self._db.now()}
            self._db.update("asks", ask.id, went_without=1, **closed)
            if not ask.went_without:
                self._history.record(ask.task_id, RUNNER, "without", ask.summary)

    def gone_without(self, task_id: int) -> list[Ask]:
        """What the task went without, and the operator has yet to allow or dismiss."""
        return self._select(f"task_id = :task AND {GONE_WITHOUT} ORDER BY id", task=task_id)

    def count_gone_without(self, ids: Sequence[int]) -> dict[int, int]:
        count = (
            f"SELECT task_id, count(*) FROM asks WHERE task_id IN (:ids) AND {GONE_WITHOUT} GROUP BY task_id"
        )
        return dict(self._db.rows(count, ids=ids)) if ids else {}

    def allowed_later(self, task_id: int, tool: str) -> list[Ask]:
        """The calls of a tool that the task went without, and that the operator then allowed."""
        allowed = f"{ALLOWED_LATER} AND tool = :tool"
        return self._select(f"task_id = :task AND {allowed} ORDER BY id", task=task_id, tool=tool)

    def get(self, ask_id: int) -> Ask:
        return self._select("id = :id", id=ask_id)[0]

    def waiting(self, task_id: int) -> Ask | None:
        return next(iter(self._select("task_id = :task AND decision IS NULL", task=task_id)), None)

    def asking_tasks(self) -> set[int]:
        return set(self._db.column("SELECT task_id FROM asks WHERE decision IS NULL"))

    def of_task(self, task_id: int) -> list[Ask]:
        return self._select("task_id = :task ORDER BY id", task=task_id)

    def unused(self, task_id: int) -> list[Ask]:
        """Answers that have not yet reached their call."""
        answered = "decision IN ('allow', 'always', 'deny') AND used_at IS NULL"
        return self._select(f"task_id = :task AND {answered} ORDER BY id", task=task_id)

    def decide(self, ask: Ask, decision: Decision, answer: str | None, actor: Actor) -> Ask:
        with self._db.write():
            self._db.update("asks", ask.id, decision=decision, answer=answer, answered_at=self._db.now())
            said = answer if ask.kind == AskKind.QUESTION and answer else f"{decision}: {ask.summary}"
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

        A call that Claude Code will make again by itself needs an answer, so it is denied. What the task went
        without and was then allowed is not asked about again.
        """
        if grants_too:
            late = f"task_id = :task AND {ALLOWED_LATER} AND used_at IS NULL"
            self._db.rows(f"UPDATE asks SET used_at = :now WHERE {late}", now=self._db.now(), task=task_id)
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
        return list(map(_ask, rows))


def _ask(row: Sequence[Any]) -> Ask:
    stored = Ask._make((*row[:-1], from_json(row[-1])))
    return stored._replace(kind=AskKind(stored.kind), decision=stored.decision and Decision(stored.decision))
