"""The `chores` table, and the tasks that chores have made."""

from sparetime.model.chore import Attempt, Fate, Standing
from sparetime.model.task import ANY_HOST
from sparetime.store.database import Database
from sparetime.store.tables.line import UNREVIEWED

_TASKS = "tasks JOIN workspaces ON task_id = id"
_FOR_THE_USER = f"(({UNREVIEWED}) OR (state = 'unfinished' AND archived = 0))"
_FATE = f"""CASE
    WHEN state IN ('proposed', 'pending', 'running') THEN '{Fate.UNDER_WAY}'
    WHEN landing = 'merged' THEN '{Fate.MERGED}'
    WHEN {_FOR_THE_USER} THEN '{Fate.IN_REVIEW}'
    WHEN landing IN ('discarded', 'undone') OR files_changed > 0 THEN '{Fate.DISCARDED}'
    ELSE '{Fate.NOTHING}' END"""
_ONE = "host = :host AND dir = :dir AND name = :name"


class ChoreTable:
    def __init__(self, db: Database) -> None:
        self._db = db

    def on(self, host: str) -> list[Standing]:
        """In the order in which they were added."""
        select = f"SELECT {', '.join(Standing._fields)} FROM chores WHERE host = :host ORDER BY id"
        return list(map(Standing._make, self._db.rows(select, host=host)))

    def add(self, host: str, dir: str, name: str) -> None:
        self._db.rows(
            "INSERT INTO chores (host, dir, name, added_at) VALUES (:host, :dir, :name, :now)"
            " ON CONFLICT DO NOTHING",
            host=host,
            dir=dir,
            name=name,
            now=self._db.now(),
        )

    def remove(self, chore: Standing) -> None:
        self._db.rows(f"DELETE FROM chores WHERE {_ONE}", **chore._asdict())

    def note_queued(self, chore: Standing) -> None:
        self._db.rows(
            f"UPDATE chores SET queued_at = :now WHERE {_ONE}", now=self._db.now(), **chore._asdict()
        )

    def attempts(self, chore: Standing, limit: int) -> list[Attempt]:
        """The latest first."""
        rows = self._db.rows(
            f"SELECT id, {_FATE}, coalesce(finished_at, created_at), substr(result, 1, 2000) FROM {_TASKS}"
            f" WHERE chore = :name AND dir = :dir ORDER BY id DESC LIMIT {limit:d}",
            name=chore.name,
            dir=chore.dir,
        )
        return [Attempt(task_id, Fate(fate), *rest) for task_id, fate, *rest in rows]

    def has_spare_work_before(self, host: str, time: float) -> bool:
        """Whether a task that does not repeat will want spare capacity on this host by then."""
        select = (
            "SELECT 1 FROM tasks WHERE not_before <= :time AND state = 'pending' AND start = 'spare'"
            " AND every IS NULL AND quarantined = 0 AND host IN (:hosts) LIMIT 1"
        )
        return bool(self._db.row(select, time=time, hosts=[host, ANY_HOST]))

    def unreviewed(self) -> int:
        """How many results of chores wait for the user, in all projects."""
        return int(
            self._db.value(f"SELECT count(*) FROM {_TASKS} WHERE chore IS NOT NULL AND {_FOR_THE_USER}")
        )
