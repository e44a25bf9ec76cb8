"""The user's repository: what is read from it, and the few things written to it."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from sparetime.errors import NotFound
from sparetime.workspace.folders import read
from sparetime.workspace.git.command import Git
from sparetime.workspace.git.filters import Filters
from sparetime.workspace.git.snapshot import submodule_links


class Repository:
    """A checkout, a linked worktree or a bare mirror."""

    def __init__(self, path: Path) -> None:
        self.path = path
        marker = path / ".git"
        self.bare = not marker.exists()
        if marker.is_file():
            marker = path / _line(marker).removeprefix("gitdir: ")
        self.dir = (path if self.bare else marker).resolve()
        if not (self.dir / "HEAD").is_file():
            raise NotFound(f"{path} is no longer a git repository. Restore it, or use `edit --dir`.")
        self.common = (self.dir / _line(self.dir / "commondir")).resolve()
        self.git = Git(self.dir, None if self.bare else path)

    @cached_property
    def config(self) -> dict[str, str]:
        records = (record.partition("\n") for record in self.git.records("config", "--list", "-z"))
        return {key: value if valued else "true" for key, valued, value in records}

    @cached_property
    def filters(self) -> Filters:
        return Filters(self.path, self.config)

    @property
    def lfs(self) -> Path:
        """Where Git LFS keeps the content of its files."""
        return self.common / (self.config.get("lfs.storage") or "lfs")

    @property
    def is_mirror(self) -> bool:
        return "sparetime.mirror" in self.config

    @property
    def is_partial(self) -> bool:
        return any(key.endswith((".promisor", ".partialclone")) for key in self.config)

    @property
    def remotes(self) -> list[str]:
        return [match[1] for key in self.config if (match := re.fullmatch(r"remote\.(.+)\.url", key))]

    @property
    def remote(self) -> str | None:
        """The remote that new branches go to."""
        preferred = (self.config.get("remote.pushdefault"), "origin", *self.remotes)
        return next((name for name in preferred if name in self.remotes), None)

    @property
    def remote_url(self) -> str | None:
        """Its address, usable from any folder and without a password or token."""
        if self.remote is None:
            return None
        url = self.config[f"remote.{self.remote}.url"]
        if ":" not in url.partition("/")[0]:
            return os.path.normpath(self.path / os.path.expanduser(url))
        return re.sub(r"^(https?://)[^/]*@", r"\1", url)

    def submodules(self) -> Iterator["Repository"]:
        """The populated ones, at any depth."""
        if (self.path / ".gitmodules").is_file():
            for path in submodule_links(self.git):
                if (self.path / path / ".git").exists():
                    module = Repository(self.path / path)
                    yield module
                    yield from module.submodules()

    def refs(self, *prefixes: str) -> dict[str, str]:
        lines = self.git.text("for-each-ref", "--format=%(refname) %(objectname)", *prefixes)
        return dict(line.split(" ") for line in lines.split("\n") if line)

    def landmarks(self) -> dict[str, str]:
        """The refs that builds and checks rely on, as in `git describe` and `git diff origin/main`."""
        return self.refs("refs/tags/", "refs/remotes/origin/")

    def current_branch(self) -> str | None:
        return self.git.text("symbolic-ref", "-q", "HEAD", ok=(0, 1)).removeprefix("refs/heads/") or None

    def base_tip(self, base: str) -> str | None:
        """The commit that `base` names now, or None for a branch that awaits its first commit."""
        names = [f"refs/heads/{base}", base, f"refs/remotes/origin/{base}"]
        tip = next(filter(None, self.git.resolve(*names)), None)
        if tip is None and (self.bare or self.current_branch() != base):
            raise NotFound(f"The base {base} is gone from {self.path}. Restore it, or use `edit --base`.")
        return tip

    def checkouts(self, branch: str) -> list[Path]:
        """The worktrees that have `branch` checked out."""
        found, folder = [], self.path
        for record in self.git.records("worktree", "list", "--porcelain", "-z"):
            if record.startswith("worktree "):
                folder = Path(record.removeprefix("worktree "))
                if folder == self.dir:  # git names the git folder when that lies apart from its files
                    folder = self.path
            elif record == f"branch refs/heads/{branch}" and (folder / ".git").exists():
                found.append(folder)
        return found

    def is_rebasing(self, branch: str) -> bool:
        return any(
            _line(folder / kind / "head-name") == f"refs/heads/{branch}"
            for folder in (self.common, *self.common.glob("worktrees/*"))
            for kind in ("rebase-merge", "rebase-apply")
        )

    def in_use(self, branch: str) -> bool:
        return bool(self.checkouts(branch)) or self.is_rebasing(branch)

    def move(self, branch: str, new: str, old: str | None, reason: str) -> None:
        """Fails if someone else moved the branch first."""
        self.git.run("update-ref", "-m", f"sparetime: {reason}", f"refs/heads/{branch}", new, old or "")

    def delete(self, branch: str, old: str) -> None:
        self.git.run("update-ref", "-d", f"refs/heads/{branch}", old)


def _line(path: Path) -> str:
    return os.fsdecode(read(path)).rstrip("\r\n")
