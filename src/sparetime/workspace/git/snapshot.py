"""Turning a folder into a tree. `git add` would run git inside nested repositories, so it is not used."""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from sparetime.workspace.folders import delete, folders_above
from sparetime.workspace.git.command import Failed, Git, nul_joined
from sparetime.workspace.reserved import Reserved

# Files that show their folder to be a tool's: Python's environments, bytecode and metadata, and
# Node's packages.
_INSTALLED = re.compile(
    r"(/pyvenv\.cfg|/__pycache__/[^/]+\.pyc|\.egg-info/PKG-INFO"
    r"|/node_modules/\.(package-lock\.json|modules\.yaml|yarn-[\w.]+))$"
)


def stage(git: Git, root: Path, reserved: Reserved, *, never: Collection[str] = (), below: str = "") -> None:
    """Makes the index match the files, except ignored, installed and reserved ones and those in `never`."""
    for _ in range(2):
        with suppress(Failed):  # a running agent can change a file while git reads it
            return _stage(git, root, reserved, never, below)
    return _stage(git, root, reserved, never, below)


def _stage(git: Git, root: Path, reserved: Reserved, never: Collection[str], below: str) -> None:
    scope = ("--", f":(literal){below}") if below else ()
    entered: set[str] = set()
    while True:
        new = git.records("ls-files", "-z", "--others", "--exclude-standard", *scope)
        nested = {path for path in new if path.endswith("/")} - entered
        if not nested:
            break
        # Git looks inside a nested repository once the index has a path there. It goes again below.
        empty = git.text("hash-object", "-w", "--stdin")
        git.set_entries({f"{path}.sparetime-probe": f"100644 {empty}" for path in nested})
        entered |= nested
    changed = git.records("diff-files", "-z", "--name-only", "--ignore-submodules=all", *scope)
    gone = {path for path in changed if not _is_storable(root, path)}
    git.drop_entries(sorted(gone))
    paths = [path for path in changed if path not in gone]
    wanted = _without_installed(git, new)
    paths += [path for path in wanted if path not in never and not reserved.is_from_sandbox(root, path)]
    if paths:
        git.run("update-index", "--add", "--remove", "--replace", "-z", "--stdin", input=nul_joined(paths))


def delete_untracked(git: Git, root: Path, reserved: Reserved, keep: Collection[str] = ()) -> None:
    """Deletes the files that `stage` would add to the index."""
    for path in _without_installed(git, git.records("ls-files", "-z", "--others", "--exclude-standard")):
        if path not in keep and not reserved.is_from_sandbox(root, path):
            delete(root / path)


def _without_installed(git: Git, new: list[str]) -> list[str]:
    """Leaves out installed packages that the ignore rules miss, unless git tracks their folder."""
    installed = {os.path.dirname(path) for path in new if _INSTALLED.search(f"/{path}")}
    if not installed:
        return new
    installed -= {folder for path in git.records("ls-files", "-z") for folder in folders_above(path)}
    return [path for path in new if installed.isdisjoint(folders_above(path))]


def _is_storable(root: Path, path: str) -> bool:
    """Whether it is still a file or a link, and no link has replaced a folder above it."""
    file = root / path
    if not os.path.islink(file) and not os.path.isfile(file):
        return False
    return not any(os.path.islink(root / folder) for folder in folders_above(path))


def submodule_links(git: Git) -> dict[str, str]:
    """The commit of each submodule in the index, by path."""
    listing = b"\0" + git.run("ls-files", "--stage", "-z").stdout
    found = re.findall(rb"\x00160000 (\w+) 0\t([^\x00]+)", listing)
    return {os.fsdecode(path): commit.decode() for commit, path in found}
