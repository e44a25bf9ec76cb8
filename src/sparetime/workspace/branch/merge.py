"""Merging a task's work into a branch of the user's, and into the checkout that shows that branch."""

from contextlib import ExitStack
from pathlib import Path

from sparetime.errors import Conflict
from sparetime.workspace.folders import folders_above, locked
from sparetime.workspace.git.checkout import ABSENT, Step, Update, parse_steps, steps_between
from sparetime.workspace.git.command import listed, nul_joined
from sparetime.workspace.git.private_repo import Clash, PrivateRepo
from sparetime.workspace.git.repository import Repository
from sparetime.workspace.protocol import Merged

UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-apply", "index.lock")
REMEDY = "Commit, stash or move them, then merge again."


def land(source: Repository, store: PrivateRepo, base: str, tip: str, message: str) -> Merged:
    with locked(source.common), ExitStack() as undo:
        target = _target(source, base)
        if source.is_rebasing(target):
            raise Conflict(f"{target} is being rebased. Finish or abort that, then merge again.")
        [old] = source.git.resolve(f"refs/heads/{target}")
        try:
            new = store.combine(old, tip, message) if old else tip
        except Clash as clash:
            raise Conflict(
                f"The task's work conflicts with {target} in {clash.files}. "
                f"Merge {target} into the task's branch and resolve that, then merge again."
            ) from None
        if new == old:
            return Merged(new, target)
        before = old or store.git.text("mktree")
        steps = steps_between(store, before, new)
        on_disk = _with_adopted(store, steps, old, new)
        checkouts = [
            _Checkout(store, folder, steps, on_disk if folder == source.path.resolve() else steps)
            for folder in source.checkouts(target)
        ]
        for checkout in checkouts:
            checkout.check(before)
        store.hand_over(new)
        for checkout in checkouts:
            checkout.apply(undo)
        source.move(target, new, old, "merge")
        undo.pop_all()
        return Merged(new, target)


def _target(source: Repository, base: str) -> str:
    """The local branch that work begun from `base` lands on."""
    if source.is_mirror:
        raise Conflict("This machine has only a mirror of the project. Open a pull request instead.")
    local, remote = source.git.resolve(f"refs/heads/{base}", f"refs/remotes/{base}")
    if local:
        return base
    if remote and not base.endswith("/HEAD"):
        return base.partition("/")[2]
    commit, current = source.base_tip(base), source.current_branch()
    if commit is None:
        return base
    if current and source.git.resolve("HEAD")[0] and source.git.contains("HEAD", commit):
        return current
    raise Conflict(
        f"The task started from {base}, which is not a branch. "
        "Check out a branch that contains it, then merge again."
    )


def _with_adopted(store: PrivateRepo, steps: dict[str, Step], old: str | None, new: str) -> dict[str, Step]:
    """Files that a task adopted are new to the branch, but already lie in the checkout."""
    adopted: dict[str, Step] = {}
    for commit in reversed(store.adoptions(new, old)):
        adopted |= steps_between(store, commit)
    if not adopted:
        return steps
    tracked = set(store.git.records("ls-tree", "-r", "-z", "--name-only", old)) if old else set()
    return steps | {
        path: Step(found, steps[path].new if path in steps else absent)
        for path, (absent, found) in adopted.items()
        if path not in tracked and (path in steps or _was_deleted(store, path, old, new))
    }


def _was_deleted(store: PrivateRepo, path: str, old: str | None, new: str) -> bool:
    """Whether the task deleted it, as opposed to the user leaving it out of their first commit."""
    span = f"{old}..{new}" if old else new
    options = ("-1", "--format=%H", "--full-history", "--no-merges", "--diff-filter=D")
    return bool(store.git.text("log", *options, span, "--", f":(literal){path}"))


class _Checkout:
    def __init__(
        self, store: PrivateRepo, folder: Path, steps: dict[str, Step], on_disk: dict[str, Step]
    ) -> None:
        self.repository = Repository(folder)
        # Writing the index may run a filter, whose script the merge has just changed.
        self.git = self.repository.filters.switched_off(self.repository.git)
        self.steps = steps
        self.left_out = self._left_out() & steps.keys()
        self.update = Update(store, folder, {path: on_disk[path] for path in on_disk.keys() - self.left_out})
        self.staged: dict[str, str] = {}

    def _left_out(self) -> set[str]:
        """The files that a sparse checkout has only in its index."""
        if "core.sparsecheckout" not in self.repository.config:
            return set()
        return {line[2:] for line in self.git.records("ls-files", "-z", "-t") if line.startswith("S ")}

    def check(self, before: str) -> None:
        folder = self.repository.path
        if marker := next((name for name in UNFINISHED if (self.repository.dir / name).exists()), None):
            raise Conflict(f"Git is busy in {folder} ({marker} exists). Finish that, then merge again.")
        records = self.git.records("diff-index", "--cached", "-z", "--ignore-submodules=none", before)
        self.staged = {path: step.new for path, step in parse_steps(records)}
        old, new = self.update.old, self.update.new
        folders = {folder for path in new for folder in folders_above(path)}
        touched = [
            path
            for path, entry in self.staged.items()
            if (path in new and entry not in (old[path], new[path]))
            or (path not in new and (path in folders or not new.keys().isdisjoint(folders_above(path))))
        ]
        if touched:
            raise Conflict(f"Merging would overwrite your staged changes to {listed(touched)}. {REMEDY}")
        self.update.check(REMEDY)

    def apply(self, undo: ExitStack) -> None:
        new = {path: step.new for path, step in self.steps.items() if path not in self.staged}
        new |= self.update.new
        old = {path: step.old for path, step in self.steps.items()} | self.staged
        self._set_entries(new)
        undo.callback(self._set_entries, {path: old.get(path, new[path]) for path in new})
        self.update.apply()
        undo.callback(self.update.undo)
        self.git.run("update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh", ok=(0, 1))

    def _set_entries(self, entries: dict[str, str]) -> None:
        self.git.set_entries(entries)
        if hidden := [
            path for path in self.left_out & entries.keys() if not entries[path].startswith(ABSENT)
        ]:
            self.git.run("update-index", "--skip-worktree", "-z", "--stdin", input=nul_joined(hidden))
