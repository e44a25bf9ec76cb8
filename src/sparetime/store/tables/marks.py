"""The `marks` table: which of a task's prompts have been read, and whether a page has deleted it."""

from sparetime.store.database import Database


class Marks:
    def __init__(self, db: Database) -> None:
        self._db = db

    def seen(self, task_id: int) -> int:
        """Bit n says that prompt n + 1 is read."""
        return int(self._db.value("SELECT seen FROM marks WHERE task_id = :id", id=task_id) or "0", 16)

    def set_seen(self, task_id: int, bits: int) -> None:
        self._db.upsert("marks", "task_id", task_id=task_id, seen=f"{bits:x}")

    def set_deleted(self, task_id: int, deleted: bool) -> None:
        self._db.upsert("marks", "task_id", task_id=task_id, deleted=deleted)
