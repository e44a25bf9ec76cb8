"""The paths that Claude Code's Linux sandbox occupies in a folder, and how a folder is rid of them."""

import os
import stat
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

_FILES = (
    ".bash_profile",
    ".bashrc",
    ".gitconfig",
    ".gitmodules",
    ".profile",
    ".ripgreprc",
    ".zprofile",
    ".zshrc",
)
_OF_CLAUDE = (
    *("agents", "commands", "hooks", "launch.json", "loop.md", "output-styles", "routines"),
    *("scheduled_tasks.json", "settings.json", "settings.local.json", "skills", "workflows"),
)
PLACEHOLDERS = (*_FILES, ".idea", ".mcp.json", ".vscode", *(f".claude/{name}" for name in _OF_CLAUDE))
"""Where one of these is missing, the sandbox makes an empty, read-only file and mounts a device over it."""

SCRATCH = ".claude/.cc-writes"
# Deepest first, so that a folder is empty by its turn.
_LITTER = (*PLACEHOLDERS, SCRATCH, ".claude/settings", ".agent/settings", ".claude", ".agent")


def fill_in(folder: Path) -> None:
    """Occupy the paths first, in a private workspace: a device breaks builds that pack or copy the folder.

    Most become empty folders, which tools pass over where they would try to parse an empty file.
    """
    for name in PLACEHOLDERS:
        path = folder / name
        if not os.path.lexists(path) and not path.parent.is_symlink():
            with suppress(OSError):
                path.touch(0o444) if name in _FILES else path.mkdir(parents=True)


def is_placeholder(path: Path) -> bool:
    """Whether what lies at one of those paths is only there to occupy it."""
    status = path.lstat()
    if stat.S_ISDIR(status.st_mode):
        return not any(path.iterdir())
    return status.st_size == 0 and not status.st_mode & stat.S_IWUSR


def clear_placeholders(folder: Path, submodules: Collection[Path] = ()) -> None:
    """For a private workspace, which the user's own Claude Code may open next."""
    for path in (folder / name for name in _LITTER):
        with suppress(OSError):
            if path not in submodules and not path.parent.is_symlink() and is_placeholder(path):
                path.rmdir() if path.is_dir() else path.unlink()


def note_absent(folder: Path, record: Path) -> None:
    """Before a run in place. After a crash the first record stands, as the litter is there by then."""
    if not record.exists():
        record.parent.mkdir(parents=True, exist_ok=True)
        record.write_text("\n".join(name for name in _LITTER if not os.path.lexists(folder / name)))


def clear_litter(folder: Path, record: Path) -> None:
    """Removes only what was absent before the run and is empty now."""
    for name in record.read_text().split() if record.exists() else ():
        path = folder / name
        with suppress(OSError):
            if path.is_dir():
                path.rmdir()
            elif not path.lstat().st_size:
                path.unlink()
    record.unlink(missing_ok=True)
