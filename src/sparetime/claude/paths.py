"""Where Claude Code keeps the user's files."""

from collections.abc import Mapping
from pathlib import Path

from sparetime.home import user_home


def claude_folder(env: Mapping[str, str]) -> Path:
    return Path(env.get("CLAUDE_CONFIG_DIR") or user_home(env) / ".claude")


def skills_folder(env: Mapping[str, str]) -> Path:
    return claude_folder(env) / "skills"


def live_sessions_folder(env: Mapping[str, str]) -> Path:
    """Each Claude Code process keeps a file there that names its conversation."""
    return claude_folder(env).resolve() / "sessions"
