"""Read-only sight of the files in a project or workspace, and of folder names for the picker."""

import heapq
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from sparetime.claude.paths import claude_folder
from sparetime.core import Queue
from sparetime.errors import Conflict, Forbidden, Invalid, NotFound
from sparetime.model.task import Task
from sparetime.sandbox.places import real, within
from sparetime.workspace.folders import opened
from sparetime.workspace.git.command import Git
from sparetime.workspace.git.diffs import REGULAR, literally

MAX_ENTRIES = 1000
MAX_TEXT_BYTES = 1_000_000
MAX_IMAGE_BYTES = 20_000_000
# SVG is left out, since it can hold scripts. It is shown as text.
IMAGES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".avif": "image/avif",
}
# A project can be the home folder itself, or hold Claude Code's.
SECRET_NAMES = frozenset({".credentials.json", ".claude.json", ".ssh", ".gnupg", ".aws", ".netrc", ".pgpass"})


class Child(NamedTuple):
    name: str
    path: str  # from the root
    type: Literal["folder", "file", "closed"]  # closed: it leads outside, is private, or is no plain file
    size: int | None


class Content(NamedTuple):
    path: str
    size: int
    kind: Literal["text", "image", "binary", "too_large"]
    text: str | None = None


class Tree:
    """A folder that may be looked into, less the private folders inside it."""

    def __init__(self, root: Path, private: tuple[Path, ...] = ()) -> None:
        self.root = root
        self.private = private

    @classmethod
    def of_project(cls, queue: Queue, folder: str) -> "Tree":
        root = real(known_project(queue, folder))
        own = (
            queue.machine.home.data,
            queue.machine.home.config_file,
            claude_folder(queue.machine.env),
            "/proc",
        )
        return cls(root, tuple(real(path) for path in own))

    @classmethod
    def of_task(cls, queue: Queue, task: Task) -> "Tree":
        """Its workspace while it has one, then its saved work, and otherwise its folder."""
        workspace = queue.workspaces.of(task)
        if workspace and workspace.root.is_dir():
            # Not resolved: if an agent has put a link in the root's place, all of it leads outside.
            return cls(real(workspace.root.parent) / workspace.root.name)
        if saved := queue.diffs.saved_files(task):
            return Saved(Path(task.project), *saved)
        return cls.of_project(queue, task.dir)

    def children(self, path: str) -> tuple[list[Child], bool]:
        """Folders first, and whether there were more."""
        folder = self._locate(path)
        with _explained(path), opened(self.root, folder.relative_to(self.root)) as descriptor:
            names, cut = _first(os.listdir(descriptor))
        children = [self._child((folder / name).relative_to(self.root)) for name in names]
        return sorted(children, key=lambda child: child.type != "folder"), cut

    def read(self, path: str) -> Content:
        is_image = Path(path).suffix.lower() in IMAGES
        size, data = self._bytes(path, 0 if is_image else MAX_TEXT_BYTES)
        if size > (MAX_IMAGE_BYTES if is_image else MAX_TEXT_BYTES):
            return Content(path, size, "too_large")
        if is_image or b"\0" in data:
            return Content(path, size, "image" if is_image else "binary")
        return Content(path, size, "text", data.decode("utf-8-sig", "replace"))

    def image(self, path: str) -> tuple[bytes, str]:
        """Its bytes and media type."""
        if not (media_type := IMAGES.get(Path(path).suffix.lower())):
            raise Invalid(f"Only these images are served as they are: {', '.join(IMAGES)}.")
        size, data = self._bytes(path, MAX_IMAGE_BYTES)
        if size > MAX_IMAGE_BYTES:
            raise Invalid(f"The image is over the limit of {MAX_IMAGE_BYTES // 1_000_000} MB.")
        return data, media_type

    def _locate(self, path: str) -> Path:
        with _explained(path):
            found = real(self.root / path)
        if not found.is_relative_to(self.root):
            raise Forbidden(f"{path[:200]!r} leads outside {self.root}, so it is not shown.")
        if _is_secret(found.parts) or any(within(found, folder) for folder in self.private):
            raise _private(path)
        return found

    def _child(self, path: Path) -> Child:
        try:
            status = self._locate(str(path)).stat()
        except (Forbidden, OSError):
            return Child(path.name, str(path), "closed", None)
        if stat.S_ISREG(status.st_mode):
            return Child(path.name, str(path), "file", status.st_size)
        return Child(path.name, str(path), "folder" if stat.S_ISDIR(status.st_mode) else "closed", None)

    def _bytes(self, path: str, limit: int) -> tuple[int, bytes]:
        found = self._locate(path)
        with _explained(path), opened(self.root, found.relative_to(self.root)) as descriptor:
            if not stat.S_ISREG((status := os.fstat(descriptor)).st_mode):
                raise Conflict(f"{path[:200]!r} is not a plain file.")
            return status.st_size, os.read(descriptor, status.st_size) if status.st_size <= limit else b""


