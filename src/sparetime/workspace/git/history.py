"""How a task's commits stand to another commit, read with one call of git."""

from functools import cached_property
from typing import NamedTuple

from sparetime.workspace.git.command import Git
from sparetime.workspace.protocol import Work

ADOPTED = "Add the files that were not yet in git"
"""The subject of a commit that holds the user's untracked files as a task found them."""


class Commit(NamedTuple):
    id: str
    tree: str
    parents: list[str]
    subject: str


class History:
    """The commits of `work` that `base` lacks."""

    def __init__(self, git: Git, work: Work, base: str | None) -> None:
        self.work = work
        self.base = base
        options = ("--topo-order", "--reverse", "--no-commit-header", "--format=%H%x00%T%x00%P%x00%s")
        lines = git.text("rev-list", *options, *work, *([f"^{base}"] if base else ())).split("\n")
        rows = (line.split("\0") for line in lines if line)
        self.commits = {id: Commit(id, tree, parents.split(), subject) for id, tree, parents, subject in rows}

    @property
    def is_on_base(self) -> bool:
        return self.work.tip not in self.commits

    @property
    def has_start_on_base(self) -> bool:
        return self.work.start not in self.commits

    @cached_property
    def of_tip(self) -> list[Commit]:
        """All that a git merge of the tip would bring, oldest first."""
        return self._reachable(self.work.tip)

    @cached_property
    def inherited(self) -> list[Commit]:
        """Those that the task started from. Merges are left out, as they hold no change of their own."""
        return [commit for commit in self._reachable(self.work.start) if len(commit.parents) < 2]

    @property
    def own(self) -> list[Commit]:
        """The task's own commits, oldest first, without merges."""
        inherited = {commit.id for commit in self.inherited}
        return [commit for commit in self.of_tip if len(commit.parents) < 2 and commit.id not in inherited]

    @property
    def adoptions(self) -> list[Commit]:
        return [commit for commit in self.inherited if commit.subject == ADOPTED]

    @property
    def can_join_base(self) -> bool:
        """False if landing the commits as they are would bring in others that the base lacks."""
        return len(self.inherited) == len(self.adoptions)

    @property
    def is_ahead_of_base(self) -> bool:
        """Whether the base could be fast-forwarded to the tip."""
        return self.base is None or any(self.base in commit.parents for commit in self.of_tip)

    @property
    def continues_base(self) -> bool:
        """Whether a fast-forward would keep the base's commits on its line of first parents."""
        id: str | None = self.work.tip
        while id in self.commits:
            id = next(iter(self.commits[id].parents), None)
        return id == self.base

    def _reachable(self, tip: str) -> list[Commit]:
        wanted = {tip}
        for commit in reversed(self.commits.values()):
            if commit.id in wanted:
                wanted.update(commit.parents)
        return [commit for commit in self.commits.values() if commit.id in wanted]
