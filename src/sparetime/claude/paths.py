"""Where Claude Code keeps the user's files, and the variables by which it finds its service."""

from collections.abc import Mapping
from pathlib import Path

from sparetime.home import user_home

FOLDER_VARIABLE = "CLAUDE_CONFIG_DIR"
NETWORK_VARIABLES = "CLAUDE_CODE_(CERT_STORE|CLIENT_CERT|CLIENT_KEY|PROXY_RESOLVES_HOSTS)|ANTHROPIC_BASE_URL"
"""A regular expression for their names."""


def claude_folder(env: Mapping[str, str]) -> Path:
    return Path(env.get(FOLDER_VARIABLE) or user_home(env) / ".claude")


def skills_folder(env: Mapping[str, str]) -> Path:
    return claude_folder(env) / "skills"


def live_sessions_folder(env: Mapping[str, str]) -> Path:
    """Each Claude Code process keeps a file there that names its conversation."""
    return claude_folder(env).resolve() / "sessions"
