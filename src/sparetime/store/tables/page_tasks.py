"""The `page_tasks` table: what a page said of a task that it made."""

from typing import NamedTuple

from sparetime.store.database import Database


class PageOrigin(NamedTuple):
    target: str  # the file or folder that the task is about
    entry: str  # the app's entry page, if it has one
    mode: str  # no follow-up from a page runs in a freer mode than this


class PageTasks:
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, task_id: int) -> PageOrigin | None:
        row = self._db.row("SELECT target, entry, mode FROM page_tasks WHERE task_id = :id", id=task_id)
        return PageOrigin._make(row) if row else None

    def save(self, task_id: int, origin: PageOrigin) -> None:
        self._db.upsert("page_tasks", "task_id", task_id=task_id, **origin._asdict())
