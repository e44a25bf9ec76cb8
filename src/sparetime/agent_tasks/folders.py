"""Where task-queue-mcp's scripts and agents expect things, whatever CLAUDE_CONFIG_DIR says."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote

from sparetime.home import user_home


def task_folder(env: Mapping[str, str]) -> Path:
    """The watched folder."""
    chosen = env.get("TASK_QUEUE_DIR")
    return Path(chosen).expanduser().absolute() if chosen else user_home(env) / ".claude/task-queue"


def comms_folder(env: Mapping[str, str]) -> Path:
    """Where agents leave files for each other."""
    return user_home(env) / ".claude/comms"


def unlisted_folder(env: Mapping[str, str], agent: str) -> Path:
    """The folder of an agent that the config gives none."""
    return _project_folder(env.get("HOME", ""), agent)


@lru_cache(maxsize=256)  # an import asks for each of its files
def _project_folder(home: str, agent: str) -> Path:
    name = quote(agent, safe=" ")[:200]
    # Claude Code keeps a project's own records here too, under a name that begins with a dash.
    name = f"%{name}" if name.startswith((".", "-")) else name
    return user_home({"HOME": home}) / ".claude/projects" / name
