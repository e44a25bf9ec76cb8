"""Lends a clone the Claude Code files that the user keeps out of git, such as `CLAUDE.local.md`."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sparetime.sandbox.bounds import Bounds
from sparetime.sandbox.places import real
from sparetime.sandbox.repository import list_files

_LENT = (
    *("CLAUDE.md", "CLAUDE.local.md", ".mcp.json", ".claude/CLAUDE.md", ".claude/settings.json"),
    *(
        f".claude/{name}"
        for name in ("settings.local.json", "skills", "agents", "commands", "rules", "hooks")
    ),
)


@contextmanager
def ignored_files_lent(bounds: Bounds) -> Iterator[list[Path]]:
    """Gives their places in the workspace. They go again before its work is saved."""
    lent = []
    try:
        for users in _ignored(bounds) if bounds.branch else ():
            own = bounds.in_workspace(users)
            if not os.path.lexists(own) and real(own.parent) == own.parent:
                with suppress(OSError):
                    own.parent.mkdir(parents=True, exist_ok=True)
                    own.symlink_to(real(users)) if users.is_dir() else shutil.copy2(users, own)
                    lent.append(own)
        yield lent
    finally:
        for own in (path for path in lent if real(path.parent) == path.parent):
            with suppress(OSError):
                own.unlink()
                for folder in own.parents:
                    if ".claude" in folder.relative_to(bounds.root).parts:
                        folder.rmdir()
                    else:
                        break


def _ignored(bounds: Bounds) -> list[Path]:
    paths = (bounds.in_checkout(folder / name) for folder in bounds.folders for name in _LENT)
    present = [f":(literal){path.relative_to(bounds.project)}" for path in paths if os.path.lexists(path)]
    return (
        list_files(bounds, "--others", "--ignored", "--exclude-standard", "--", *present) if present else []
    )
