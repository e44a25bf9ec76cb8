"""Which of the user's and the project's Claude Code settings a session gets, and by what route.

Claude Code loads a source of settings whole or not at all. A source with an entry that must not apply is
withheld, and the rest of it is carried over: settings in a file of ours, instructions and skills by links.
"""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from sparetime.claude.confinement import mcp_servers, programs
from sparetime.claude.confinement.settings_files import Json, merged, read, strings, table, without_overridden
from sparetime.claude.confinement.widening import HELPERS, denials, preferences, widening
from sparetime.claude.paths import claude_folder
from sparetime.sandbox.bounds import Bounds, folders_up_to
from sparetime.sandbox.repository import find_repository

_PROJECT_FILES = {"project": ".claude/settings.json", "local": ".claude/settings.local.json"}
# Each of these can make Claude Code start a program.
_RUNNABLE = (
    *(".mcp.json", ".claude/settings*.json", ".claude/hooks/**/*", ".claude/agents/**/*.md"),
    *(".claude/commands/**/*.md", ".claude/skills/*/SKILL.md", ".claude/skills/*/.claude-plugin/*"),
)
_NO_CONFINEMENT = "as this system cannot confine them"


@dataclass
class Inheritance:
    sources: list[str] = field(default_factory=list)
    """Those that Claude Code loads by itself."""
    carried: Json = field(default_factory=dict)
    """What is kept of the others."""
    effective: Json = field(default_factory=dict)
    """All that applies, by either route."""
    servers: Json = field(default_factory=dict)
    """The MCP servers that Claude Code would not find by itself."""
    programs: set[str] = field(default_factory=lambda: {"git", "pwsh"})
    """The names under which Claude Code looks on the PATH for programs to start."""
    planted: bool = False
    """An agent may have written the project's settings, and there is no other version of them."""
    notes: list[str] = field(default_factory=list)
    """What was left out, for the user."""


@lru_cache(maxsize=16)
def inherit(bounds: Bounds) -> Inheritance:
    result = Inheritance(planted=bounds.in_place and _was_planted(bounds))
    foreign = result.planted or (not bounds.in_place and _differs_from_checkout(bounds))
    _take_source(bounds, result, "user", [claude_folder(bounds.env) / "settings.json"], is_loadable=True)
    for source, name in _PROJECT_FILES.items():
        own = [folder / name for folder in reversed(_project_folders(bounds))]
        users = [bounds.in_checkout(path) for path in own]
        is_whole = [*map(os.path.isfile, own)] == [*map(os.path.isfile, users)]
        _take_source(bounds, result, source, users, is_loadable=is_whole and not foreign)
        if foreign:
            _carry(result, merged(*(denials(read(path), path.parents[1]) for path in own)))
    if result.planted:
        result.notes.append(
            "Left out the project's Claude Code settings: an earlier task may have written them."
        )
    _take_plugins(bounds, result)
    _take_servers(bounds, result)
    if not bounds.own_sandbox and any(table(result.effective, "hooks").values()):
        result.notes.append(f"Left out your Claude Code hooks, {_NO_CONFINEMENT}.")
    return result


def _take_source(
    bounds: Bounds, result: Inheritance, source: str, files: list[Path], is_loadable: bool
) -> None:
    kept: Json = {}
    for file in files:
        settings = read(file)
        helpers = [key for key in HELPERS if key in settings and source != "user"]
        too_wide = widening(settings)
        if left_out := too_wide + helpers:
            names = ", ".join(left_out[:5]) + (f" and {len(left_out) - 5} more" if left_out[5:] else "")
            result.notes.append(f"Left out {names} of {file}, as that would widen the task's level.")
        # Claude Code's own sandbox adds up every source's lists. Ours ignores them, as the gate does.
        is_loadable &= not helpers and (bounds.own_sandbox or not too_wide)
        is_loadable &= all(map(programs.is_on_path, programs.direct_programs(settings)))
        base = file.parent if source == "user" else bounds.in_workspace(file.parents[1])
        rest = {key: value for key, value in preferences(settings, bounds.cwd).items() if key not in helpers}
        kept = merged(kept, {} if result.planted and source != "user" else rest, denials(settings, base))
    result.programs.update(programs.direct_programs(kept))
    if is_loadable:
        result.sources.append(source)
        result.carried = without_overridden(result.carried, kept)
        result.effective = merged(result.effective, kept)
    else:
        _carry(result, kept)


