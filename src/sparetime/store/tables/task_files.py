"""The `task_files` table: which file of a watched folder belongs to which task."""

from typing import Any, NamedTuple

from sparetime.store.database import Database


class Link(NamedTuple):
    task_id: int
    path: str  # below the folder
    stamp: str  # changes whenever the file does


class TaskFiles:
    def __init__(self, db: Database, folder: str) -> None:
        self._db = db
        self._folder = folder

    def all(self) -> list[Link]:
        return self._select("1 = 1")

    def at(self, path: str) -> list[Link]:
        return self._select("path = :path", path=path)

    def of_task(self, task_id: int) -> list[Link]:
        return self._select("task_id = :id", id=task_id)

    def changed(self, after: int, until: int) -> list[Link]:
        """Those whose tasks have had an event in this range of ids."""
        events = "SELECT task_id FROM events WHERE id > :after AND id <= :until"
        return self._select(f"task_id IN ({events})", after=after, until=until)

    def save(self, link: Link) -> None:
        with self._db.write():
            self._db.upsert("task_files", "folder, task_id", folder=self._folder, **link._asdict())

    def _select(self, where: str, **values: Any) -> list[Link]:
        select = f"SELECT task_id, path, stamp FROM task_files WHERE folder = :folder AND {where}"
        return list(map(Link._make, self._db.rows(select, folder=self._folder, **values)))
