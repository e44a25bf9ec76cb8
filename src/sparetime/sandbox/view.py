"""What a task sees of the file system. The sandbox is built from it, and file tools are judged by it."""

import os
import pwd
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from hashlib import sha256
from itertools import chain
from pathlib import Path

from sparetime.sandbox import places, registries, toolchains
from sparetime.sandbox.bounds import Bounds
from sparetime.sandbox.network import service_sockets
from sparetime.sandbox.places import is_below, real, within
from sparetime.sandbox.python_environments import linked_packages
from sparetime.sandbox.registry_logins import cleaned_settings
from sparetime.sandbox.repository import filter_scripts, find_repository, pin_other_refs
from sparetime.sandbox.siblings import siblings

CLOSED = "It is outside what a task may read. The user can list it under `readable` in config.toml."
OURS = "Sparetime's own files are closed to agents."
LOGINS = "The user's logins are closed to agents."
KEYS = "Only a task that may deploy reads the user's SSH and cloud keys."
FOREIGN = "Another project's secrets are closed to agents."
HISTORY = "This task may not read git's history."
DENIED = "The user's settings deny it."

# Every other folder at the top is closed: homes, data disks, and /run with the sockets of services.
_SYSTEM = {
    *(
        "bin",
        "sbin",
        "lib",
        "lib32",
        "lib64",
        "libx32",
        "usr",
        "opt",
        "etc",
        "var",
        "tmp",
        "dev",
        "proc",
        "sys",
    ),
    *("nix", "gnu", "snap", "Applications", "Library", "System", "private"),
}
_CLOSED_TOO = ("/home", "/root", "/var/www")
_OPEN_AFTER_ALL = ("/run/current-system", "/run/opengl-driver", "/Users/Shared", "/usr/local", "/opt")
_TEMPORARY = ("/tmp", "/var/tmp")


class Access(Enum):
    HIDDEN = auto()
    """It cannot be read."""
    READ = auto()
    WRITE = auto()
    OWN = auto()
    """The user's folder is hidden, and the task has one of its own in that place."""
    LAYER = auto()
    """The task reads the user's folder, and its writes go to a layer of its own on top."""


@dataclass(frozen=True)
class Rule:
    """The access to a path and to all below it, but for what has a rule of its own."""

    path: Path
    access: Access
    reason: str = CLOSED
    """What an agent is told if it may not read there."""
    reserved: bool = False
    """If nothing is there, the task must not be able to put anything there."""
    stand_in: str | None = None
    """The text of a file that may hold a reserved place. With none, an empty folder does."""

    @property
    def closed(self) -> bool:
        return self.access in (Access.HIDDEN, Access.OWN)


@dataclass(frozen=True, kw_only=True)
class AgentPaths:
    """What the agent's own program adds to a view."""

    settings: tuple[str, ...] = ()
    """Names in a project's folders whose content the program obeys. No task may change them."""
    logins: tuple[Path, ...] = ()
    hidden: tuple[Path, ...] = ()
    denied: tuple[Path, ...] = ()
    """What the user's settings for the program keep from being read."""
    read_only: tuple[Path, ...] = ()
    """What those settings keep from being written."""
    readable: tuple[Path, ...] = ()
    writable: tuple[Path, ...] = ()


