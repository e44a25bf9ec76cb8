"""The paths in a project that Claude Code and its Linux sandbox use for themselves."""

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
    litter=(*PLACEHOLDERS, _SCRATCH, ".claude/settings", ".agent/settings", ".claude", ".agent", ".git"),
    guarded=(".claude", ".claude.json", ".mcp.json", ".agent"),
)
