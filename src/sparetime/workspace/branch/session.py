"""A branch workspace while its lock is held: reading its work, and saving it."""

from contextlib import suppress
from copy import deepcopy
from functools import cached_property
from pathlib import Path

from sparetime.errors import NotFound
from sparetime.workspace.branch.task_branch import TaskBranch
from sparetime.workspace.branch.worktree import Worktree
from sparetime.workspace.folders import is_plain_folder, open_up_work
from sparetime.workspace.git.merging import MergeConflict, combine, merge
from sparetime.workspace.ignored import IgnoredFiles
from sparetime.workspace.protocol import Work
from sparetime.workspace.state import State, load_state, save_state

UNSAVED = "Save unfinished work"


class Session:
    """In a dry run the work stays in the private repository, and the user's has no trace of it."""

    def __init__(
        self, branch: TaskBranch, base: str, home: Path, root: Path, subdir: str, dry_run: bool
    ) -> None:
        self.branch = branch
        self.source = branch.source
        self.private = branch.private
        self.base = base
        self.home = home
        self.root = root
        self.subdir = subdir
        self.dry_run = dry_run
        self.state = load_state(home)

    @property
    def present(self) -> State | None:
        """The state, if the agent's files are there."""
        return self.state if self.state and self.state.present and is_plain_folder(self.root) else None

    @cached_property
    def base_tip(self) -> str | None:
        """None if the base is gone, or has no commit yet."""
        with suppress(NotFound):
            return self.source.base_tip(self.base)
        return None

    def files(self, state: State) -> Worktree:
        return Worktree(self.private, self.root, state.branch or self.branch.name, state.repo, state.reserved)

    def ignored(self, state: State) -> IgnoredFiles:
        git = self.private.on(self.root)
        return IgnoredFiles(git, self.root, self.home, state.reserved, state.repo.included)

    def saved_work(self, *, whole: bool = False) -> Work | None:
        """With `whole`, commits of the user's that conflict with the task's raise, and are not left out."""
        state = self.state
        if self.dry_run:
            work = state and Work(state.repo.start, state.update.tip if state.update else state.repo.saved)
            return work if work and self.private.differ(*work) else None
        work = self.branch.work(self.base, whole=whole)
        return Work(present.repo.start, work.tip) if work and (present := self.present) else work

    def current_work(self) -> Work | None:
        """The work that `save` would give. Nothing is written that refers to it."""
        self.finish_checkout()
        saved, state = self.saved_work(), deepcopy(self.present)
        if state is None:
            return saved
        tip = self.files(state).record(UNSAVED)
        if state.update:
            return Work(state.update.base, tip)
        with suppress(MergeConflict):
            tip = combine(self.private, tip, saved.tip if saved else None, UNSAVED)
        return Work(self._start_with_merged_base(state, tip), tip)

    def save(self, message: str, *, as_one_commit: bool = False) -> Work | None:
        if not (state := self.present):
            return self.saved_work()
        open_up_work(self.root)
        self.finish_checkout()
        files = self.files(state)
        tip = files.record(message, as_one_commit=as_one_commit)
        if not state.update:
            state.repo.start = self._start_with_merged_base(state, tip)
        save_state(self.home, state)
        work = Work(state.repo.start, tip)
        if self.dry_run or state.update or (not self.private.differ(*work) and not self.branch.latest()):
            return self.saved_work()
        self.publish_submodules(state)
        return Work(work.start, self.branch.publish(work))

    def publish_submodules(self, state: State) -> None:
        for module in self.files(state).walk():
            if module.state.saved != module.state.start:
                work = Work(module.state.start, module.state.saved)
                TaskBranch(module.private, self.branch.name, state.owner).publish(work)

    def check_out(self, state: State, commit: str) -> None:
        """Makes the files match `commit`, and gives them a new `.git`."""
        state.branch, state.source = self.branch.name, str(self.source.common)
        if state.present:
            state.checking_out = commit
            save_state(self.home, state)
        self.files(state).check_out(commit, subdir=self.subdir, online=not self.dry_run)
        state.present, state.checking_out, self.state = True, "", state
        save_state(self.home, state)

    def finish_checkout(self) -> None:
        """If one was cut short. It comes before anything that reads the files."""
        if (state := self.present) and state.checking_out:
            self.check_out(state, state.checking_out)

    def replace_work(self, old: Work, new: Work) -> None:
        """Puts `new` on the branch in place of `old`, whose files it need not have."""
        self.branch.publish(new, replacing=old.tip)
        if state := self.state:
            state.repo.start, state.repo.saved, state.update = *new, None
            self.check_out(state, new.tip) if self.present else save_state(self.home, state)

    def _start_with_merged_base(self, state: State, tip: str) -> str:
        """What the agent merged from the base is not its own work, even if the base drops it later."""
        git, start = self.private.git, state.repo.start
        if state.base_tip in ("", start) or not git.resolve(state.base_tip)[0]:
            return start
        merged = git.text("merge-base", state.base_tip, tip, ok=(0, 1))
        if not merged or git.contains(start, merged):
            return start
        if git.contains(merged, start):
            return merged
        return self.private.commit(merge(self.private, start, merged).tree, [start, merged], "Merge the base")
