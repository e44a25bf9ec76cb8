"""The `apps` table: the folders on one host whose pages are served."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sparetime.model.actor import Actor, Role
from sparetime.store.database import Database


class App(NamedTuple):
    id: int
    folder: str
    everything: int  # the grant: it reaches every task, and the folder-queue switch
    page_key: str
    person_key: str
    page_port: int
    frame_port: int
    pages: str  # those that were given a URL, as a JSON list of paths from the folder

    @property
    def actor(self) -> Actor:
        return Actor(Role.PAGE, Path(self.folder).name)


class AppTable:
    def __init__(self, db: Database, host: str) -> None:
        self._db = db
        self._host = host

    def all(self) -> list[App]:
        return self._select("1 = 1")

    def find(self, app_id: int) -> App | None:
        return next(iter(self._select("id = :id", id=app_id)), None)

    def at(self, folders: Sequence[str]) -> list[App]:
        return self._select("folder IN (:folders)", folders=folders)

    def add(self, folder: str, everything: bool, page_key: str, person_key: str) -> int:
        keys = {"page_key": page_key, "person_key": person_key}
        return self._db.insert("apps", host=self._host, folder=folder, everything=everything, **keys)

    def update(self, app_id: int, **fields: Any) -> None:
        with self._db.write():
            self._db.update("apps", app_id, **fields)

    def delete(self, app_id: int) -> None:
        self._db.rows("DELETE FROM apps WHERE id = :id", id=app_id)

    def _select(self, where: str, **values: Any) -> list[App]:
        select = f"SELECT {', '.join(App._fields)} FROM apps WHERE host = :host AND {where} ORDER BY id"
        return list(map(App._make, self._db.rows(select, host=self._host, **values)))
