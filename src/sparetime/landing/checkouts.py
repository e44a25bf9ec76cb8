"""The user's checkouts of a branch that is about to move: whether they can follow it, and their indexes."""

import os
import shutil
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from sparetime.errors import Conflict
from sparetime.landing.files import FileUpdate
from sparetime.workspace.folders import folders_above, read
from sparetime.workspace.git.command import Git, listed, nul_joined
from sparetime.workspace.git.diffs import ABSENT, Step, parse_steps
from sparetime.workspace.git.private_repo import PrivateRepo
from sparetime.workspace.git.repository import Repository

UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-apply", "index.lock")
BUSY_SECONDS = 3
REMEDY = "Commit, stash or move them, then try again."
OUR_LOCK = b"Sparetime is merging. If it was killed, `sparetime ls` puts this checkout right.\n"


class CheckoutPlan(NamedTuple):
    """What has to change in one checkout."""

    folder: str
    files: Mapping[str, Step]
    entries: Mapping[str, str]
    """The new index entries."""
    left_out: list[str]
    """The files that a sparse checkout has only in its index."""


def plan_checkout(
    private: PrivateRepo, folder: Path, old: str, steps: Mapping[str, Step], adopted: Mapping[str, Step]
) -> CheckoutPlan:
    """Raises Conflict if the steps would overwrite the user's changes. `adopted` files exist already."""
    repository = Repository(folder)
    _wait_until_gone(repository.dir / "index.lock")
    if marker := next((name for name in UNFINISHED if (repository.dir / name).exists()), None):
        raise _busy(folder, marker)
    git = _git(repository)
    left_out = _left_out(repository) & steps.keys()
    on_disk = {path: step for path, step in {**steps, **adopted}.items() if path not in left_out}
    update = FileUpdate(private, folder, on_disk)
    records = git.records("diff-index", "--cached", "-z", "--ignore-submodules=none", old)
    staged = {path: step.new for path, step in parse_steps(records)}
    if touched := _staged_in_the_way(staged, update):
        raise Conflict(f"That would overwrite your staged changes to {listed(touched)}. {REMEDY}")
    entries = {path: step.new for path, step in steps.items() if path not in staged} | update.new
    hidden = [path for path in left_out & entries.keys() if not entries[path].startswith(ABSENT)]
    return CheckoutPlan(str(folder), update.check(REMEDY), entries, hidden)


class Index:
    """A checkout's index, under git's own lock. The lock's content marks it as ours after a crash."""

    def __init__(self, folder: Path) -> None:
        self._repository = Repository(folder)
        self._file = self._repository.dir / "index"
        self._lock = self._repository.dir / "index.lock"

    def lock(self) -> None:
        _wait_until_gone(self._lock)
        try:
            with self._lock.open("xb") as lock:
                lock.write(OUR_LOCK)
        except FileExistsError:
            raise _busy(self._repository.path, self._lock.name) from None

    def is_ours(self) -> bool:
        return read(self._lock) == OUR_LOCK

    def unlock(self) -> None:
        if self.is_ours():
            self._lock.unlink()

    def write(self, plan: CheckoutPlan) -> None:
        """Replaces the index in one step."""
        draft = self._file.with_name("index.sparetime")
        for leftover in (draft, Path(f"{draft}.lock")):
            leftover.unlink(missing_ok=True)
        if self._file.exists():
            shutil.copy2(self._file, draft)
        git = _git(self._repository).on(self._repository.path, draft)
        git.set_entries(plan.entries)
        if plan.left_out:
            git.run("update-index", "--skip-worktree", "-z", "--stdin", input=nul_joined(plan.left_out))
        git.run("update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh", ok=(0, 1))
        if draft.exists():
            os.replace(draft, self._file)


def _wait_until_gone(lock: Path) -> None:
    """An editor's `git status` holds the index for a moment, and so does another merge."""
    deadline = time.monotonic() + BUSY_SECONDS
    while lock.exists() and time.monotonic() < deadline:
        time.sleep(0.02)


def _git(repository: Repository) -> Git:
    """Writing the index may run a filter, whose script the merge has just changed."""
    return repository.filters.switched_off(repository.git)


def _left_out(repository: Repository) -> set[str]:
    if not repository.is_sparse:
        return set()
    return {line[2:] for line in _git(repository).records("ls-files", "-z", "-t") if line.startswith("S ")}


def _staged_in_the_way(staged: Mapping[str, str], update: FileUpdate) -> list[str]:
    old, new = update.old, update.new
    folders = {folder for path in new for folder in folders_above(path)}
    return [
        path
        for path, entry in staged.items()
        if (path in new and entry not in (old[path], new[path]))
        or (path not in new and (path in folders or not new.keys().isdisjoint(folders_above(path))))
    ]


def _busy(folder: Path, marker: str) -> Conflict:
    return Conflict(f"Git is busy in {folder} ({marker} exists). Finish that, then try again.")
