"""The paths in a project that Claude Code and its Linux sandbox use for themselves."""

import os
from contextlib import suppress
from pathlib import Path

from sparetime.workspace.reserved import Reserved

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
_SCRATCH = ".claude/.cc-writes"

PLACEHOLDERS = (*_FILES, ".idea", ".mcp.json", ".vscode", *(f".claude/{name}" for name in _OF_CLAUDE))
"""Where one of these is missing, the sandbox makes an empty, read-only file and mounts a device over it."""

RESERVED = Reserved(
    placeholders=PLACEHOLDERS,
    scratch=(_SCRATCH,),
    litter=(*PLACEHOLDERS, _SCRATCH, ".claude/settings", ".agent/settings", ".claude", ".agent"),
    guarded=(".claude", ".claude.json", ".mcp.json", ".agent"),
)


def fill_in(folder: Path) -> None:
    """Occupy the paths first, in a private workspace: a device breaks builds that pack or copy the folder.

    Most become empty folders, which tools pass over where they would try to parse an empty file.
    """
    for name in PLACEHOLDERS:
        path = folder / name
        if not os.path.lexists(path) and not path.parent.is_symlink():
            with suppress(OSError):
                path.touch(0o444) if name in _FILES else path.mkdir(parents=True)