class Saved(Tree):
    """The files of a commit. Links and submodules are closed."""

    def __init__(self, root: Path, git: Git, commit: str) -> None:
        super().__init__(root)
        self._git = git
        self._commit = commit

    def children(self, path: str) -> tuple[list[Child], bool]:
        folder = self._inside(path)
        if folder and self._entry(folder).type != "folder":
            raise NotFound(f"Cannot open {path[:200]!r}: it is not a folder.")
        listed = {child.name: child for child in self._list(f"{folder}/" if folder else "")}
        names, cut = _first(list(listed))
        return sorted((listed[name] for name in names), key=lambda child: child.type != "folder"), cut

    def _bytes(self, path: str, limit: int) -> tuple[int, bytes]:
        file = self._entry(self._inside(path))
        if file.size is None:
            raise Conflict(f"{path[:200]!r} is not a plain file.")
        name = f"{self._commit}:{file.path}"
        return file.size, self._git.run("cat-file", "blob", name).stdout if file.size <= limit else b""

    def _inside(self, path: str) -> str:
        parts = Path(os.path.normpath(path)).parts
        if "\0" in path or os.path.isabs(path) or ".." in parts:
            raise Forbidden(f"{path[:200]!r} leads outside {self.root}, so it is not shown.")
        if _is_secret(parts):
            raise _private(path)
        return "/".join(parts)

    def _entry(self, path: str) -> Child:
        if found := [child for child in self._list(path) if child.path == path]:
            return found[0]
        raise NotFound(f"The task's saved work has no file {path[:200]!r}.")

    def _list(self, path: str) -> Iterator[Child]:
        command = (
            "ls-tree",
            "-z",
            "--long",
            "--full-tree",
            self._commit,
            "--",
            *literally([path] * bool(path)),
        )
        for record in self._git.run(*command).stdout.decode(errors="replace").split("\0")[:-1]:
            about, _, found = record.partition("\t")
            mode, kind, _, size = about.split()
            name = Path(found).name
            if mode.startswith(REGULAR) and not _is_secret([name]):
                yield Child(name, found, "file", int(size))
            else:
                yield Child(
                    name, found, "folder" if kind == "tree" and not _is_secret([name]) else "closed", None
                )


def _is_secret(names: Iterable[str]) -> bool:
    return any(name.casefold() in SECRET_NAMES for name in names)


def _private(path: str) -> Forbidden:
    return Forbidden(f"{path[:200]!r} may hold logins or the queue's own data, so it is not shown.")


def known_project(queue: Queue, folder: str) -> Path:
    if not queue.listing.knows_folder(folder):
        raise NotFound(f"No task has worked in {folder[:200]!r}, so its files are not shown.")
    return Path(folder)


def subfolders(path: str) -> tuple[Path, list[str], bool]:
    """The folder, the names of the visible folders in it, and whether there were more."""
    folder = resolved(path)
    with _explained(path):
        visible = [name for name in os.listdir(folder) if not name.startswith(".")]
    return folder, *_first([name for name in visible if os.path.isdir(folder / name)])


def resolved(path: str) -> Path:
    with _explained(path):
        return real(os.path.expanduser(path))


def _first(names: list[str]) -> tuple[list[str], bool]:
    return heapq.nsmallest(MAX_ENTRIES, names, key=str.casefold), len(names) > MAX_ENTRIES


@contextmanager
def _explained(path: str) -> Iterator[None]:
    try:
        yield
    except PermissionError:
        raise Forbidden(f"Your user may not read {path[:200]!r}.") from None
    except OSError as error:
        raise NotFound(f"Cannot open {path[:200]!r}: {error.strerror}.") from None
    except ValueError:
        raise Invalid(f"{path[:200]!r} is not a path.") from None
