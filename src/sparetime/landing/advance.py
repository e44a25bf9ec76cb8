"""Moving a branch together with its checkouts: wholly or not at all, even if the process is killed.

A journal in the user's git folder says what is about to change. The files are written first, and then the
branch moves, which decides the matter. `recover` reads the journal, and finishes or rolls back accordingly.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from sparetime.errors import Conflict
from sparetime.landing.checkouts import CheckoutPlan, Index, plan_checkout
from sparetime.landing.files import FileUpdate
from sparetime.landing.target import Target
from sparetime.workspace.folders import locked, read, write
from sparetime.workspace.git.command import Failed
from sparetime.workspace.git.diffs import Step, steps_between
from sparetime.workspace.git.layout import JOURNAL
from sparetime.workspace.git.private_repo import PrivateRepo
from sparetime.workspace.git.repository import RefChange, Repository


class BaseMoved(Conflict):
    """Someone else committed to the branch while a landing was being prepared."""


class Journal(NamedTuple):
    branch: str
    new: str
    checkouts: list[CheckoutPlan]


def advance(private: PrivateRepo, target: Target, new: str, adopted: Mapping[str, Step], reason: str) -> None:
    """Moves the target to `new`, or raises and leaves all as it was."""
    source = _source(private)
    with locked(source.common) as lock:
        _recover(private)
        journal = Journal(target.branch, new, plan_checkouts(private, target, new, adopted))
        private.hand_over(new)
        write(source.common / JOURNAL, json.dumps(journal).encode(), durably=True)
        try:
            for plan in journal.checkouts:
                Index(Path(plan.folder)).lock()
                FileUpdate(private, Path(plan.folder), plan.files).apply(lock)
            source.change_refs(
                [RefChange(f"refs/heads/{target.branch}", new, target.tip or "")], reason, [lock]
            )
        except Failed:
            _refuse_if_moved(source, target)
            raise
        finally:
            _settle(private, journal)


def plan_checkouts(
    private: PrivateRepo, target: Target, new: str, adopted: Mapping[str, Step]
) -> list[CheckoutPlan]:
    """Changes nothing. Raises Conflict if the target cannot move now."""
    source = _source(private)
    if target.branch in source.being_rebased():
        raise Conflict(f"{target.branch} is being rebased. Finish or abort that, then try again.")
    _refuse_if_moved(source, target)
    folders = [folder for folder, branch in source.checkouts().items() if branch == target.branch]
    old = target.tip or private.git.text("mktree")
    steps = steps_between(private.git, old, new) if folders else {}
    return [
        plan_checkout(private, folder, old, steps, adopted if folder == source.path.resolve() else {})
        for folder in folders
    ]


def recover(private: PrivateRepo) -> None:
    """Puts right whatever a landing that was killed has left half done in this repository."""
    source = _source(private)
    if (source.common / JOURNAL).exists():
        with locked(source.common):
            _recover(private)


def _refuse_if_moved(source: Repository, target: Target) -> None:
    if source.git.resolve(f"refs/heads/{target.branch}") != [target.tip]:
        raise BaseMoved(f"{target.branch} kept moving while the task was being merged. Try again.")


def _recover(private: PrivateRepo) -> None:
    source = _source(private)
    if not (content := read(source.common / JOURNAL)):
        return
    branch, new, checkouts = json.loads(content)
    lock = source.common / f"refs/heads/{branch}.lock"
    if read(lock).strip() == new.encode():
        lock.unlink()
    still_there = source.checkouts()
    plans = [
        CheckoutPlan(folder, {path: Step(*step) for path, step in files.items()}, entries, left_out)
        for folder, files, entries, left_out in checkouts
        if Path(folder) in still_there
    ]
    _settle(private, Journal(branch, new, plans))


def _settle(private: PrivateRepo, journal: Journal) -> None:
    source = _source(private)
    tip, new = source.git.resolve(f"refs/heads/{journal.branch}", journal.new)
    has_moved = tip and new and source.git.contains(tip, new)
    for plan in journal.checkouts:
        index = Index(Path(plan.folder))
        if not has_moved:
            FileUpdate(private, Path(plan.folder), plan.files).roll_back()
        elif index.is_ours():  # else the user has taken the lock away, and the index is theirs
            index.write(plan)
        index.unlock()
    (source.common / JOURNAL).unlink()


def _source(private: PrivateRepo) -> Repository:
    assert private.source
    return private.source
