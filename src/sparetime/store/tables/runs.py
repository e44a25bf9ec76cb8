"""The `runs` table."""

from collections.abc import Iterator, Set
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sparetime.errors import Conflict
from sparetime.model.run import Run
from sparetime.model.states import StopReason
from sparetime.model.transitions import Transition
from sparetime.store.database import Database


class Superseded(Conflict):
    """The task was taken from this run, which may write nothing more."""


class Runs:
    def __init__(self, db: Database) -> None:
        self._db = db

    def open(self, **fields: Any) -> Run:
        return self.get(self._db.insert("runs", started_at=self._db.now(), **fields))

    def get(self, run_id: int) -> Run:
        if not (found := self._select("id = :id", id=run_id)):
            raise Superseded(f"Run {run_id} is not in this queue.")
        return found[0]

    def own(self, run_id: int) -> Run:
        """The run, as long as it still has its task."""
        if (run := self.get(run_id)).ended_at is not None:
            raise Superseded(f"Run {run_id} no longer has task {run.task_id}.")
        return run

    def live(self) -> list[Run]:
        return sorted(self._select("ended_at IS NULL"))

    def current(self, task_id: int) -> Run | None:
        return next(iter(self._select("task_id = :task AND ended_at IS NULL", task=task_id)), None)

    def of_task(self, task_id: int) -> list[Run]:
        return self._select("task_id = :task ORDER BY id", task=task_id)

    def of_session(self, session_id: str) -> list[Run]:
        """Those of the task that has this conversation, or had it."""
        return self._select("task_id = (SELECT task_id FROM task_keys WHERE key = :key)", key=session_id)

    def since(self, start: float) -> list[Run]:
        """The runs that were under way at any time after `start`."""
        return self._select("ended_at > :start", start=start) + self.live()

    def last_end(self) -> float:
        return float(self._db.value("SELECT max(ended_at) FROM runs") or 0)

    def in_place_above(self, dir: str) -> tuple[tuple[float, float], ...]:
        """The start and end of each run that worked in place in a folder above this one."""
        spans = self._db.rows(
            "SELECT r.started_at, coalesce(r.ended_at, :now) FROM tasks t JOIN runs r ON r.task_id = t.id"
            " JOIN workspaces w ON w.task_id = t.id"
            " WHERE t.dir IN (:above) AND w.branch IS NULL AND t.dry_run = 0",
            above=[str(folder) for folder in Path(dir).parents],
            now=self._db.now(),
        )
        return tuple(map(tuple, spans))

    def streak(self, before: Run, reasons: Set[str]) -> int:
        """How many of its host's runs in a row had ended for one of these reasons when this one began."""
        where = "ended_at <= :began AND host = :host ORDER BY ended_at DESC LIMIT 20"
        latest = self._select(where, began=before.started_at, host=before.host)
        return next((count for count, run in enumerate(latest) if run.reason not in reasons), len(latest))

    @contextmanager
    def owning(self, run_id: int) -> Iterator[Run]:
        """A transaction that happens only while the run still has its task."""
        with self._db.write():
            yield self.own(run_id)

    def update(self, run_id: int, **fields: Any) -> None:
        self._db.update("runs", run_id, **fields)

    def end(self, run_id: int, outcome: Transition, reason: StopReason | None) -> None:
        self.update(run_id, ended_at=self._db.now(), outcome=outcome, reason=reason)

    def _select(self, where: str, **values: Any) -> list[Run]:
        rows = self._db.rows(f"SELECT {', '.join(Run._fields)} FROM runs WHERE {where}", **values)
        return [Run._make(row) for row in rows]
