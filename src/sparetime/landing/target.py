"""The branch that a task's work lands on."""

from typing import NamedTuple

from sparetime.errors import Conflict
from sparetime.workspace.git.repository import Repository


class Target(NamedTuple):
    branch: str
    """A local branch, which may not exist yet."""
    tip: str | None
    """Where it is now."""
    base: str | None
    """What the work goes on top of: the tip, or a remote base that is ahead of it."""


def find_target(source: Repository, base: str) -> Target:
    if source.is_mirror:
        raise Conflict("This machine has only a mirror of the project. Open a pull request instead.")
    git = source.git
    local, remote = git.resolve(f"refs/heads/{base}", f"refs/remotes/{base}")
    if local:
        return Target(base, local, local)
    if remote and not base.endswith("/HEAD"):
        branch = base.partition("/")[2]
        [tip] = git.resolve(f"refs/heads/{branch}")
        return Target(branch, tip, remote if tip is None or git.contains(remote, tip) else tip)
    commit = source.base_tip(base)
    if commit is None or git.resolve(base) == [None]:  # it has no commit yet, or only the remote has it
        return Target(base, None, commit)
    current, [head] = source.current_branch(), git.resolve("HEAD")
    if current and head and git.contains(head, commit):
        return Target(current, head, head)
    raise Conflict(
        f"The task started from {base}, which is not a branch. "
        "Check out a branch that contains it, then merge again."
    )


def base_now(source: Repository, base: str) -> str | None:
    """The commit that work would land on. Where it cannot land, the one that `base` names."""
    try:
        return find_target(source, base).base
    except Conflict:
        return source.base_tip(base)
