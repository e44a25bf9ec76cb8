"""The user's repository: what is read from it, and the few things written to it."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from sparetime.errors import NotFound
from sparetime.workspace.folders import read
from sparetime.workspace.git.command import Git
from sparetime.workspace.git.filters import Filters
from sparetime.workspace.git.layout import CLAIMS, first_line, git_folders
from sparetime.workspace.git.settings import settings_of
from sparetime.workspace.git.snapshot import submodule_links


class RepositoryGone(NotFound):
    """The folder was moved or deleted."""


class RefChange(NamedTuple):
    ref: str
    new: str | None
    """None deletes the ref."""
    old: str | None = None
    """What the ref must be now, or "" if it must not exist. None takes it as it is."""


class Repository:
    """A checkout, a linked worktree or a bare mirror."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.bare = not (path / ".git").exists()
        self.dir, self.common = git_folders(path)
        if not (self.dir / "HEAD").is_file():
            raise RepositoryGone(
                f"{path} is no longer a git repository. The task's work is kept. "
                "If the project has moved, say where with `sparetime edit ID --dir NEW`."
            )
        self.git = Git(self.dir, None if self.bare else path)

    @cached_property
    def config(self) -> Mapping[str, str]:
        return settings_of(self.dir, self.common)

    @cached_property
    def filters(self) -> Filters:
        return Filters(self.path, self.config)

    @property
    def lfs(self) -> Path:
        """Where Git LFS keeps the content of its files."""
        return self.common / (self.config.get("lfs.storage") or "lfs")

    @property
    def hooks(self) -> Path:
        chosen = self.config.get("core.hookspath")
        return self.path / os.path.expanduser(chosen) if chosen else self.common / "hooks"

    @property
    def is_mirror(self) -> bool:
        return "sparetime.mirror" in self.config

    @property
    def is_sparse(self) -> bool:
        return self._is_on("core.sparsecheckout")

    @property
    def signs_commits(self) -> bool:
        return self._is_on("commit.gpgsign")

    def _is_on(self, setting: str) -> bool:
        return self.config.get(setting, "").lower() not in ("", "false", "no", "off", "0")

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

    def refs_for_a_clone(self) -> dict[str, str]:
        """The refs that agents, builds and checks rely on, as in `git merge main` and `git describe`."""
        return self.refs("refs/heads/", "refs/tags/", "refs/remotes/origin/")

    def current_branch(self) -> str | None:
        return self.git.text("symbolic-ref", "-q", "HEAD", ok=(0, 1)).removeprefix("refs/heads/") or None

    def base_tip(self, base: str) -> str | None:
        """The commit that `base` names now, or None for a branch that awaits its first commit."""
        names = [f"refs/heads/{base}", base, f"refs/remotes/origin/{base}"]
        tip = next(filter(None, self.git.resolve(*names)), None)
        if tip is None and (self.bare or self.current_branch() != base):
            raise NotFound(
                f"The base {base} is gone from {self.path}, and no branch has its work. "
                "Restore it, or choose another with `sparetime edit ID --base BRANCH`."
            )
        return tip

    def has_base(self, base: str) -> bool:
        """Whether `base` names something here, and not only on the remote."""
        return any(self.git.resolve(f"refs/heads/{base}", base)) or self.current_branch() == base

    def checkouts(self) -> dict[Path, str]:
        """The branch of each worktree that has one checked out."""
        found, folder = {}, self.path
        for record in self.git.records("worktree", "list", "--porcelain", "-z"):
            if record.startswith("worktree "):
                folder = Path(record.removeprefix("worktree "))
                if folder == self.dir:  # git names the git folder when that lies apart from its files
                    folder = self.path
            elif record.startswith("branch refs/heads/") and (folder / ".git").exists():
                found[folder] = record.removeprefix("branch refs/heads/")
        return found

    def being_rebased(self) -> set[str]:
        return {
            first_line(folder / kind / "head-name").removeprefix("refs/heads/")
            for folder in (self.common, *self.common.glob("worktrees/*"))
            for kind in ("rebase-merge", "rebase-apply")
        }

    def branches_in_use(self) -> set[str]:
        """The branches that must not move, as the user has them checked out or is rebasing them."""
        return {*self.checkouts().values(), *self.being_rebased()}

    def claim_file(self, branch: str) -> Path:
        return self.common / CLAIMS / quote(os.fsencode(branch), safe="")

    def owner_of(self, branch: str) -> str:
        """The uuid of the task that a branch belongs to, if any."""
        return first_line(self.claim_file(branch))

    def renamed_from(self, branch: str) -> list[str]:
        """The branches that once had this name, by their reflogs."""
        logs, entry = self.common / "logs/refs/heads", os.fsencode(f"renamed refs/heads/{branch} to ")
        found = (Path(folder, name) for folder, _, names in os.walk(logs) for name in names)
        return sorted(str(log.relative_to(logs)) for log in found if entry in read(log))

    def change_refs(self, changes: Iterable[RefChange], reason: str, locks: Sequence[int] = ()) -> None:
        """Makes all of the changes, or none if someone else moved one of the refs first."""
        nothing = "0" * (64 if self.config.get("extensions.objectformat") == "sha256" else 40)
        lines = [
            f"update {ref} {new or nothing}" + ("" if old is None else f" {old or nothing}")
            for ref, new, old in changes
        ]
        if lines:
            request = os.fsencode("".join(f"{line}\n" for line in lines))
            replace(self.git, locks=locks).run(
                "update-ref", "-m", f"sparetime: {reason}", "--stdin", input=request
            )
