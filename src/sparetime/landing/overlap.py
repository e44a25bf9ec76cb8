"""Which files the tasks in review share with their base and with each other. Only those can conflict."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import combinations
from posixpath import dirname
from typing import NamedTuple

from sparetime.landing.detection import places_to_look
from sparetime.model.task import Task
from sparetime.workspace.folders import folders_above
from sparetime.workspace.git.diffs import ABSENT, steps_between
from sparetime.workspace.git.merging import merge
from sparetime.workspace.git.private_repo import PrivateRepo

MOST_PAIRS = 300
"""How many pairs of tasks are merged on trial. Those that are closest in line come first."""


class Footprint(NamedTuple):
    """The paths that a change touches."""

    files: frozenset[str]
    folders: frozenset[str]
    """All those above its files, since a file may take a folder's place."""

    @classmethod
    def of(cls, paths: Collection[str]) -> "Footprint":
        return cls(frozenset(paths), frozenset(folder for path in paths for folder in folders_above(path)))

    def meets(self, other: "Footprint") -> bool:
        return bool(self.files & other.files or self.files & other.folders or self.folders & other.files)


class Contender(NamedTuple):
    """A task that merges cleanly with its base."""

    task: Task
    commit: str
    footprint: Footprint
    waits_for: Sequence[int] = ()


class Bases:
    """Tells for many tasks, with few calls of git, that nothing has happened which bears on them."""

    def __init__(self, private: PrivateRepo) -> None:
        assert private.source
        self._git, self._source = private.git, private.source
        self._branches = private.source.refs("refs/heads/")
        self._tips = cache(lambda base: places_to_look(self._source, base))
        self._merged = cache(self._branches_in)
        self._changes = cache(self._changes_between)

    def leave_alone(self, task: Task, footprint: Footprint) -> bool:
        """Whether the task's branch is as it was saved, and its base has only gained commits elsewhere."""
        work, ref = task.workspace, f"refs/heads/{task.workspace.branch}"
        if self._branches.get(ref) != work.tip or f"{ref}-next" in self._branches:
            return False
        if f"refs/heads/{work.base}" not in self._branches or not footprint.files:
            return False
        for tip in self._tips(work.base):
            if ref in self._merged(tip) or not (changes := self._changes(work.start_commit, tip)):
                return False
            touched, emptied = changes
            if touched.meets(footprint) or emptied & footprint.folders:
                return False
        return True

    def _branches_in(self, tip: str) -> Collection[str]:
        return self._source.refs(f"--merged={tip}", "refs/heads/")

    def _changes_between(self, start: str, tip: str) -> tuple[Footprint, set[str]] | None:
        """What has changed, and the folders that lost files and may be renamed. None after a rewrite."""
        if not self._git.contains(tip, start):
            return None
        steps = steps_between(self._git, start, tip)
        return Footprint.of(steps), {dirname(path) for path in steps if steps[path].new.startswith(ABSENT)}


def rivals(private: PrivateRepo, contenders: Sequence[Contender]) -> Iterator[tuple[int, int]]:
    """The pairs of tasks that each merge cleanly, but not both."""
    pairs = [pair for pair in combinations(contenders, 2) if _may_conflict(*pair)]
    pairs.sort(key=lambda pair: abs(pair[0].task.id - pair[1].task.id))
    for one, other in pairs[:MOST_PAIRS]:
        if merge(private, one.commit, other.commit).conflicts:
            yield one.task.id, other.task.id


def _may_conflict(one: Contender, other: Contender) -> bool:
    is_related = one.task.id in other.waits_for or other.task.id in one.waits_for
    same_base = one.task.workspace.base == other.task.workspace.base
    return same_base and not is_related and one.footprint.meets(other.footprint)
