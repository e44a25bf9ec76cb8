"""Notices that a repository with tasks in review has changed. It starts no git, so `ls` can call it."""

from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path

from sparetime.machine import Machine
from sparetime.model.task import checkout_of
from sparetime.store.store import Store
from sparetime.store.tables.reviews import Watched
from sparetime.workspace.git.layout import git_folders, refs_stamp

MOST_WATCHED = 100


class Watch:
    """`survey` is given the tasks of each repository that has changed."""

    def __init__(self, store: Store, machine: Machine, survey: Callable[[Path, list[int]], None]) -> None:
        self._store = store
        self._host = machine.host
        self._survey = survey

    def catch_up(self) -> None:
        """Afterwards the store knows which tasks conflict, and which were merged by hand."""
        watched = self._store.reviews.watched(self._host, MOST_WATCHED)
        for (repo, main_repo), group in groupby(sorted(watched, key=_place), _place):
            tasks, folder = list(group), Path(checkout_of(repo, main_repo))
            memo, stamp = f"surveyed:{self._host}:{repo}", _stamp(folder, tasks)
            if stamp and stamp != self._store.memos.get(memo, ""):
                self._survey(folder, [task.id for task in tasks])
                self._store.memos.set(memo, stamp)


def _place(task: Watched) -> tuple[str, str]:
    return task.repo, task.main_repo or ""


def _stamp(repo: Path, tasks: Sequence[Watched]) -> str | None:
    shared = git_folders(repo)[1]
    if not (shared / "HEAD").is_file():
        return None
    refs = [f"refs/heads/{task.branch}" for task in tasks]
    for base in sorted({task.base for task in tasks}):
        refs += [f"refs/{kind}/{base}" for kind in ("heads", "remotes", "remotes/origin", "remotes/upstream")]
    return refs_stamp(shared, ["HEAD", *refs]) + "".join(f" {t.id}:{t.base}:{t.tip}:{t.state}" for t in tasks)
