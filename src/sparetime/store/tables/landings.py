"""The `landings` table: each merge of a task's work, kept whatever becomes of the task afterwards."""

from sparetime.model.task import Landed
from sparetime.store.database import Database


class Landings:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, task_id: int, target: str, commit: str) -> None:
        """Records that the task's saved work has landed."""
        self._db.rows(
            "INSERT INTO landings (task_id, at, target, landed_commit, start_commit, tip,"
            " files_changed, lines_added, lines_removed, files, patch)"
            " SELECT w.task_id, :now, :target, :commit, start_commit, tip,"
            " files_changed, lines_added, lines_removed, files, patch"
            " FROM workspaces w LEFT JOIN patches p ON p.task_id = w.task_id WHERE w.task_id = :id",
            id=task_id,
            now=self._db.now(),
            target=target,
            commit=commit,
        )

    def latest(self, task_id: int) -> Landed | None:
        return next(reversed(self.standing(task_id)), None)

    def standing(self, task_id: int) -> list[Landed]:
        """Those that have not been undone, oldest first."""
        select = f"SELECT {', '.join(Landed._fields)} FROM landings WHERE task_id = :id AND undone_at IS NULL"
        return list(map(Landed._make, self._db.rows(f"{select} ORDER BY id", id=task_id)))

    def merged_on(self, host: str) -> list[tuple[int, str, str, str | None]]:
        """The id, uuid, repo and main_repo of each task that is merged in a repository of this host."""
        return self._db.rows(
            "SELECT id, uuid, repo, main_repo FROM tasks JOIN workspaces ON task_id = id"
            " WHERE landing = 'merged' AND repo IS NOT NULL AND host = :host AND mirrored = 0",
            host=host,
        )

    def mark_undone(self, task_id: int) -> None:
        undo = "UPDATE landings SET undone_at = :now WHERE task_id = :id AND undone_at IS NULL"
        self._db.rows(undo, id=task_id, now=self._db.now())
