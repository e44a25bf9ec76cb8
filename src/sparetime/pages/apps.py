"""Apps: the folders whose pages are served, each with its own keys and grant."""

import re
import secrets
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from sparetime.errors import Invalid, NotFound
from sparetime.home import user_home
from sparetime.tasks.queue import Queue
from sparetime.tasks.records import OPERATOR, Actor

PAGE_SUFFIXES = (".html", ".htm")
MARKER = re.compile(rb"""<meta\s[^>]*name=["']?fused-app\b""", re.IGNORECASE)
MARKER_WITHIN_BYTES = 16_384


class App(NamedTuple):
    id: int
    folder: str
    everything: int  # the grant: it reaches every task, and the folder-queue switch
    page_key: str
    person_key: str
    page_port: int
    frame_port: int

    @property
    def actor(self) -> Actor:
        return Actor("page", Path(self.folder).name)


class Apps:
    def __init__(self, queue: Queue) -> None:
        self._queue = queue
        self._db = queue.db
        self._home = user_home(queue.env).resolve()

    def all(self) -> list[App]:
        return self._select("1 = 1")

    def get(self, app_id: int) -> App:
        if found := self._select("id = :id", id=app_id):
            return found[0]
        raise NotFound("This page is no longer served. `sparetime page FILE` prints a new URL for it.")

    def holding(self, page: Path) -> App | None:
        """The innermost app that a file is in."""
        apps = self._select("folder IN (:folders)", folders=list(map(str, page.parents)))
        return max(apps, key=lambda app: len(app.folder), default=None)

    def register(self, page: Path, everything: bool) -> App:
        """The app of a page, with exactly this grant."""
        with self._db.write():
            app = self.holding(page)
            folder = Path(app.folder) if app else self._folder_of(page)
            if any(part.startswith(".") for part in page.relative_to(folder).parts):
                raise Invalid(f"{page} is hidden, and hidden files are never served. Rename or move it.")
            if not app:
                keys = {name: secrets.token_hex(16) for name in ("page_key", "person_key")}
                place = {"host": self._queue.host, "folder": str(folder)}
                app_id = self._db.insert("apps", everything=everything, **place, **keys)
            elif bool(app.everything) == everything:
                return app
            else:
                self._db.update("apps", app_id := app.id, everything=everything)
            reach = "every task" if everything else "its own tasks"
            self._queue.history.record(None, OPERATOR, "page", f"The app {folder} may reach {reach}.")
            return self.get(app_id)

    def forget(self, page: Path) -> App:
        """Voids an app's URLs. Its tasks stay."""
        with self._db.write():
            if not (app := self.holding(page)):
                raise NotFound(f"{page} is not being served, so there is nothing to forget.")
            self._db.rows("DELETE FROM apps WHERE id = :id", id=app.id)
            self._queue.history.record(None, OPERATOR, "page", f"The app {app.folder} is no longer served.")
            return app

    def keep_ports(self, app: App, page_port: int, frame_port: int) -> None:
        with self._db.write():
            self._db.update("apps", app.id, page_port=page_port, frame_port=frame_port)

    def _folder_of(self, page: Path) -> Path:
        workspace = self._home / "Fused"
        marked = (folder for folder in page.parents if workspace in folder.parents and entry_of(folder))
        folder = next(marked, page.parent)
        if self._home.is_relative_to(folder):
            raise Invalid(f"A page in {folder} could read all your files. Move it into a folder of its own.")
        return folder

    def _select(self, where: str, **values: Any) -> list[App]:
        sql = f"SELECT {', '.join(App._fields)} FROM apps WHERE host = :host AND {where} ORDER BY id"
        return [App._make(row) for row in self._db.rows(sql, host=self._queue.host, **values)]


def page_file(name: str) -> Path:
    path = Path(name).expanduser().resolve()
    if path.is_dir():
        path = entry_of(path) or path / "index.html"
    if not path.is_file() or path.suffix.lower() not in PAGE_SUFFIXES:
        raise Invalid(f"{str(path)[:300]} is not an HTML file. Give the path of the page.")
    return path


def entry_of(folder: Path) -> Path | None:
    """The page that declares itself the app's entry, with `<meta name="fused-app">`."""
    for page in sorted(folder.glob("*.html")):
        with suppress(OSError):
            if page.is_file() and not page.is_symlink():
                with page.open("rb") as file:
                    if MARKER.search(file.read(MARKER_WITHIN_BYTES)):
                        return page
    return None
