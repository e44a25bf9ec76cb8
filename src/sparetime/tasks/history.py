"""The append-only record of what happened. An event's id is the cursor of every live view."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from sparetime.store.database import Database
from sparetime.tasks.records import Actor


class Event(NamedTuple):
    id: int
    task_id: int | None  # None for what concerns the whole queue
    at: float
    actor: str
    kind: str
    state: str | None  # the state that the task moved to, if it moved
    note: str
    data: dict[str, Any]


class History:
    def __init__(self, db: Database) -> None:
        self._db = db

    def record(
        self,
        task_id: int | None,
        actor: Actor,
        kind: str,
        note: str = "",
        state: str | None = None,
        data: Mapping[str, Any] | None = None,
    ) -> int:
        with self._db.write():
            return self._db.insert(
                "events",
                task_id=task_id,
                at=self._db.now(),
                actor=str(actor),
                kind=kind,
                state=state,
                note=note,
                data=json.dumps(data) if data else None,
            )

    def record_arrivals(self, actor: Actor, first: int) -> None:
        """An `add` for each task from this id on."""
        self._db.rows(
            "INSERT INTO events (task_id, at, actor, kind, state, note)"
            " SELECT id, :now, :actor, 'add', state, title FROM tasks WHERE id >= :first ORDER BY id",
            now=self._db.now(),
            actor=str(actor),
            first=first,
        )

    def cursor(self) -> int:
        return int(self._db.value("SELECT max(id) FROM events") or 0)

    def since(self, cursor: int, limit: int = 1000) -> list[Event]:
        return self._select("id > :cursor ORDER BY id LIMIT :limit", cursor=cursor, limit=limit)

    def of_task(self, task_id: int, after: int = 0) -> list[Event]:
        return self._select("task_id = :task AND id > :after ORDER BY id", task=task_id, after=after)

    def between(self, start: float, end: float) -> list[Event]:
        return self._select("at >= :start AND at < :end ORDER BY at, id", start=start, end=end)

    def _select(self, where: str, **values: Any) -> list[Event]:
        rows = self._db.rows(f"SELECT {', '.join(Event._fields)} FROM events WHERE {where}", **values)
        return [Event._make((*row[:-1], json.loads(row[-1] or "{}"))) for row in rows]
