"""The `tasks` table, with each task's row in `conversations` and in `workspaces`.

Writes take the fields of all three records by name. `transition` is the only code that changes a state.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sparetime.errors import NotFound
from sparetime.ids import new_uuid
from sparetime.model.actor import Actor, operator_only
from sparetime.model.agent_status import agent_status
from sparetime.model.states import FINISHED, Approval, Landing, State, StopReason
from sparetime.model.task import (
    BRANCH_PATTERN,
    NO_FINISHED_WORK,
    ConversationRecord,
    Key,
    Mode,
    Start,
    Task,
    WorkspaceRecord,
    branch_name,
    names,
)
from sparetime.model.transitions import Transition, check_transition, destination, is_paused_after
from sparetime.store.database import Database
from sparetime.store.tables.dependencies import Dependencies
from sparetime.store.tables.events import History
from sparetime.store.tables.landings import Landings
from sparetime.store.tables.leftovers import Leftovers
from sparetime.store.tables.search import SEARCHED, TaskWords

RECORDS = {"conversations": ConversationRecord._fields, "workspaces": WorkspaceRecord._fields}
WITH_RECORDS = "".join(f" LEFT JOIN {table} ON {table}.task_id = tasks.id" for table in RECORDS)

# The one word that users see beside a task's state, from the facts that are stored apart.
REASON = """CASE
    WHEN stop_reason = 'imported' THEN imported_reason
    WHEN stop_reason IS NOT NULL THEN stop_reason
    WHEN state = 'done' AND landing IN ('merged', 'pull_request') THEN landing
    WHEN state = 'cancelled' AND landing IN ('discarded', 'undone') THEN landing
    WHEN state = 'proposed' AND approval <> 'awaited' THEN approval
    WHEN host_silent = 1 THEN 'host_silent' END"""
AWAITS_REVIEW = "files_changed > 0 AND landing = 'none' AND state IN ('done', 'failed', 'unfinished')"
COMPUTED = {"reason": REASON, "awaits_review": f"CASE WHEN {AWAITS_REVIEW} THEN 1 ELSE 0 END"}

_OWN = Task._fields[: -len(RECORDS)]
_WORKSPACE_BEGINS = len(_OWN) + len(ConversationRecord._fields)
_TABLE_OF = {name: table for table, fields in RECORDS.items() for name in fields}
_COLUMNS = ", ".join(COMPUTED.get(name, name) for name in (*_OWN, *_TABLE_OF))
_SAID = ("result", "detail", "refusal")  # by an agent or a command
_TALLIED = ("dir", "state", "terminal", "archived")


class Tasks:
    def __init__(
        self, db: Database, history: History, dependencies: Dependencies, landings: Landings
    ) -> None:
        self._db = db
        self._history = history
        self._dependencies = dependencies
        self._landings = landings
        self._words = TaskWords(db)

    def get(self, key: Key) -> Task:
        if task := self.find(key):
            return task
        raise NotFound(f"Task {str(key)[:80]} not found. `sparetime ls` lists the tasks.")

    def find(self, key: Key) -> Task | None:
        name = str(key).strip().removeprefix("pending:").removeprefix("#")
        if not name.isprintable():
            return None
        if name.isascii() and name.isdigit() and len(name) < 19:
            found = select_tasks(self._db, "WHERE id = :id", id=int(name))
        else:
            found = select_tasks(
                self._db,
                "WHERE id = coalesce((SELECT id FROM tasks WHERE uuid = :uuid),"
                " (SELECT task_id FROM task_keys WHERE key IN (:keys) LIMIT 1))",
                uuid=name.lower(),
                keys=[name, name.lower()],
            )
        return found[0] if found else None

    def all_of(self, ids: Iterable[int]) -> list[Task]:
        """Those of these tasks that exist, oldest first."""
        return select_tasks(self._db, "WHERE id IN (:ids) ORDER BY id", ids=list(ids))

    def known_uuids(self, uuids: Sequence[str]) -> list[str]:
        return self._db.column("SELECT uuid FROM tasks WHERE uuid IN (:uuids)", uuids=uuids)

    def locked_on(self, host: str) -> list[int]:
        return self._db.column("SELECT id FROM tasks WHERE locked_on = :host", host=host)

    def insert(self, actor: Actor, **fields: Any) -> Task:
        with self._db.write():
            return self.get(self.insert_all(actor, [fields])[0])

    def insert_all(self, actor: Actor | None, batch: Iterable[Mapping[str, Any]]) -> list[int]:
        """Returns the ids. With no actor the history is not told, so the caller must announce them."""
        with self._db.write():
            now = self._db.now()
            defaults = {"created_at": now, "updated_at": now, "position": self.back_of_line()}
            ids = [self._insert({**defaults, **fields}) for fields in batch]
            if not ids:
                return ids
            for table in RECORDS:  # the records that hold nothing yet, all at once
                self._db.rows(
                    f"INSERT INTO {table} (task_id) SELECT id FROM tasks WHERE id >= :first"
                    " ON CONFLICT DO NOTHING",
                    first=ids[0],
                )
            self._tally(1, ids[0], ids[-1])
            self._words.add(ids[0], ids[-1])
            if actor:
                self._history.record_arrivals(actor, ids[0])
            return ids

    def update(self, task_id: int, **fields: Any) -> None:
        """Changes fields without a word in the history. For the state, use `transition`."""
        with self._db.write():
            own, records = _by_table(self._masked(fields))
            if recount := not own.keys().isdisjoint(_TALLIED):
                self._tally(-1, task_id)
            if reworded := not own.keys().isdisjoint(SEARCHED):
                self._words.remove(task_id)
            self._db.update("tasks", task_id, **({"updated_at": self._db.now()} | own))
            for table, values in records.items():
                self._db.update(table, task_id, "task_id", **values)
            if recount:
                self._tally(1, task_id)
            if reworded:
                self._words.add(task_id)
            if "tags" in fields:
                self._db.rows("DELETE FROM tags WHERE task_id = :id", id=task_id)
            self._index(task_id, fields)

    def change(self, key: Key, actor: Actor, kind: str, note: str = "", /, **fields: Any) -> Task:
        """Changes fields, and tells the history and so every live view."""
        with self._db.write():
            task_id = self.get(key).id
            self.update(task_id, **fields)
            self._history.record(task_id, actor, kind, note)
            return self.get(task_id)

    def transition(
        self,
        key: Key,
        transition: Transition,
        actor: Actor,
        note: str = "",
        /,
        data: Mapping[str, Any] | None = None,
        **fields: Any,
    ) -> Task:
        """Applies a rule of the transition table, sets `fields`, and records the event."""
        with self._db.write():
            before = self.get(key)
            self.update(before.id, **self._after(before, transition, actor, fields))
            task = self.get(before.id)
            why = {"reason": task.reason} if task.reason else {}
            said = note or task.detail or ""
            self._history.record(task.id, actor, transition, said, task.state, {**why, **(data or {})})
            if State.DONE in (before.state, task.state):
                self._dependencies.parent_changed(task)
            return task

    def delete(self, task: Task, actor: Actor) -> None:
        with self._db.write():
            self._tally(-1, task.id)
            self._words.remove(task.id)
            self._db.rows("DELETE FROM tasks WHERE id = :id", id=task.id)
            Leftovers(self._db).delete_of(task.id)
            self._history.record(task.id, actor, "remove", data={"dir": task.dir})  # for the live streams

    def name(self, task_id: int, key: str) -> None:
        """Makes `key` one more name of this task, for good."""
        self._db.upsert("task_keys", "key", key=key, task_id=task_id)

    def named(self, keys: Iterable[str]) -> dict[str, int]:
        """The task that each of these names belongs to, if any does."""
        return dict(self._db.rows("SELECT key, task_id FROM task_keys WHERE key IN (:keys)", keys=list(keys)))

    def own_names(self, task_id: int) -> list[str]:
        """A task's names, but for the session ids that another task has too."""
        return self._db.column(
            "SELECT key FROM task_keys WHERE task_id = :id"
            " AND NOT EXISTS (SELECT 1 FROM conversations c WHERE session_id = key AND c.task_id <> :id)",
            id=task_id,
        )

    def back_of_line(self) -> int:
        """Every arrival writes an event, so the next event's id is later than everyone in line."""
        return self._history.cursor() + 1

    def _insert(self, fields: dict[str, Any]) -> int:
        own, records = _by_table(self._masked(fields))
        own.setdefault("approval", Approval.AWAITED if own["state"] == State.PROPOSED else Approval.GIVEN)
        own["agent_status"] = agent_status(own["state"], own["approval"], own.get("stop_reason"))
        own["uuid"] = own.get("uuid") or new_uuid()
        task_id = self._db.insert("tasks", **own)
        if fields.get("repo"):
            pattern = fields.get("branch") or BRANCH_PATTERN  # the name may need the id
            records["workspaces"]["branch"] = branch_name(task_id, pattern, fields.get("title", ""))
        for table, values in records.items():
            if any(values.values()):
                self._db.upsert(table, "task_id", task_id=task_id, **values)
        self._index(task_id, fields)
        return task_id

    def _after(
        self, task: Task, transition: Transition, actor: Actor, given: dict[str, Any]
    ) -> dict[str, Any]:
        """Every field that a transition sets."""
        target = State(check_transition(task, transition, actor).target or given["state"])
        approval = given.get("approval", task.approval)
        if approval == Approval.GIVEN != task.approval:
            operator_only(actor, "approve a task")
        elif target == State.PROPOSED and approval == Approval.GIVEN:
            approval = Approval.AWAITED
        merged = given.get("landing", task.workspace.landing) == Landing.MERGED
        state, now = destination(transition, target, approval, merged), self._db.now()
        fields = {"stop_reason": None, "imported_reason": None, "detail": None, "claimed_by": None} | given
        if state == State.DONE and merged and (landed := self._landings.latest(task.id)):
            fields["detail"] = landed.detail
        if state == State.PROPOSED != target:
            fields |= {"detail": "It has never been approved.", "claimed_by": None, "stop_reason": None}
        if state == State.RUNNING and task.due_at and task.due_at > now:  # it was started early
            fields["due_at"] = now
        if transition == Transition.CANCEL and task.workspace.finished_tip:
            state, fields = _back_in_review(task, fields)
        elif transition == Transition.FINISH:
            fields |= NO_FINISHED_WORK
        paused = is_paused_after(transition, task)
        return fields | {
            "state": state,
            "approval": approval,
            "paused": paused,
            "agent_status": agent_status(state, approval, fields["stop_reason"], paused),
            "host_silent": False,
            "finished_at": now if state in FINISHED else None,
            "started_at": task.started_at or (now if state == State.RUNNING else None),
        }

    def _masked(self, fields: dict[str, Any]) -> dict[str, Any]:
        return fields | {name: self._db.mask(fields[name]) for name in _SAID if fields.get(name)}

    def _index(self, task_id: int, fields: Mapping[str, Any]) -> None:
        if fields.get("session_id"):
            self.name(task_id, fields["session_id"])
        for tag in set(names(fields.get("tags", "").lower())):
            self._db.rows("INSERT INTO tags VALUES (:id, :tag)", id=task_id, tag=tag)

    def _tally(self, sign: int, first: int, last: int | None = None) -> None:
        """Counts a task, or a range of them, in or out of `tallies`."""
        kind = ", ".join(_TALLIED)
        self._db.rows(
            f"INSERT INTO tallies SELECT {kind}, {sign} * count(*) FROM tasks"
            f" WHERE id BETWEEN :first AND :last GROUP BY {kind}"
            f" ON CONFLICT ({kind}) DO UPDATE SET tasks = tallies.tasks + excluded.tasks",
            first=first,
            last=last or first,
        )


