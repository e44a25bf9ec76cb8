"""Where Claude Code keeps its login and its settings, which no agent may touch."""

from pathlib import Path

from sparetime.claude.paths import claude_folder
from sparetime.sandbox.bounds import Bounds

SETTINGS = (".claude", ".claude/settings.json", ".claude/settings.local.json", ".mcp.json")
"""A project's settings, by their paths in any of its folders."""
SETTINGS_NAMES = frozenset({".claude", ".claude.json", ".mcp.json"})


def claude_home(bounds: Bounds) -> Path:
    return claude_folder(bounds.env)


def logins(bounds: Bounds) -> list[Path]:
    """Where the Claude login can be. Settings may hold a key under `env`."""
    names = (".credentials.json", ".claude.json", "backups", "settings.json")
    paths = [folder / name for folder in {claude_home(bounds), bounds.home / ".claude"} for name in names]
    paths += [bounds.home / name for name in (".claude.json", ".claude.json.backup", "Library/Keychains")]
    paths.append(bounds.home / ".claude-code-ui")  # CloudCLI's login, and our tab's token
    return sorted(paths)
