"""Claude Code's part in what a task sees: its login, its settings, and the user's rules about paths."""

import glob
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from sparetime.claude.binary import NoBinary, find_claude
from sparetime.claude.confinement.inheritance import inherit
from sparetime.claude.confinement.settings_files import Json, strings, table
from sparetime.claude.paths import claude_folder
from sparetime.sandbox.bounds import Bounds
from sparetime.sandbox.places import real
from sparetime.sandbox.view import AgentPaths, View

SETTINGS = (".claude", ".claude/settings.json", ".claude/settings.local.json", ".mcp.json")
"""A project's settings, by their paths in any of its folders."""
SETTINGS_NAMES = frozenset({".claude", ".claude.json", ".mcp.json"})
# What skills and hooks read in the user's folder. The rest holds their conversations.
_SHARED = (
    *("skills", "skills/*", "agents", "commands", "rules", "hooks", "scripts", "plugins", "plans"),
    *("*.md", "*.sh", "*.py", "*.js"),
)
_LONGEST_FOLDER_NAME = 200


@lru_cache(maxsize=16)
def view_of(bounds: Bounds) -> View:
    home, settings = claude_home(bounds), inherit(bounds).effective
    shared = (path for pattern in _SHARED for path in home.glob(pattern))
    temporary = temporary_folder(bounds)
    agent = AgentPaths(
        settings=SETTINGS,
        logins=tuple(logins(bounds)),
        hidden=(home, temporary / "cc-socks"),  # there one session takes messages from another
        denied=tuple(_ruled_paths(bounds, settings, "Read", "denyRead")),
        read_only=(home, *_ruled_paths(bounds, settings, "Edit|Write", "denyWrite")),
        readable=(*_binary(bounds), *shared, *_hook_scripts(bounds, table(settings, "hooks"))),
        writable=(temporary,),
    )
    return View(bounds, agent)


def claude_home(bounds: Bounds) -> Path:
    return claude_folder(bounds.env)


def temporary_folder(bounds: Bounds) -> Path:
    """Where Claude Code and its shell leave files for each other."""
    return bounds.scratch / "claude-tmp" if bounds.own_sandbox else real(f"/tmp/claude-{os.getuid()}")


def transcripts_folder(env: Mapping[str, str], cwd: Path) -> Path:
    """Where Claude Code keeps a folder's conversations, with the outputs that were too long to show."""
    project = re.sub(r"[^A-Za-z0-9]", "-", str(real(cwd)))
    projects = real(claude_folder(env)) / "projects"
    shortened = projects.glob(f"{project[:_LONGEST_FOLDER_NAME]}-*") if project[_LONGEST_FOLDER_NAME:] else ()
    return next(iter(shortened), projects / project[:_LONGEST_FOLDER_NAME])


def logins(bounds: Bounds) -> list[Path]:
    """Where the Claude login can be. Settings may hold a key under `env`."""
    names = (".credentials.json", ".claude.json", "backups", "settings.json")
    paths = [folder / name for folder in {claude_home(bounds), bounds.home / ".claude"} for name in names]
    paths += [bounds.home / name for name in (".claude.json", ".claude.json.backup", "Library/Keychains")]
    paths.append(bounds.home / ".claude-code-ui")  # CloudCLI's login, and our tab's token
    return sorted(paths)


def denied_domains(bounds: Bounds) -> list[str]:
    settings = inherit(bounds).effective
    rules = (
        re.fullmatch(r"WebFetch\(domain:(.+)\)", rule) for rule in strings(settings, "permissions", "deny")
    )
    return [*strings(settings, "sandbox", "network", "deniedDomains"), *(rule[1] for rule in rules if rule)]


def _binary(bounds: Bounds) -> Iterator[Path]:
    """It is also the agent's `rg`."""
    with suppress(NoBinary):
        yield real(find_claude(bounds.env))


def _ruled_paths(bounds: Bounds, settings: Json, tools: str, key: str) -> Iterator[Path]:
    """What the user denies to these tools, which Claude Code's own sandbox would deny to the shell too."""
    rules = (re.fullmatch(rf"(?:{tools})\((.+)\)", rule) for rule in strings(settings, "permissions", "deny"))
    for spelling in (*(rule[1] for rule in rules if rule), *strings(settings, "sandbox", "filesystem", key)):
        pattern = re.sub(r"(/\*\*)+(/\*)?$", "", spelling).replace("~", glob.escape(str(bounds.home)), 1)
        pattern = os.path.normpath(os.path.join(glob.escape(str(bounds.cwd)), pattern)).replace("//", "/")
        start, anywhere, rest = pattern.partition("/**/")
        if anywhere and not Path(start).is_relative_to(
            bounds.root
        ):  # a search of the disk would take minutes
            pattern = f"{glob.escape(str(bounds.root))}/**/{rest}"
        in_checkout = pattern.replace("/**/", "/").replace(
            str(bounds.root), str(bounds.in_checkout(bounds.root))
        )
        for each in (pattern, in_checkout):
            yield from map(Path, glob.glob(each, recursive=True, include_hidden=True))


def _hook_scripts(bounds: Bounds, hooks: Any) -> Iterator[Path]:
    """The scripts in the home folder that the user's hooks name."""
    named = re.findall(
        rf"(?:~|\$HOME|\$\{{HOME\}}|{re.escape(str(bounds.home))})\\?\"?/([\w./@+-]+)", str(hooks)
    )
    for path in (bounds.home / name for name in named):
        is_script = path.suffix in (".sh", ".py", ".js", ".mjs", ".cjs", ".ts") or os.access(path, os.X_OK)
        if is_script and os.path.isfile(path):
            yield path
