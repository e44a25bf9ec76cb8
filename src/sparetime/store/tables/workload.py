"""The tasks that will need capacity, and what finished ones have cost."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sparetime.store.database import Database
from sparetime.store.tables.line import ORDER

_WILL_RUN = "state = 'pending' AND quarantined = 0 AND start <> 'manual' AND host IN (:hosts)"
_READY = f"{_WILL_RUN} AND blockers = 0 AND not_before IS NULL AND locked_for IS NULL"


class Demand(NamedTuple):
    line_rank: int
    position: float
    id: int
    dir: str
    model: str | None
    start: str
    blockers: int
    not_before: float | None
    finish_by: float | None
    created_at: float
    due_at: float | None
    started_at: float | None
    cost_usd: float
    seconds_used: float


class Spent(NamedTuple):
    id: int
    model: str | None
    cost_usd: float
    seconds_used: float


class WorkloadTable:
    """Each query is bounded, so none takes longer as the queue grows."""

    def __init__(self, db: Database, hosts: Sequence[str] = ()) -> None:
        self._db = db
        self._hosts = list(hosts)

    def ready(self, limit: int) -> list[Demand]:
        return self._select(
            f"{self._db.prefer('tasks_ready')} WHERE {_READY} ORDER BY {ORDER} LIMIT {limit:d}"
        )

    def count_ready(self, limit: int) -> int:
        ready = f"SELECT 1 FROM tasks {self._db.prefer('tasks_ready')} WHERE {_READY} LIMIT {limit:d}"
        return int(self._db.value(f"SELECT count(*) FROM ({ready}) ready", hosts=self._hosts))

    def later(self, until: float, limit: int) -> list[Demand]:
        """Those that wait for a time, or for other tasks."""
        timed = (
            f"{self._db.prefer('tasks_later')} WHERE {_WILL_RUN} AND not_before < :until ORDER BY not_before"
        )
        blocked = self._db.column(f"SELECT DISTINCT task_id FROM dependencies WHERE met = 0 LIMIT {limit:d}")
        found = self._select(f"{timed} LIMIT {limit:d}", until=until)
        return found + [each for each in self.pending(blocked) if each not in found]

    def pending(self, ids: Sequence[int]) -> list[Demand]:
        return self.among(ids, _WILL_RUN)

    def among(self, ids: Sequence[int], where: str = "TRUE") -> list[Demand]:
        return self._select(f"WHERE id IN (:ids) AND {where}", ids=list(ids)) if ids else []

    def with_deadlines(self, limit: int) -> list[Demand]:
        """The earliest first."""
        where = f"finish_by IS NOT NULL AND {_WILL_RUN} AND start = 'spare'"
        index = self._db.prefer("tasks_by_deadline")
        return self._select(f"{index} WHERE {where} ORDER BY finish_by LIMIT {limit:d}")

    def spent(self, dir: str | None, limit: int) -> list[Spent]:
        """The latest tasks that an agent finished, in one folder or in any."""
        index, where = ("tasks_by_dir", "dir = :dir AND") if dir else ("tasks_by_state", "")
        select = (
            f"SELECT {', '.join(Spent._fields)} FROM tasks {self._db.prefer(index)} WHERE {where}"
            f" state = 'done' AND terminal = 0 AND archived = :archived ORDER BY id DESC LIMIT {limit:d}"
        )
        rows = [row for archived in (0, 1) for row in self._db.rows(select, dir=dir, archived=archived)]
        return sorted((each for each in map(Spent._make, rows) if each.cost_usd), reverse=True)[:limit]

    def _select(self, rest: str, **values: Any) -> list[Demand]:
        rows = self._db.rows(
            f"SELECT {', '.join(Demand._fields)} FROM tasks {rest}", hosts=self._hosts, **values
        )
        return list(map(Demand._make, rows))
