"""Makes room in a workspace that has filled its disk, without touching what looks like the agent's work."""

import os
from contextlib import suppress
from pathlib import Path

from sparetime.workspace.folders import delete
from sparetime.workspace.git.command import Git
from sparetime.workspace.ignored import is_of_a_tool

LARGE_BYTES = 5_000_000


def drop_bulk(git: Git, root: Path) -> list[str]:
    """Deletes packages and caches, then large untracked files, then ignored folders that are still large."""
    ignored = git.records("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    deleted = _delete_large(root, [path for path in ignored if is_of_a_tool(root / path)])
    untracked = git.records("ls-files", "-z", "--others")
    deleted += _delete_large(root, [path for path in untracked if not path.endswith("/")])
    return deleted + _delete_large(root, ignored)


def _delete_large(root: Path, paths: list[str]) -> list[str]:
    large = [path for path in paths if _size(root / path) >= LARGE_BYTES]
    for path in large:
        delete(root / path)
    return large


def _size(path: Path) -> int:
    with suppress(OSError):
        inside = os.listdir(path) if path.is_dir() and not path.is_symlink() else ()
        return path.lstat().st_blocks * 512 + sum(_size(path / name) for name in inside)
    return 0
