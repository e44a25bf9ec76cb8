"""Which of the user's and the project's Claude Code settings a session loads.

Claude Code merges every source's sandbox lists, and nothing can take an entry back. So a source that would
widen a level is withheld, and the rest of it reaches the session by other routes.
"""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sparetime.claude.confinement import own_files
from sparetime.sandbox.bounds import Bounds, folders_up_to
from sparetime.sandbox.repository import find_repository
from sparetime.workspace.reserved import is_placeholder

Json = dict[str, Any]

# Sandbox settings that only narrow, or that Sparetime's own override. Any other counts as widening.
_SWITCHES = ("enabled", "failIfUnavailable", "autoAllowBashIfSandboxed", "allowUnsandboxedCommands")
_DENIALS = (("network", "deniedDomains"), ("filesystem", "denyRead"), ("filesystem", "denyWrite"))
_SANDBOX_RULE = re.compile(r"\s*(Edit|Write|WebFetch)\s*\(")
_LOGIN_VARIABLES = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN")
# Each of these can make Claude Code start a program outside the sandbox.
_RUNNABLE = (
    *(".mcp.json", ".claude/settings*.json", ".claude/hooks/**/*", ".claude/agents/**/*.md"),
    *(".claude/commands/**/*.md", ".claude/skills/*/SKILL.md", ".claude/skills/*/.claude-plugin/*"),
)


@dataclass(frozen=True)
class Inheritance:
    sources: list[str]
    settings: Json
    """What is kept of the withheld sources."""


def inherit(bounds: Bounds) -> Inheritance:
    repository = find_repository(bounds)
    top = repository.top if repository else bounds.root
    folders = folders_up_to(bounds.cwd, top)
    files = {
        "user": [own_files.claude_home(bounds) / "settings.json"],
        "project": [folder / ".claude/settings.json" for folder in folders],
        "local": [folder / ".claude/settings.local.json" for folder in folders],
    }
    foreign = _differs_from_checkout(bounds) if bounds.branch else _planted(bounds)
    sources: list[str] = []
    kept: Json = {}
    for source, paths in files.items():
        found = [_read(path) for path in paths if os.path.lexists(path) and not is_placeholder(path)]
        if not (foreign and source != "user") and not any(map(_widens, found)):
            sources.append(source)
            continue
        for settings in filter(None, found):
            kept = merged(kept, _preferences(settings) if source == "user" else {}, _denials(settings))
    return Inheritance(sources, kept)


def stand_ins(bounds: Bounds, sources: list[str]) -> list[Path]:
    """For each withheld source, a folder of links to its instructions and skills."""
    links: dict[str, dict[str, Path]] = {}
    # The user's checkout, not the clone: an agent may have committed to the clone's branch.
    project = bounds.project if bounds.branch else bounds.root
    for source, config in (("user", own_files.claude_home(bounds)), ("project", project / ".claude")):
        if source not in sources and not (source == "project" and not bounds.branch and _planted(bounds)):
            links[source] = {name: config / name for name in ("skills", "agents", "commands")}
            links[source] |= {f".claude/{name}": config / name for name in ("CLAUDE.md", "rules")}
    if "project" in links:
        links["project"]["CLAUDE.md"] = project / "CLAUDE.md"
    for source, targets in links.items():
        folder = bounds.scratch / "inherited" / source
        (folder / ".claude").mkdir(parents=True, exist_ok=True)
        for name, target in targets.items():
            if target.exists() and not (folder / name).is_symlink():
                (folder / name).symlink_to(target)
    return [bounds.scratch / "inherited" / source for source in links]


def merged(*layers: Json) -> Json:
    """As Claude Code merges: lists add up, and a later value wins."""
    result: Json = {}
    for layer in layers:
        for key, value in layer.items():
            old = result.get(key)
            if isinstance(old, dict) and isinstance(value, dict):
                value = merged(old, value)
            elif isinstance(old, list) and isinstance(value, list):
                value = old + value
            result[key] = value
    return result


def _read(path: Path) -> Json | None:
    try:
        settings = json.loads(path.read_bytes()) if path.is_file() else None
    except (OSError, ValueError, RecursionError):
        return None
    return settings if isinstance(settings, dict) else None


def _table(settings: Json, key: str) -> Json:
    return value if isinstance(value := settings.get(key), dict) else {}


def _strings(table: Json, key: str) -> list[str]:
    return (
        [item for item in value if isinstance(item, str)] if isinstance(value := table.get(key), list) else []
    )


def _leaves(table: Json, path: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _leaves(value, (*path, key))
        elif value:
            yield (*path, key)


def _widens(settings: Json | None) -> bool:
    if settings is None:
        return True
    permissions = _table(settings, "permissions")
    return (
        bool(permissions.get("additionalDirectories"))
        or any(map(_SANDBOX_RULE.match, _strings(permissions, "allow")))
        or any(
            leaf[0] not in _SWITCHES and leaf not in _DENIALS for leaf in _leaves(_table(settings, "sandbox"))
        )
    )


def _denials(settings: Json) -> Json:
    sandbox, permissions = _table(settings, "sandbox"), _table(settings, "permissions")
    return merged(
        {"permissions": {kind: _strings(permissions, kind) for kind in ("deny", "ask")}},
        *({"sandbox": {group: {key: _strings(_table(sandbox, group), key)}}} for group, key in _DENIALS),
    )


def _preferences(settings: Json) -> Json:
    """The result is written to a file, and Sparetime stores no Claude credential."""
    env = {name: value for name, value in _table(settings, "env").items() if name not in _LOGIN_VARIABLES}
    return {key: value for key, value in settings.items() if key not in ("permissions", "sandbox")} | {
        "env": env
    }


def _differs_from_checkout(bounds: Bounds) -> bool:
    """Git's plumbing can commit a file that the sandbox keeps off the disk, and the next clone has it."""
    for path in _runnable(bounds):
        users = bounds.project / path.relative_to(bounds.root)
        if not users.is_file() or users.read_bytes() != path.read_bytes():
            return True
    return False


def _planted(bounds: Bounds) -> bool:
    """A file's change time cannot be set back, so it shows whether an agent may have put the file there."""
    files = _runnable(bounds) if bounds.agents_wrote else ()
    changes = (
        each.lstat().st_ctime
        for path in files
        for each in (path, bounds.cwd / path.relative_to(bounds.cwd).parts[0])
    )
    return any(began <= changed <= ended for changed in changes for began, ended in bounds.agents_wrote)


def _runnable(bounds: Bounds) -> Iterator[Path]:
    for folder in bounds.folders:
        patterns = _RUNNABLE if (folder / ".claude").exists() else _RUNNABLE[:1]
        paths = (path for pattern in patterns for path in folder.glob(pattern))
        # An empty file is a placeholder that a killed sandbox left behind.
        yield from (path for path in paths if path.is_file() and path.stat().st_size)
