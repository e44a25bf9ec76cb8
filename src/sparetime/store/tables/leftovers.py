"""The rows that do not go with their task by themselves: its events and its runs."""

from sparetime.store.database import Database

NO_TASK = 0
SPENDING_COUNTS_FOR = 2 * 86400
"""A removed task's run still counts against the day's budget, so its cost stays this long, with no task."""


class Leftovers:
    def __init__(self, db: Database) -> None:
        self._db = db

    def delete_of(self, task_id: int) -> None:
        self._db.rows("DELETE FROM events WHERE task_id = :id", id=task_id)
        self._db.rows(
            "DELETE FROM runs WHERE task_id = :id AND (cost_usd = 0 OR ended_at < :long_ago)",
            id=task_id,
            long_ago=self._db.now() - SPENDING_COUNTS_FOR,
        )
        self._db.rows(
            "UPDATE runs SET task_id = :none, folder = NULL WHERE task_id = :id", id=task_id, none=NO_TASK
        )

    def delete_old(self) -> int:
        """Returns how many rows went. The newest event stays, as the cursor of the live streams."""
        gone = "task_id NOT IN (SELECT id FROM tasks)"
        long_ago = self._db.now() - SPENDING_COUNTS_FOR
        with self._db.write():
            runs = self._db.rows(
                f"DELETE FROM runs WHERE {gone} AND ended_at < :long_ago RETURNING id", long_ago=long_ago
            )
            events = self._db.rows(
                f"DELETE FROM events WHERE task_id IS NOT NULL AND {gone} AND at < :long_ago"
                " AND id < (SELECT max(id) FROM events) RETURNING id",
                long_ago=long_ago,
            )
        return len(runs) + len(events)
