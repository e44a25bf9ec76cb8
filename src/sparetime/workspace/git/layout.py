"""Where things lie in a git folder. `ls` imports this, so keep it light."""

import os
from collections.abc import Iterable
from pathlib import Path

CLAIMS = "sparetime/branches"
"""A file for each task's branch, which holds the uuid of the task."""
JOURNAL = "sparetime/landing.json"
"""What a landing is about to change. It exists only while one is under way, or after one was killed."""


def git_folders(path: Path) -> tuple[Path, Path]:
    """The git folder of a checkout or a bare repository, and the one that all its worktrees share."""
    marker = path / ".git"
    if marker.is_file():
        marker = path / first_line(marker).removeprefix("gitdir: ")
    own = (marker if (path / ".git").exists() else path).resolve()
    return own, (own / first_line(own / "commondir")).resolve()


def refs_stamp(shared: Path, refs: Iterable[str]) -> list[tuple[int, int, int] | None]:
    """A value that changes whenever one of these refs does, and now and then when none has."""
    return [
        file_stamp(f"{shared}/{name}") for name in ("packed-refs", "reftable/tables.list", JOURNAL, *refs)
    ]


def first_line(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes()).rstrip("\r\n") if path.is_file() else ""
    except FileNotFoundError:
        return ""


def file_stamp(file: str) -> tuple[int, int, int] | None:
    try:
        status = os.stat(file)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns
