"""What Claude Code's sandbox leaves in a folder, and how a user's own folder is rid of it."""

import os
from contextlib import suppress
from pathlib import Path

PLACEHOLDERS = (
    ".bash_profile",
    ".bashrc",
    ".gitconfig",
    ".gitmodules",
    ".idea",
    ".mcp.json",
    ".profile",
    ".ripgreprc",
    ".vscode",
    ".zprofile",
    ".zshrc",
    ".claude/agents",
    ".claude/commands",
    ".claude/hooks",
    ".claude/launch.json",
    ".claude/loop.md",
    ".claude/output-styles",
    ".claude/routines",
    ".claude/scheduled_tasks.json",
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".claude/skills",
    ".claude/workflows",
)
"""Where one of these is missing, Claude Code's Linux sandbox mounts over an empty, read-only file."""

SCRATCH = ".claude/.cc-writes"
# Deepest first, so that a folder is empty by its turn.
_LITTER = (*PLACEHOLDERS, SCRATCH, ".claude/settings", ".agent/settings", ".claude", ".agent")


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
