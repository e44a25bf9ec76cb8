"""The first lines of a task's context refs. An agent chose those paths, so only two folders are open."""

import os
import stat
from collections.abc import Iterable, Mapping
from pathlib import Path

from sparetime.agent_tasks.folders import comms_folder, task_folder
from sparetime.home import user_home

LINES = 20
MAX_FILE_BYTES = 1_000_000
MAX_PREVIEW_BYTES = 16_000


def previews(env: Mapping[str, str], refs: Iterable[str]) -> dict[str, str | None]:
    roots = [Path(os.path.realpath(root)) for root in (comms_folder(env), task_folder(env))]
    home = user_home(env)
    return {ref: _preview(f"{home}{ref[1:]}" if ref.startswith("~/") else ref, roots) for ref in refs}


def _preview(ref: str, roots: list[Path]) -> str | None:
    path = Path(os.path.realpath(ref))
    root = next((root for root in roots if root in path.parents), None)
    if not root or ".." in Path(ref).parts:
        return None
    try:
        with open(path, "rb", opener=lambda *_: _open_below(root, path)) as file:
            facts = os.fstat(file.fileno())
            if not stat.S_ISREG(facts.st_mode) or facts.st_size > MAX_FILE_BYTES:
                return None
            text = file.read(MAX_PREVIEW_BYTES).decode("utf-8-sig", errors="replace")
    except OSError:
        return None
    return "\n".join(text.replace("\r\n", "\n").split("\n")[:LINES])


def _open_below(root: Path, path: Path) -> int:
    """Step by step and through no link, as one could have been put there since the path was resolved."""
    handle = os.open(root, os.O_RDONLY | os.O_DIRECTORY)
    for name in path.relative_to(root).parts:
        try:
            inner = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=handle)
        finally:
            os.close(handle)
        handle = inner
    return handle