def _carry(result: Inheritance, settings: Json) -> None:
    result.carried, result.effective = merged(result.carried, settings), merged(result.effective, settings)


def _take_plugins(bounds: Bounds, result: Inheritance) -> None:
    enabled = table(result.effective, "enabledPlugins")
    for plugin, started in programs.plugin_programs(
        claude_folder(bounds.env), bounds.folders, enabled
    ).items():
        if unconfined := sorted(
            name for name in started if not (bounds.own_sandbox and programs.is_on_path(name))
        ):
            _carry(result, {"enabledPlugins": {plugin: False}})
            result.notes.append(f"Left out the plugin {plugin}: it would start {unconfined[0]} unconfined.")
        else:
            result.programs |= started


def _take_servers(bounds: Bounds, result: Inheritance) -> None:
    disabled = strings(result.effective, "disabledMcpjsonServers")
    projects = {} if result.planted else mcp_servers.projects_servers(bounds)
    left_out = []
    for source, servers in (("user", mcp_servers.users_servers(bounds)), ("project", projects)):
        for name, server in servers.items():
            is_apart = mcp_servers.is_apart_from_workspace(bounds, server)
            if source == "project" and name in disabled:
                continue
            if bounds.own_sandbox and (source == "user" or "headersHelper" not in server):
                result.servers |= {} if source in result.sources else {name: server}
            elif is_apart and (source == "user" or "command" not in server):
                result.servers[name] = mcp_servers.started_in_root(bounds, server)
            else:
                left_out.append(name)
    if left_out:
        _carry(result, {"disabledMcpjsonServers": left_out})
        result.notes.append(f"Left out the MCP servers {', '.join(left_out)}, {_NO_CONFINEMENT}.")


def stand_ins(bounds: Bounds) -> list[Path]:
    """For each withheld source, a folder of links to its instructions and skills."""
    inherited, project = inherit(bounds), bounds.in_checkout(bounds.root)
    configs = {"user": claude_folder(bounds.env), "project": project / ".claude"}
    links = {
        source: {name: config / name for name in ("skills", "agents", "commands")}
        | {f".claude/{name}": config / name for name in ("CLAUDE.md", "rules")}
        for source, config in configs.items()
    }
    is_checked_out = os.path.lexists(project / ".git") or not bounds.branch  # a mirror has no files
    links["project"]["CLAUDE.md"] = (project if is_checked_out else bounds.root) / "CLAUDE.md"
    links["local"] = {"CLAUDE.md": project / "CLAUDE.local.md"}
    folders = []
    for source, targets in links.items():
        if source not in inherited.sources and (source == "user" or not inherited.planted):
            folders.append(folder := bounds.scratch / "inherited" / source)
            (folder / ".claude").mkdir(parents=True, exist_ok=True)
            for name, target in targets.items():
                if target.exists() and not (folder / name).is_symlink():
                    (folder / name).symlink_to(target)
    return folders


def _project_folders(bounds: Bounds) -> list[Path]:
    repository = find_repository(bounds)
    return folders_up_to(bounds.cwd, repository.top if repository else bounds.root)


def _differs_from_checkout(bounds: Bounds) -> bool:
    """Git's plumbing can commit a file that the sandbox keeps off the disk, and the next clone has it."""
    for path in _runnable(bounds):
        users = bounds.in_checkout(path)
        if not users.is_file() or users.read_bytes() != path.read_bytes():
            return True
    return False


def _was_planted(bounds: Bounds) -> bool:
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
        yield from (path for path in paths if path.is_file() and path.stat().st_size)
