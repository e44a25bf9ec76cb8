"""Registers the MCP server and the /queue skill with Claude Code, for every project of this user."""

import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from sparetime.claude.paths import skills_folder
from sparetime.errors import Conflict

SERVER = "task-queue"
SKILL = Path(__file__).with_name("skills") / "queue.md"
# Where the queue is. The database's URL may hold a password, so it is never written down with these.
PLACES = ("SPARETIME_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "TASK_QUEUE_DIR")


def python_command(module: str, *arguments: str) -> list[str]:
    """With -P, no file in the folder where it starts can stand in for a module."""
    return [sys.executable, "-P", "-m", module, *arguments]


def places(env: Mapping[str, str]) -> dict[str, str]:
    paths = {name: str(Path(env[name]).expanduser().absolute()) for name in PLACES if env.get(name)}
    return paths | ({"SPARETIME_HOST": env["SPARETIME_HOST"]} if env.get("SPARETIME_HOST") else {})


def register(env: Mapping[str, str], claude: Path, options: Sequence[str], force: bool) -> Path:
    """Returns the skill's file. Without `force`, a server or a skill of someone else's stays."""
    skill = _skill_file(env)
    if skill.exists() and not _is_ours(skill) and not force:
        raise Conflict(f"{skill} is another /queue skill. Pass --force to replace it.")
    if force or _is_ours(skill):
        _run(env, claude, "remove")
    variables = [f"--env={name}={value}" for name, value in places(env).items()]
    added = _run(env, claude, "add", *variables, "--", *python_command("sparetime", "mcp", *options))
    if added.returncode:
        said = (added.stderr or added.stdout).strip()[:500]
        raise Conflict(f"Claude Code refused: {said}. To replace a server named {SERVER}, pass --force.")
    skill.parent.mkdir(parents=True, exist_ok=True)
    skill.write_bytes(SKILL.read_bytes())
    return skill


def unregister(env: Mapping[str, str], claude: Path) -> Path:
    if not _is_ours(skill := _skill_file(env)):
        raise Conflict("Sparetime is not registered with Claude Code. Nothing was changed.")
    _run(env, claude, "remove")
    skill.unlink()
    with suppress(OSError):  # the user keeps something else there
        skill.parent.rmdir()
    return skill


def _skill_file(env: Mapping[str, str]) -> Path:
    return skills_folder(env) / "queue" / "SKILL.md"


def _is_ours(skill: Path) -> bool:
    return skill.is_file() and b"mcp__task-queue__queue_task" in skill.read_bytes()


def _run(
    env: Mapping[str, str], claude: Path, action: str, *arguments: str
) -> subprocess.CompletedProcess[str]:
    command = [str(claude), "mcp", action, "--scope=user", SERVER, *arguments]
    return subprocess.run(command, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True)