def _back_in_review(task: Task, fields: dict[str, Any]) -> tuple[State, dict[str, Any]]:
    """Only a follow-up is called off. The work that was finished before it stays as it was."""
    said = {**fields, "detail": "Its follow-up was cancelled."}
    if task.dry_run:
        return State.UNFINISHED, said | NO_FINISHED_WORK | {"stop_reason": StopReason.DRY_RUN_COMPLETE}
    return State.DONE, said | {"stop_reason": None}


def select_tasks(db: Database, rest: str, /, **values: Any) -> list[Task]:
    """Whole tasks. `rest` is what follows the tables: WHERE, and perhaps ORDER BY."""
    return list(map(_task, db.rows(f"SELECT {_COLUMNS} FROM tasks {WITH_RECORDS} {rest}", **values)))


def _task(row: Sequence[Any]) -> Task:
    state, stop_reason, approval, start, mode, *plain = row[: len(_OWN)]
    landing, *workspace = row[_WORKSPACE_BEGINS:]
    enums = (
        State(state),
        stop_reason and StopReason(stop_reason),
        Approval(approval),
        Start(start),
        Mode(mode),
    )
    conversation = ConversationRecord._make(row[len(_OWN) : _WORKSPACE_BEGINS])
    return Task._make((*enums, *plain, conversation, WorkspaceRecord._make((Landing(landing), *workspace))))


def _by_table(fields: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, dict[str, Any]]]:
    """The task's own fields, and those of its records by table."""
    own, records = dict(fields), dict[str, dict[str, Any]]()
    for name in fields.keys() & _TABLE_OF.keys():
        records.setdefault(_TABLE_OF[name], {})[name] = own.pop(name)
    return own, records
