"""Notices that a repository with tasks in review has changed. It starts no git, so `ls` can call it."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from sparetime.machine import Machine
from sparetime.model.task import checkout_of
from sparetime.store.store import Store
from sparetime.store.tables.reviews import Watched
from sparetime.workspace.git.layout import git_folders, refs_stamp

MOST_WATCHED = 1000
FEW = 12
"""A command waits for the survey of so many tasks, which takes about a second at most."""


class Stale(NamedTuple):
    """A repository that has changed since its last survey."""

    folder: Path
    ids: list[int]
    memo: str
    stamp: int


class Watch:
    """`survey` is given the tasks of each repository that has changed."""

    def __init__(self, store: Store, machine: Machine, survey: Callable[[Path, list[int]], None]) -> None:
        self._store = store
        self._host = machine.host
        self._survey = survey

    def catch_up(self) -> None:
        """Afterwards the store knows which tasks conflict, and which were merged by hand."""
        for repository in self._stale():
            self._look_at(repository)

    def catch_up_if_quick(self, start_survey: Callable[[], None] = lambda: None) -> bool:
        """Leaves many tasks to a runner. With none up, it calls `start_survey` once and returns False."""
        is_served = any(runner.host == self._host for runner in self._store.runners.serving())
        if is_served and len(self._store.reviews.watched(self._host, FEW + 1)) > FEW:
            return True
        stale = list(self._stale())
        if sum(len(repository.ids) for repository in stale) <= FEW:
            for repository in stale:
                self._look_at(repository)
            return True
        memo, stamps = f"survey_started:{self._host}", [repository.stamp for repository in stale]
        if self._store.memos.get(memo) != stamps:
            self._store.memos.set(memo, stamps)
            start_survey()
        return False

    def _look_at(self, repository: Stale) -> None:
        self._survey(repository.folder, repository.ids)
        self._store.memos.set(repository.memo, repository.stamp)

    def _stale(self) -> Iterator[Stale]:
        watched = self._store.reviews.watched(self._host, MOST_WATCHED)
        for (repo, main_repo), group in groupby(sorted(watched, key=_place), _place):
            tasks, folder = list(group), Path(checkout_of(repo, main_repo))
            memo, stamp = f"surveyed:{self._host}:{repo}", _stamp(folder, tasks)
            if stamp is not None and stamp != self._store.memos.get(memo):
                yield Stale(folder, [task.id for task in tasks], memo, stamp)


def _place(task: Watched) -> tuple[str, str]:
    return task.repo, task.main_repo or ""


def _stamp(repo: Path, tasks: Sequence[Watched]) -> int | None:
    shared = git_folders(repo)[1]
    if not (shared / "HEAD").is_file():
        return None
    refs = ["HEAD", *(f"refs/heads/{task.branch}" for task in tasks)]
    for base in sorted({task.base for task in tasks}):
        refs += [f"refs/{kind}/{base}" for kind in ("heads", "remotes", "remotes/origin", "remotes/upstream")]
    return zlib.crc32(ascii((refs_stamp(shared, refs), list(map(tuple, tasks)))).encode())