class View:
    def __init__(self, bounds: Bounds, agent: AgentPaths) -> None:
        self.bounds = bounds
        self.siblings = siblings(bounds)
        self._rules: dict[Path, Rule] = {}
        self._add([Path("/")], Access.READ)
        self._close_the_machine(agent)
        self._open_tools(agent)
        self._open_the_work(agent)
        self._guard_settings(agent)
        self._guard_git()
        self._hide_secrets(agent)

    @property
    def rules(self) -> list[Rule]:
        """Outer folders first."""
        return sorted(self._rules.values(), key=lambda rule: rule.path.parts)

    def rule_for(self, path: Path) -> Rule:
        """The innermost rule. A closed folder is closed in any letter case."""
        exact = self.rule_at(path)
        deeper = (r for r in self._rules.values() if r.closed and len(str(r.path)) > len(str(exact.path)))
        return next((rule for rule in deeper if within(path, rule.path)), exact)

    def rule_at(self, path: Path) -> Rule:
        return next(self._rules[each] for each in chain([path], path.parents) if each in self._rules)

    def leads_to_opening(self, folder: Path) -> bool:
        """Whether something below it is open."""
        return any(is_below(rule.path, folder) and not rule.closed for rule in self._rules.values())

    def own_folder(self, rule: Rule) -> Path:
        """Where the task's writes really go, for a rule with the access OWN or LAYER."""
        if rule.access is Access.LAYER:
            return layer_folder(self.bounds, rule.path) / "upper"
        return self.bounds.scratch / ("tmp" if rule.path in temporary_folders() else "home")

    def _add(self, paths: Iterable[Path], access: Access, reason: str = CLOSED) -> None:
        self._rules |= {path: Rule(path, access, reason) for path in paths}

    def _open(self, paths: Iterable[Path], access: Access = Access.READ) -> None:
        """Opens what exists and is closed. A link is opened both where it is and where it leads."""
        for path in sorted(filter(os.path.exists, paths), key=lambda path: path.parts):
            for place in dict.fromkeys((real(path), self._spelled(path))):
                rule = self.rule_at(place)
                is_read_only = access is Access.LAYER and rule.access is Access.READ and place == real(path)
                if (rule.closed and rule.path != place) or is_read_only:
                    self._add([place], access)

    def _spelled(self, path: Path) -> Path:
        home = self.bounds.home
        return real(home) / path.relative_to(home) if path.is_relative_to(home) else path

    def _close_the_machine(self, agent: AgentPaths) -> None:
        bounds = self.bounds
        with os.scandir("/") as top:
            others = [Path(e.path) for e in top if e.is_dir(follow_symlinks=False) and e.name not in _SYSTEM]
        self._add([*others, *map(real, _CLOSED_TOO)], Access.HIDDEN)
        for folder in temporary_folders() if bounds.own_sandbox else ():
            self._add([folder], Access.OWN)
            # Work that is itself kept in a temporary folder keeps its surroundings.
            work = [
                path for path in (real(bounds.home), bounds.project, bounds.root) if folder in path.parents
            ]
            if work and (around := Path(os.path.commonpath(work))) != folder:
                self._add([around], Access.READ)
        self._add(_homes(bounds), Access.OWN)
        self._add(map(real, agent.hidden), Access.HIDDEN)

    def _open_tools(self, agent: AgentPaths) -> None:
        bounds = self.bounds
        work = [path for path in (bounds.root, bounds.project) if path not in _homes(bounds)]
        layered = [*toolchains.caches(bounds), *self.siblings.values()]
        self._open((p for p in layered if not any(map(real(p).is_relative_to, work))), Access.LAYER)
        self._open([*map(Path, _OPEN_AFTER_ALL), *toolchains.programs(bounds), *agent.readable])
        if bounds.online:
            cleaned = cleaned_settings(bounds)
            self._open(file for file in registries.settings_files(bounds) if file not in cleaned)
            self._open(toolchains.usable(bounds, registries.named_files(bounds)))
        self._open(linked := toolchains.usable(bounds, linked_packages(bounds)))
        self._add([*filter(os.path.exists, bounds.listed_paths), *service_sockets(bounds)], Access.READ)
        for other in map(real, (*self.siblings.values(), *linked)):
            self._add((file for file in other.glob(".env*") if file.is_file()), Access.HIDDEN, FOREIGN)

    def _open_the_work(self, agent: AgentPaths) -> None:
        bounds = self.bounds
        self._add(bounds.private, Access.HIDDEN, OURS)
        if bounds.project not in _homes(bounds):
            self._add([bounds.project], Access.READ)
        if repository := find_repository(bounds):
            self._open([repository.top, repository.shared])
        self._add([*bounds.readable, bounds.scratch / "bin"], Access.READ)
        self._add([bounds.scratch / "tmp", bounds.scratch / "caches", *agent.writable], Access.WRITE)
        self._add([bounds.root], Access.WRITE if bounds.shell_writes else Access.READ)

    def _guard_settings(self, agent: AgentPaths) -> None:
        """These are obeyed outside the sandbox: by the agent's program, by git or by Sparetime."""
        if not self.bounds.shell_writes:
            return
        for folder in self.bounds.folders:
            # Formatters take a folder with `.git` for a project's top, so a subfolder gets none.
            git = (".git",) if folder == self.bounds.root else ()
            for name in (*agent.settings, ".agent", ".agent/sparetime.toml", *git):
                path = real(folder / name)
                if self.rule_at(path).access is Access.WRITE:
                    self._rules[path] = Rule(path, Access.READ, reserved=True)
        guarded = map(real, (*agent.read_only, *filter_scripts(self.bounds)))
        self._add([path for path in guarded if self.rule_at(path).access is Access.WRITE], Access.READ)

    def _guard_git(self) -> None:
        bounds = self.bounds
        if not (repository := find_repository(bounds)):
            return
        branch = bounds.branch or repository.branch
        if not bounds.may("git_read") and not bounds.may("git_stage_commit"):
            folders = [bounds.project / ".git", repository.shared]
            self._add([*folders, *(p for p in self._rules if ".git" in p.parts)], Access.HIDDEN, HISTORY)
        elif branch and bounds.shell_commits:
            self._add([repository.shared], Access.WRITE)
            if not bounds.branch:
                self._add(pin_other_refs(repository, branch), Access.READ)
                # This file would lead the user's git to another config. "." leads nowhere else.
                pointer = repository.own / "commondir"
                self._rules[pointer] = Rule(pointer, Access.READ, reserved=True, stand_in=".\n")

    def _hide_secrets(self, agent: AgentPaths) -> None:
        bounds = self.bounds
        if bounds.may("run_deploy_scripts"):
            self._open(places.keys(bounds))
        self._add(map(real, agent.denied), Access.HIDDEN, DENIED)
        self._rules |= {rule.path: rule for rule in secrets(bounds, agent.logins)}


def secrets(bounds: Bounds, logins: Iterable[Path]) -> Iterator[Rule]:
    """The rules that hide the user's keys and logins."""
    for key in () if bounds.may("run_deploy_scripts") else map(real, places.keys(bounds)):
        if key not in bounds.listed_paths:
            yield Rule(key, Access.HIDDEN, KEYS)
    yield from (
        Rule(real(path), Access.HIDDEN, LOGINS) for path in (*logins, places.database_password(bounds))
    )


def layer_folder(bounds: Bounds, path: Path) -> Path:
    """Where the task's layer over `path` is kept. It does not depend on where the workspace is."""
    name = path.relative_to(bounds.root) if path.is_relative_to(bounds.root) else real(path)
    return bounds.scratch / "layers" / sha256(bytes(name)).hexdigest()[:16]


def temporary_folders() -> list[Path]:
    return [real(folder) for folder in _TEMPORARY if os.path.isdir(folder)]


def _homes(bounds: Bounds) -> list[Path]:
    return [home for home in map(real, _named_homes(bounds)) if os.path.isdir(home) and home != Path("/")]


def _named_homes(bounds: Bounds) -> Iterator[str | Path]:
    """Java and OpenSSH go by the account's home folder, whatever `HOME` says."""
    yield bounds.home
    with suppress(KeyError):
        yield pwd.getpwuid(os.getuid()).pw_dir
