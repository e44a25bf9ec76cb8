"""Reads and writes the tasks' rows. `move` is the only code that changes a task's state."""

import uuid
from collections.abc import Iterable, Mapping
from typing import Any

from sparetime.errors import NotFound
from sparetime.store.database import Database
from sparetime.tasks.dependencies import Dependencies
from sparetime.tasks.history import History
from sparetime.tasks.moves import check_move
from sparetime.tasks.records import FINISHED, Actor, Task, branch_name, names

Key = int | str
"""Any name of a task: its id, uuid or session id, `pending:<id>`, or an imported id."""

SELECT = f"SELECT {', '.join(Task._fields)} FROM tasks"
TALLIED = ("dir", "state", "terminal", "archived")


class Tasks:
    def __init__(self, db: Database, history: History, dependencies: Dependencies) -> None:
        self._db = db
        self._history = history
        self._dependencies = dependencies

    def get(self, key: Key) -> Task:
        if task := self.find(key):
            return task
        raise NotFound(f"Task {str(key)[:80]} not found. `sparetime ls` lists the tasks.")

    def find(self, key: Key) -> Task | None:
        name = str(key).strip().removeprefix("pending:").removeprefix("#")
        if not name.isprintable():
            return None
        if name.isascii() and name.isdigit() and len(name) < 19:
            row = self._db.row(f"{SELECT} WHERE id = :id", id=int(name))
        else:
            row = self._db.row(
                f"{SELECT} WHERE id = coalesce((SELECT id FROM tasks WHERE uuid = :uuid),"
                " (SELECT task_id FROM task_keys WHERE key IN (:keys) LIMIT 1))",
                uuid=name.lower(),
                keys=[name, name.lower()],
            )
        return Task._make(row) if row else None

    def insert(self, actor: Actor, **fields: Any) -> Task:
        with self._db.write():
            return self.get(self.insert_all(actor, [fields])[0])

    def insert_all(self, actor: Actor | None, batch: Iterable[Mapping[str, Any]]) -> list[int]:
        """Returns the ids. With no actor the history is not told, so the caller must announce them."""
        with self._db.write():
            now, ids = self._db.now(), []
            defaults = {"created_at": now, "updated_at": now, "position": self.back_of_line()}
            for fields in batch:
                name = {"uuid": fields.get("uuid") or str(uuid.uuid4())}
                ids.append(task_id := self._db.insert("tasks", **{**defaults, **fields, **name}))
                self._index(task_id, fields)
                if fields.get("repo"):
                    self._db.update("tasks", task_id, branch=branch_name(task_id))
            if ids:
                self._tally(1, ids[0], ids[-1])
                if actor:
                    self._history.record_arrivals(actor, ids[0])
            return ids

    def update(self, task_id: int, **fields: Any) -> None:
        """Changes columns without a word in the history. For the state, use `move`."""
        with self._db.write():
            if recount := not fields.keys().isdisjoint(TALLIED):
                self._tally(-1, task_id)
            self._db.update("tasks", task_id, **({"updated_at": self._db.now()} | fields))
            if recount:
                self._tally(1, task_id)
            if "tags" in fields:
                self._db.rows("DELETE FROM tags WHERE task_id = :id", id=task_id)
            self._index(task_id, fields)

    def change(self, key: Key, actor: Actor, kind: str, note: str = "", /, **fields: Any) -> Task:
        """Changes columns, and tells the history and so every live view."""
        with self._db.write():
            task_id = self.get(key).id
            self.update(task_id, **fields)
            self._history.record(task_id, actor, kind, note)
            return self.get(task_id)

    def move(
        self,
        key: Key,
        name: str,
        actor: Actor,
        note: str = "",
        /,
        data: Mapping[str, Any] | None = None,
        **fields: Any,
    ) -> Task:
        with self._db.write():
            task, now = self.get(key), self._db.now()
            state = check_move(task, name, actor).target or fields["state"]
            settled = {
                "reason": None,
                "detail": None,
                "claimed_by": None,
                "finished_at": now if state in FINISHED else None,
                "started_at": task.started_at or (now if state == "running" else None),
            }
            self.update(task.id, **(settled | fields | {"state": state}))
            why = {"reason": fields["reason"]} if fields.get("reason") else {}
            said = note or fields.get("detail") or ""
            self._history.record(task.id, actor, name, said, state, {**why, **(data or {})})
            moved = self.get(task.id)
            if "done" in (task.state, state):
                self._dependencies.parent_moved(moved)
            return moved

    def delete(self, task: Task, actor: Actor) -> None:
        with self._db.write():
            self._tally(-1, task.id)
            self._db.rows("DELETE FROM tasks WHERE id = :id", id=task.id)
            self._history.record(task.id, actor, "remove", task.title, data={"dir": task.dir})

    def name(self, task_id: int, key: str) -> None:
        """Makes `key` one more name of this task, for good."""
        self._db.upsert("task_keys", "key", key=key, task_id=task_id)

    def back_of_line(self) -> int:
        """Every arrival writes an event, so the next event's id is later than everyone in line."""
        return self._history.cursor() + 1

    def _index(self, task_id: int, fields: Mapping[str, Any]) -> None:
        if fields.get("session_id"):
            self.name(task_id, fields["session_id"])
        for tag in set(names(fields.get("tags", "").lower())):
            self._db.rows("INSERT INTO tags VALUES (:id, :tag)", id=task_id, tag=tag)

    def _tally(self, sign: int, first: int, last: int | None = None) -> None:
        """Counts a task, or a range of them, in or out."""
        kind = ", ".join(TALLIED)
        self._db.rows(
            f"INSERT INTO tallies SELECT {kind}, {sign} * count(*) FROM tasks"
            f" WHERE id BETWEEN :first AND :last GROUP BY {kind}"
            f" ON CONFLICT ({kind}) DO UPDATE SET tasks = tallies.tasks + excluded.tasks",
            first=first,
            last=last or first,
        )
