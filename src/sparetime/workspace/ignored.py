"""The files that an agent wrote and git ignores. No commit holds them, so they are kept aside."""

import os
from collections.abc import Collection, Iterator
from fnmatch import fnmatch
from pathlib import Path

from sparetime.workspace.folders import delete, folders_above, is_taken, move, read, write
from sparetime.workspace.git.command import Git, nul_joined
from sparetime.workspace.reserved import Reserved

KEPT = "kept"
"""The folder in a task's home that holds them while its workspace is gone, or a check runs."""

# Packages and caches, which a tool makes again.
TOOL_FOLDERS = (
    *("node_modules", "bower_components", ".yarn", ".pnpm-store", ".npm", ".next", ".nuxt", ".svelte-kit"),
    *(".turbo", ".parcel-cache", ".vite", ".angular", "__pycache__", "*.egg-info", ".eggs", ".tox", ".nox"),
    *(".hypothesis", ".*_cache", ".cache", ".gradle", ".m2", ".bundle", ".dart_tool", ".terraform", ".git"),
    *(".stack-work", ".zig-cache", "Pods", "CMakeFiles", ".nyc_output", "vendor", "deps", "_build"),
)
GENERATED_FILES = ("_version.py", "*.so", "*.mo")
"""What installing a Python project writes among its sources."""
TOOL_FILES = (
    *GENERATED_FILES,
    "*.py[co]",
    "*.o",
    "*.class",
    "*.tsbuildinfo",
    ".coverage",
    ".coverage.*",
    ".*cache",
    ".DS_Store",
)
SIGNS_OF_A_TOOL = (
    "pyvenv.cfg",
    "CACHEDIR.TAG",
    "conda-meta",
    "maven-status",
    "CMakeCache.txt",
    "autoload.php",
)
"""A folder that holds one of these belongs to a tool, whatever its own name."""


class IgnoredFiles:
    def __init__(
        self, git: Git, root: Path, home: Path, reserved: Reserved, included: Collection[str]
    ) -> None:
        self._git = git
        self._root = root
        self._kept = home / KEPT
        self._reserved = reserved
        self._included = included
        self._provided = git.dir / "provided"

    def written(self) -> list[str]:
        """Those in the workspace that the agent wrote."""
        provided = {*os.fsdecode(read(self._provided)).split("\0"), *self._included}
        return sorted(path for path in self._all() if path not in provided)

    def note_provided(self) -> None:
        """All that is there now came from the set-up, apart from what an earlier run wrote."""
        earlier = set(os.fsdecode(read(self._git.dir / "restored")).split("\0"))
        write(self._provided, nul_joined(path for path in self._all() if path not in earlier))

    def put_away(self) -> list[str]:
        paths = self.written()
        for path in paths:
            for place in (*folders_above(path), path):  # what an earlier run left there gives way
                if place == path or (self._kept / place).is_symlink() or (self._kept / place).is_file():
                    delete(self._kept / place)
            if not os.access((self._root / path).parent, os.W_OK):
                (self._root / path).parent.chmod(0o700)
            move(self._root / path, self._kept / path)
        return paths

    def bring_back(self) -> None:
        """A file whose place has been taken, as by a tracked one, stays where it is kept."""
        paths = [path for path in kept_files(self._kept.parent) if not is_taken(self._root, path)]
        if not paths:
            return
        write(self._git.dir / "restored", nul_joined(paths))
        for path in paths:
            move(self._kept / path, self._root / path)
        if not kept_files(self._kept.parent):
            delete(self._kept)

    def delete_written(self) -> None:
        for path in self.written():
            delete(self._root / path)

    def _all(self) -> Iterator[str]:
        options = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
        entries = {entry.rstrip("/") for entry in self._git.records("ls-files", *options)}
        for entry in entries:
            above = folders_above(entry)
            if entries.isdisjoint(above) and not any(is_of_a_tool(self._root / each) for each in above):
                for path in _files_in(self._root, entry, with_tools=False):
                    if not self._reserved.is_from_sandbox(self._root, path):
                        yield path


def kept_files(home: Path) -> list[str]:
    """The paths of the files that are put away in a task's home."""
    return sorted(_files_in(home / KEPT, "", with_tools=True)) if (home / KEPT).is_dir() else []


def _files_in(root: Path, path: str, *, with_tools: bool) -> Iterator[str]:
    file = root / path
    if not with_tools and is_of_a_tool(file):
        return
    if file.is_symlink() or file.is_file():
        yield path
    elif os.access(file, os.R_OK | os.X_OK) and file.is_dir():
        for name in os.listdir(file):
            yield from _files_in(root, os.path.join(path, name), with_tools=with_tools)


def is_of_a_tool(path: Path) -> bool:
    if not os.path.isdir(path):
        return any(fnmatch(path.name, pattern) for pattern in TOOL_FILES)
    named = any(fnmatch(path.name, pattern) for pattern in TOOL_FOLDERS)
    return named or any(os.path.lexists(path / sign) for sign in SIGNS_OF_A_TOOL)
