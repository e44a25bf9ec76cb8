"""Gives a workspace what the user has installed in their checkout: `.venv`, `node_modules`, build caches.

A large folder is layered where the system can do that: the task reads the user's files, and its writes go to
a layer of its own. Otherwise it is copied. Either way, nothing that a task does reaches the user's files.
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from sparetime.errors import Unavailable
from sparetime.sandbox.bounds import Bounds
from sparetime.sandbox.places import is_plain_folder, real
from sparetime.sandbox.python_environments import environments_in
from sparetime.sandbox.relocation import relocate
from sparetime.sandbox.repository import list_files
from sparetime.sandbox.view import layer_folder
from sparetime.workspace.folders import delete
from sparetime.workspace.ignored import GENERATED_FILES

# These count only where git ignores them. Other build folders are left: they name the checkout's sources.
_IF_IGNORED = (
    *("node_modules", "vendor", "deps", "Pods", ".yarn/cache", ".yarn/unplugged"),
    *(".turbo", ".mypy_cache", "*.egg-info"),
)
_MARKERS = ("pyvenv.cfg", ".rustc_info.json")
# Up to this size a copy is as quick as a layer.
_SMALL_FILES, _SMALL_BYTES = 200, 1_000_000
# Both share the files' blocks if the file system can.
_COPY = ("/bin/cp", "-Rpc") if sys.platform == "darwin" else ("/bin/cp", "-a", "--reflink=auto")


class Layer(NamedTuple):
    lower: Path
    """The user's folder."""
    folder: Path
    """Holds the task's changes, in `upper`."""
    target: Path
    """Where the two are seen as one."""


def provide(bounds: Bounds, can_layer: bool) -> list[Layer]:
    """Fills in each folder that the workspace lacks. Returns the layers that are still to be mounted."""
    if bounds.in_place:
        return []
    _take_back(bounds)
    ignored = list_files(bounds, "--others", "--ignored", "--exclude-standard", "--directory")
    _copy_generated(bounds, ignored)
    layers = []
    for users in _installed_in_checkout(bounds, ignored):
        target = bounds.in_workspace(users)
        if not is_plain_folder(target.parent) or not _is_vacant(target):
            continue
        layer = Layer(real(users), layer_folder(bounds, target), target)
        if can_layer and (layer.folder.exists() or not _is_small(layer.lower)):
            target.mkdir(exist_ok=True)
            relocate(bounds, users, layer.folder / "upper")
            layers.append(layer)
        else:
            _copy(bounds, users, target)
    return layers


def put_away(root: Path, scratch: Path) -> None:
    """Before a workspace is removed: keeps what is installed in it for the task's next run."""
    root, kept = real(root), scratch / "installed"
    for parent, names, _ in os.walk(root):
        found = [name for name in names if _is_installed(Path(parent, name))]
        names[:] = [name for name in names if name not in (*found, ".git")]
        for folder in (Path(parent, name) for name in found):
            if is_plain_folder(folder) and not _is_vacant(folder):
                place = kept / str(folder.relative_to(root)).replace("/", "\n")
                kept.mkdir(parents=True, exist_ok=True)
                delete(place)
                with suppress(OSError):
                    folder.rename(place)


def copy_folder(users: Path, own: Path) -> None:
    """Leaves out what the user cannot read either, such as a cache that Docker wrote as root."""
    copied = subprocess.run([*_COPY, real(users), own], env={"LC_ALL": "C"}, capture_output=True, text=True)
    problems = [line for line in copied.stderr.splitlines() if not line.endswith("Permission denied")]
    if copied.returncode and (problems or not copied.stderr or not own.exists()):
        delete(own)
        problem = next(iter(problems or copied.stderr.splitlines()), f"exit code {copied.returncode}")
        raise Unavailable(f"Cannot copy {users} for the task ({problem}). Mend that, then retry.")


def _take_back(bounds: Bounds) -> None:
    for place in (bounds.scratch / "installed").glob("*"):
        target = bounds.root / place.name.replace("\n", "/")
        if is_plain_folder(target.parent) and _is_vacant(target):
            place.rename(target)
        else:
            delete(place)


def _copy_generated(bounds: Bounds, ignored: list[Path]) -> None:
    """An editable install leaves files among the sources without which the package cannot be imported."""
    for users in (path for path in ignored if any(fnmatch(path.name, name) for name in GENERATED_FILES)):
        target = bounds.in_workspace(users)
        if is_plain_folder(target.parent) and not os.path.lexists(target) and users.is_file():
            shutil.copy2(users, target)


def _installed_in_checkout(bounds: Bounds, ignored: list[Path]) -> list[Path]:
    folders = [bounds.in_checkout(folder) for folder in bounds.folders]
    usual = (path for folder in folders for path in (folder / "node_modules", *environments_in(folder)))
    # Git lists a marker itself if the folder's own `.gitignore` is what ignores it.
    candidates = {*usual, *(path.parent if path.name in _MARKERS else path for path in ignored)}
    found = {path for path in candidates if _is_installed(path)}
    found |= {path for path in ignored if any(map(path.match, _IF_IGNORED)) and path.is_dir()}
    return sorted(path for path in found if found.isdisjoint(path.parents) and path != bounds.project)


def _is_installed(folder: Path) -> bool:
    if folder.name == "node_modules":
        return os.path.isdir(folder)
    return any(os.path.exists(folder / marker) for marker in _MARKERS)


def _is_vacant(path: Path) -> bool:
    return not os.path.lexists(path) or (is_plain_folder(path) and not os.listdir(path))


def _is_small(folder: Path) -> bool:
    size = 0
    for count, entry in enumerate(_entries(folder)):
        size += entry.stat(follow_symlinks=False).st_size
        if count > _SMALL_FILES or size > _SMALL_BYTES:
            return False
    return True


def _entries(folder: str | Path) -> Iterator[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            yield entry
            if entry.is_dir(follow_symlinks=False):
                yield from _entries(entry.path)


def _copy(bounds: Bounds, users: Path, target: Path) -> None:
    """Through a draft, so that a run which is killed leaves no half of a folder."""
    draft = bounds.scratch / "copying"
    delete(draft)
    copy_folder(users, draft)
    relocate(bounds, users, draft, is_copy=True)
    draft.rename(target)
