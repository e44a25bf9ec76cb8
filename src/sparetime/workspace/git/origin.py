"""Where a task comes from. This is on the hot path of `sparetime add`, so it avoids even `subprocess`."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from sparetime.errors import Invalid, Unavailable
from sparetime.workspace.git.environment import git_environment
from sparetime.workspace.git.layout import git_folders

STATUS = (
    "status",
    "--porcelain=v2",
    "--branch",
    "--no-ahead-behind",
    "--no-renames",
    "--ignore-submodules=dirty",
)
LARGE_INDEX = 2_000_000
"""Bytes, or some 20,000 files. Beyond it, looking for untracked files would double the time."""


class Origin(NamedTuple):
    root: Path
    base: str
    dirty: bool
    commit: str | None = None
    """Where the base is now, if it has a commit."""


def repository_root(dir: Path) -> Path | None:
    """The nearest folder at or above `dir` that holds a repository."""
    dir = dir.resolve()
    for folder in (dir, *dir.parents):
        if os.path.isfile(folder / ".git" / "HEAD") or os.path.isfile(folder / ".git"):
            return folder
    return None


def find_origin(dir: Path, base: str | None = None) -> Origin | None:
    """The repository of `dir` and what a task there starts from, or None for a plain folder."""
    dir = dir.resolve()
    root = repository_root(dir)
    if root is None:
        return None
    if dir != root and _ask(root, "check-ignore", f"./{dir.relative_to(root)}"):
        return None
    index = root / ".git" / "index"
    untracked = "no" if index.is_file() and index.stat().st_size > LARGE_INDEX else "normal"
    lines = _ask(root, *STATUS, f"--untracked-files={untracked}").split("\n")
    headers = dict(line[2:].split(" ", 1) for line in lines if line.startswith("# "))
    if not headers:
        raise Unavailable(f"git cannot read the repository at {root}. Run `git status` there to see why.")
    head = headers["branch.oid" if headers["branch.head"] == "(detached)" else "branch.head"]
    # Sparetime itself writes to `.agent/`, and a task's context is read from the checkout.
    dirty = any(line and not re.search(r"^#|[ /]\.agent/", line) for line in lines)
    if base in (None, "HEAD", head):
        return Origin(root, head, dirty, headers["branch.oid"] if headers["branch.oid"].isalnum() else None)
    name, commit = _lasting_name(root, str(base))
    return Origin(root, name, dirty, commit)


def main_repository(root: Path) -> Path | None:
    """The repository of which `root` is a linked worktree."""
    own, shared = git_folders(root)
    return None if own == shared else shared.parent if shared.name == ".git" else shared


def has_commit(root: Path, commit: str) -> bool:
    return _ask(root, "cat-file", "-t", commit) == "commit"


def _lasting_name(root: Path, base: str) -> tuple[str, str]:
    """A name and its commit. A branch or tag keeps its name, and HEAD~2 or the like becomes the commit."""
    verify = ("rev-parse", "--verify", "--quiet")
    commit = _ask(root, *verify, "--end-of-options", base + "^{commit}")
    if not commit.isalnum():
        raise Invalid(
            f"{root} has no branch, tag or commit named {base!r}. Check the name, or fetch it first."
        )
    ref = _ask(root, *verify, "--symbolic-full-name", "--end-of-options", base)
    if ref.startswith(("refs/heads/", "refs/remotes/", "refs/tags/")):
        return ref.split("/", 2)[2], commit
    return base if _ask(root, *verify, f"refs/heads/{base}") else commit, commit  # a tag may share the name


def _ask(root: Path, *args: str) -> str:
    """What git prints, or nothing if it fails."""
    command = ["git", "-C", str(root), *args]
    reader, writer = os.pipe()
    actions = [(os.POSIX_SPAWN_DUP2, writer, 1), (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]
    with open(reader, "rb") as output:
        try:
            pid = os.posix_spawnp("git", command, git_environment(), file_actions=actions)
        except FileNotFoundError:
            raise Unavailable("git is not on PATH. Install it, or add the task with --in-place.") from None
        finally:
            os.close(writer)
        text = os.fsdecode(output.read())
    return text.rstrip("\n") if os.waitpid(pid, 0)[1] == 0 else ""
