"""The `events` table: the history of each task and of the queue."""

from collections.abc import Mapping, Sequence
from typing import Any

from sparetime.model.actor import Actor
from sparetime.model.history import Event
from sparetime.store.database import Database
from sparetime.store.json_columns import from_json, to_json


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
                note=self._db.mask(note),
                data=to_json(data) if data else None,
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

    def reaches(self, time: float) -> bool:
        """Whether any event has this time or a later one."""
        return bool(self._db.row("SELECT 1 FROM events WHERE at >= :time LIMIT 1", time=time))

    def since(self, cursor: int, limit: int = 1000) -> list[Event]:
        return self._select("id > :cursor ORDER BY id LIMIT :limit", cursor=cursor, limit=limit)

    def of_task(self, task_id: int, after: int = 0) -> list[Event]:
        return self._select("task_id = :task AND id > :after ORDER BY id", task=task_id, after=after)

    def between(self, start: float, end: float) -> list[Event]:
        return self._select("at >= :start AND at < :end ORDER BY at, id", start=start, end=end)

    def latest_of_a_task(self, after: int) -> Event | None:
        found = self._select("id > :after AND task_id IS NOT NULL ORDER BY id DESC LIMIT 1", after=after)
        return next(iter(found), None)

    def of_tasks(self, task_ids: Sequence[int], other_kinds: Sequence[str]) -> list[Event]:
        """The tasks' changes of state, and their events of some other kinds."""
        wanted = "task_id IN (:ids) AND (state IS NOT NULL OR kind IN (:kinds)) ORDER BY task_id, id"
        return self._select(wanted, ids=task_ids, kinds=other_kinds)

    def ended_tasks(self, start: float, limit: int) -> list[int]:
        """The tasks that became done or failed since `start`, the latest first."""
        ended = "at >= :start AND state IN ('done', 'failed') ORDER BY at DESC LIMIT :limit"
        return self._db.column(f"SELECT task_id FROM events WHERE {ended}", start=start, limit=limit)

    def _select(self, where: str, **values: Any) -> list[Event]:
        rows = self._db.rows(f"SELECT {', '.join(Event._fields)} FROM events WHERE {where}", **values)
        return [Event._make((*row[:-1], from_json(row[-1], {}))) for row in rows]
