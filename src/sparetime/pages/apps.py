"""Apps: the folders whose pages are served, each with its own keys and grant."""

import json
import re
import secrets
from contextlib import suppress
from pathlib import Path

from sparetime.errors import Conflict, Invalid, NotFound
from sparetime.home import user_home
from sparetime.machine import Machine
from sparetime.model.actor import OPERATOR
from sparetime.store.store import Store
from sparetime.store.tables.apps import App, AppTable

PAGE_SUFFIXES = (".html", ".htm")
MARKER = re.compile(rb"""<meta\s[^>]*name=["']?fused-app\b""", re.IGNORECASE)
MARKER_WITHIN_BYTES = 16_384


class Apps:
    def __init__(self, store: Store, machine: Machine) -> None:
        self._store = store
        self._table = AppTable(store.db, machine.host)
        self._home = user_home(machine.env).resolve()

    def all(self) -> list[App]:
        return self._table.all()

    def get(self, app_id: int) -> App:
        if app := self._table.find(app_id):
            return app
        raise NotFound("This page is no longer served. `sparetime page FILE` prints a new URL for it.")

    def holding(self, page: Path) -> App | None:
        """The innermost app that a file is in."""
        apps = self._table.at(list(map(str, page.parents)))
        return max(apps, key=lambda app: len(app.folder), default=None)

    def register(self, page: Path, everything: bool, whole_app: bool = False) -> App:
        """The app of a page, with exactly this grant. Only `whole_app` lets other pages gain it too.

        A page in a subfolder joins the app around it if their grants agree, and else gets an app of its own.
        """
        around = self.holding(page)
        joins = around and (whole_app or bool(around.everything) == everything)
        folder = Path(around.folder) if around and joins else self._folder_of(page, around)
        if any(part.startswith(".") for part in page.relative_to(around.folder if around else folder).parts):
            raise Invalid(f"{page} is hidden, and hidden files are never served. Rename or move it.")
        with self._store.write():
            before = next(iter(self._table.at([str(folder)])), None)
            name = str(page.relative_to(folder))
            others = set(json.loads(before.pages)) - {name} if before else set()
            if before and others and everything > before.everything and not whole_app:
                raise Conflict(
                    f"{min(others)} is a page of the app {folder} too, and would get the same grant."
                    f" Add --whole-app to allow that, or move {name} into a folder of its own."
                )
            keys = secrets.token_hex(16), secrets.token_hex(16)
            app_id = before.id if before else self._table.add(str(folder), everything, *keys)
            self._table.update(app_id, everything=everything, pages=json.dumps(sorted({name, *others})))
            if not before or before.everything != everything:
                reach = "every task" if everything else "its own tasks"
                self._store.history.record(None, OPERATOR, "page", f"The app {folder} may reach {reach}.")
            return self.get(app_id)

    def forget(self, page: Path) -> App:
        """Voids an app's URLs. Its tasks stay."""
        with self._store.write():
            if not (app := self.holding(page)):
                raise NotFound(f"{page} is not being served, so there is nothing to forget.")
            self._table.delete(app.id)
            self._store.history.record(None, OPERATOR, "page", f"The app {app.folder} is no longer served.")
            return app

    def keep_ports(self, app: App, page_port: int, frame_port: int) -> None:
        self._table.update(app.id, page_port=page_port, frame_port=frame_port)

    def _folder_of(self, page: Path, around: App | None) -> Path:
        """The page's own folder, or under ~/Fused the nearest one that declares itself an app."""
        workspace = self._home / "Fused"
        marked = (folder for folder in page.parents if workspace in folder.parents and entry_of(folder))
        folder = next(marked, page.parent)
        if around and not folder.is_relative_to(around.folder):
            return Path(around.folder)
        if self._home.is_relative_to(folder):
            raise Invalid(f"A page in {folder} could read all your files. Move it into a folder of its own.")
        return folder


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
