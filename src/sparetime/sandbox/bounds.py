"""What one task may touch."""

import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from sparetime.home import user_home
from sparetime.sandbox.probe import sandbox_problem


@dataclass(frozen=True, kw_only=True, eq=False)
class Bounds:
    capabilities: frozenset[str]
    root: Path
    """The workspace: a private clone on `branch`, or with no branch the user's folder itself."""
    cwd: Path
    branch: str | None
    project: Path
    """The user's repository or folder."""
    scratch: Path
    """A folder of this task's own, outside `root`: its home, its /tmp, and what it has installed."""
    private: tuple[Path, ...] = ()
    """Sparetime's own folders. `root` and `readable` stay reachable inside them."""
    readable: tuple[Path, ...] = ()
    """What Sparetime hands the task to read, such as its attachments and the project's git objects."""
    listed_paths: tuple[Path, ...] = ()
    """What the user has opened for reading in their home folder."""
    listed_variables: tuple[str, ...] = ()
    """Patterns for the secret variables that the user lets a task have."""
    login_variables: tuple[str, ...] = ()
    """Patterns for those that hold the agent's own login, which no list opens."""
    allowed_domains: tuple[str, ...] = ()
    local_ports: tuple[int, ...] = ()
    """Services on this machine that the user has listed for the project."""
    server_ports: tuple[int, ...] = ()
    """Ports that no level reaches: Sparetime's API and its database."""
    agents_wrote: tuple[tuple[float, float], ...] = ()
    """When earlier agents worked in place above `cwd`, where the sandbox could not guard its settings."""
    max_memory_gb: float | None = None
    """None is half of the machine's memory."""
    max_processes: int = 2000
    env: Mapping[str, str] = field(repr=False)
    sandboxed: bool | None = None
    """Settled once: a session that started without a sandbox does not gain one that is installed later."""
    linux: bool = sys.platform == "linux"
    """On Linux the sandbox is Sparetime's own. Elsewhere the agent's program brings one."""

    def __post_init__(self) -> None:
        for name in ("root", "cwd", "project", "scratch"):
            object.__setattr__(self, name, getattr(self, name).resolve())
        for name in ("private", "readable", "listed_paths"):
            object.__setattr__(self, name, tuple(path.resolve() for path in getattr(self, name)))
        if self.sandboxed is None:
            object.__setattr__(self, "sandboxed", sandbox_problem(self.env) is None)

    def may(self, *capabilities: str) -> bool:
        return self.capabilities.issuperset(capabilities)

    @property
    def in_place(self) -> bool:
        return not self.branch and self.root.is_relative_to(self.project)

    @property
    def shell_writes(self) -> bool:
        return self.may("run_shell", "write_files")

    @property
    def shell_commits(self) -> bool:
        """A private clone's history is the task's to change. The user's own takes a capability."""
        freely = bool(self.branch) and self.may("git_read")
        return self.shell_writes and (freely or self.may("git_stage_commit"))

    @property
    def online(self) -> bool:
        return self.may("net_packages") or self.may("net_full")

    @property
    def own_sandbox(self) -> bool:
        """Whether the run has Sparetime's sandbox, which can confine any program and not just a shell."""
        return self.linux and bool(self.sandboxed)

    @cached_property
    def home(self) -> Path:
        return user_home(self.env)

    @cached_property
    def folders(self) -> list[Path]:
        """From `cwd` up to `root`: where a session finds project settings."""
        return folders_up_to(self.cwd, self.root)

    @cached_property
    def trusted_path(self) -> str:
        """The user's PATH without the folders that the task can write, for what runs unconfined."""
        folders = filter(os.path.isabs, self.env.get("PATH", os.defpath).split(os.pathsep))
        return os.pathsep.join(each for each in folders if not Path(each).resolve().is_relative_to(self.root))

    def has_file(self, name: str) -> bool:
        """Whether one of `folders` has it."""
        return any(os.path.exists(folder / name) for folder in self.folders)

    def in_workspace(self, path: Path) -> Path:
        """The workspace's counterpart of a path in the user's checkout. Any other path is unchanged."""
        if self.in_place or path.is_relative_to(self.root) or not path.is_relative_to(self.project):
            return path
        return self.root / path.relative_to(self.project)

    def in_checkout(self, path: Path) -> Path:
        """The user's own version of a path in the workspace."""
        return path if self.in_place else self.project / path.relative_to(self.root)


def folders_up_to(folder: Path, top: Path) -> list[Path]:
    return [folder, *folder.parents[: len(folder.relative_to(top).parts)]]
