"""What one task may touch."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from sparetime.home import user_home
from sparetime.sandbox.probe import sandbox_problem


@dataclass(frozen=True, kw_only=True)
class Bounds:
    capabilities: frozenset[str]
    root: Path
    """The workspace: a private clone on `branch`, or with no branch the user's folder itself."""
    cwd: Path
    branch: str | None
    project: Path
    """The user's repository or folder."""
    scratch: Path
    """A folder of this task's own, outside `root`, for package caches. Made on demand."""
    private: tuple[Path, ...] = ()
    """Sparetime's own folders. `root`, `scratch` and `readable` stay reachable inside them."""
    readable: tuple[Path, ...] = ()
    allowed_domains: tuple[str, ...] = ()
    server_ports: tuple[int, ...] = ()
    """Ports that no level reaches: Sparetime's API and its database."""
    agents_wrote: tuple[tuple[float, float], ...] = ()
    """When earlier agents worked in place above `cwd`, where the sandbox could not guard its settings."""
    env: Mapping[str, str] = field(repr=False)
    sandboxed: bool | None = None
    """Settled once: a session that started without a sandbox does not gain one that is installed later."""

    def __post_init__(self) -> None:
        for name in ("root", "cwd", "project", "scratch"):
            object.__setattr__(self, name, getattr(self, name).resolve())
        for name in ("private", "readable"):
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
        return self.shell_writes and self.may("git_stage_commit")

    @property
    def home(self) -> Path:
        return user_home(self.env)

    @cached_property
    def folders(self) -> list[Path]:
        """From `cwd` up to `root`: where a session finds project settings."""
        return folders_up_to(self.cwd, self.root)


def folders_up_to(folder: Path, top: Path) -> list[Path]:
    return [folder, *folder.parents[: len(folder.relative_to(top).parts)]]
