"""The result of landing a task on its base as it is now. The diff, the check and the merge all use it."""

from collections.abc import Sequence
from typing import NamedTuple

from sparetime.workspace.branch.start import with_adopted
from sparetime.workspace.git.diffs import ABSENT, Step, steps_between
from sparetime.workspace.git.history import History
from sparetime.workspace.git.merging import Merge, apply_work, merge
from sparetime.workspace.git.private_repo import PrivateRepo
from sparetime.workspace.protocol import Work


class Result(NamedTuple):
    history: History
    before: str
    """The base, with any untracked files of the user's that the task started from."""
    tree: str
    """`before` with the task's own changes."""
    conflicts: Sequence[str]

    @property
    def is_fast_forward(self) -> bool:
        history = self.history
        tip = history.commits.get(history.work.tip)
        return bool(tip and tip.tree == self.tree and history.can_join_base and history.continues_base)


def result_of(private: PrivateRepo, work: Work, base: str | None) -> Result:
    """`base` is a commit, or None for a branch that has none yet."""
    history = History(private.git, work, base)
    if history.is_on_base:
        assert base
        return Result(history, base, private.tree(base), ())
    unchanged = Merge(history.commits[work.tip].tree)
    if base is None or (history.adoptions and history.can_join_base and history.is_ahead_of_base):
        before, merged = work.start, unchanged
    elif history.has_start_on_base:
        before, merged = base, unchanged if history.is_ahead_of_base else merge(private, base, work.tip)
    else:
        before = with_adopted(private, base, history.adoptions)
        merged = apply_work(private, work, before)
    return Result(history, before, merged.tree, merged.conflicts)


def adopted_files(private: PrivateRepo, result: Result) -> dict[str, Step]:
    """The user's untracked files that landing commits or deletes, before and after."""
    history, git = result.history, private.git
    found: dict[str, Step] = {}
    for adoption in history.adoptions:
        found |= steps_between(git, adoption.id)
    if not found:
        return {}
    base = history.base or private.empty_commit()
    tracked = set(git.records("ls-tree", "-r", "-z", "--name-only", base))
    landing, own = steps_between(git, base, result.tree), steps_between(git, *history.work)
    return {
        path: Step(as_found, landing[path].new if path in landing else absent)
        for path, (absent, as_found) in found.items()
        if path not in tracked and (path in landing or (path in own and own[path].new.startswith(ABSENT)))
    }
