"""Running a task's check on a merged result, in a throw-away clone, before the base moves."""

import os
import shlex
import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from typing import TYPE_CHECKING, NamedTuple

from sparetime.checks.output import cannot_run_confined, cause_of, plain
from sparetime.checks.script import strict
from sparetime.claude.reserved import RESERVED
from sparetime.context.project import ProjectSettings
from sparetime.errors import Conflict
from sparetime.landing.batch import Candidate
from sparetime.landing.result import Result
from sparetime.model.task import Task
from sparetime.queue.workspaces import Workspaces
from sparetime.sandbox.dependencies import put_away
from sparetime.times import span
from sparetime.workspace.branch.clone import borrow_objects, ignore_pattern
from sparetime.workspace.branch.hooks import has_pre_commit, install_pre_commit
from sparetime.workspace.branch.workspace import Branch
from sparetime.workspace.branch.worktree import Worktree
from sparetime.workspace.folders import delete
from sparetime.workspace.git.command import Failed
from sparetime.workspace.git.private_repo import PrivateRepo
from sparetime.workspace.protocol import Work
from sparetime.workspace.state import RepoState

if TYPE_CHECKING:
    from sparetime.claude.confinement.shell import Ran
    from sparetime.landing.shell import ConfinedShells, TaskShell

Shells = Callable[[], "ConfinedShells"]
"""They are asked for only when a check runs, as they are slow to import."""
ForNext = Callable[[], None] | None


class Failure(NamedTuple):
    what: str
    """Such as "the check `make test` fails: 2 tests failed"."""
    output: str


class OpenClone(NamedTuple):
    """The clone in one task's sandbox. While that is open, only confined commands may touch its files."""

    task: Task
    shell: "TaskShell"
    provided: list[str]
    """The untracked paths that it began with, such as packages."""

    def suits(self, other: Task) -> bool:
        alike = ("dir", "check_command", "level", "add_caps", "remove_caps", "dry_run")
        return all(getattr(self.task, name) == getattr(other, name) for name in alike)

    def switch_to(self, commit: str) -> str:
        """The lines with which a script makes the files those of `commit`, or else fails."""
        spared = shlex.join(f"--exclude={ignore_pattern(path)}" for path in self.provided)
        return f"git clean -ffdxq {spared} :/ && git reset -q --hard {commit} || exit\n"


class Trial:
    """One clone serves all the tasks of a repository, so each check writes only the files that differ.

    It is moved to the place of the task's workspace, where the task's packages are installed. Opening a
    sandbox takes longer than a quick check, so one in which a check has passed stays open for the next task.
    """

    def __init__(self, private: PrivateRepo, workspaces: Workspaces, shells: Shells) -> None:
        assert private.source
        self._private = private
        self._source = private.source
        self._workspaces = workspaces
        self._shells = shells
        self._clone = private.dir.with_name("clone")
        self._state = RepoState("", "")
        self._stack = ExitStack()
        self._passed_in: OpenClone | None = None

    def has_check(self, task: Task, settings: ProjectSettings) -> bool:
        return bool(task.check_command or self._has_hook(settings))

    def check(
        self, task: Task, candidate: Candidate, settings: ProjectSettings, for_next: ForNext
    ) -> Failure | None:
        """`for_next` prepares the next task, if there is one. It may be called while a command runs."""
        failure, commits = None, candidate.commits
        if task.check_command and not self._passes_in_open_clone(task, commits.tip, settings, for_next):
            failure = self._run_check(task, candidate, settings, has_next=bool(for_next))
        return failure or (self._run_hook(task, commits, settings) if self._has_hook(settings) else None)

    def close(self) -> None:
        self._passed_in = None
        self._stack.close()

    def _passes_in_open_clone(
        self, task: Task, commit: str, settings: ProjectSettings, for_next: ForNext
    ) -> bool:
        """A failure counts only in the task's own sandbox, which has what the task installed."""
        if not (last := self._passed_in) or not last.suits(task):
            return False
        with ThreadPoolExecutor(1) as pool:
            if for_next:
                pool.submit(for_next)
            return not _check_in(last.shell, task, settings, first=last.switch_to(commit))

    def _run_check(
        self, task: Task, candidate: Candidate, settings: ProjectSettings, has_next: bool
    ) -> Failure | None:
        files = self._lay_out(task, candidate.commits.tip)
        with _backdating(files, candidate.result) if has_next else nullcontext():
            shell = self._open_shell(task)
        provided = files.git.records("ls-files", "-z", "--others", "--directory")
        failure = _check_in(shell, task, settings)
        if not failure and shell.is_confined and not self._state.links:  # a switch leaves submodules behind
            self._passed_in = OpenClone(task, shell, provided)
        return failure

    def _run_hook(self, task: Task, commits: Work, settings: ProjectSettings) -> Failure | None:
        """With all that would land staged, as for a commit."""
        files = self._lay_out(task, commits.tip)
        files.install_git(commits.start, subdir=self._workspaces.in_checkout(task).subdir, online=False)
        command = install_pre_commit(self._source, files.root)
        ran = self._open_shell(task).run(command, settings.check_minutes * 60)
        if cannot_run_confined(command, plain(ran.output), ran.exit_code):  # the task's own run has said so
            return None
        return _failure("the pre-commit hook", ran, settings.check_minutes)

    def _lay_out(self, task: Task, commit: str) -> Worktree:
        self.close()
        branch = self._workspaces.in_checkout(task)
        if branch.root.exists():
            self._workspaces.close(task)
        self._stack.enter_context(self._clone_at(branch))
        files = Worktree(self._private, branch.root, branch.name, self._state, RESERVED)
        try:
            files.git.run("clean", "-ffdxq")
        except Failed:  # as when the last check left a read-only folder
            delete(files.root)
        files.check_out(commit, subdir=branch.subdir, online=False)
        borrow_objects(files.root, self._private)  # the results that it may be switched to
        if not branch.cwd.is_dir():
            raise Conflict(f"Once merged, task {task.id} has no folder {branch.subdir}. Give --no-check.")
        return files

    def _open_shell(self, task: Task) -> "TaskShell":
        return self._stack.enter_context(self._shells().open(task, readable=self._private.dir / "objects"))

    def _has_hook(self, settings: ProjectSettings) -> bool:
        return settings.pre_commit and has_pre_commit(self._source)

    @contextmanager
    def _clone_at(self, branch: Branch) -> Iterator[None]:
        root = branch.root
        self._clone.mkdir(exist_ok=True)
        root.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(self._clone, root)
        try:
            yield
        finally:
            put_away(root, branch.home / "scratch")
            shutil.move(root, self._clone)
            with suppress(OSError):
                root.parent.rmdir()


@contextmanager
def _backdating(files: Worktree, result: Result) -> Iterator[None]:
    """Git tells time in seconds, so at each switch it would read every file that is as new as its index.

    This makes those older, and git reads them once, during the block. No command may run in it.
    What differs from the base or from the task's own files stays new, so that no recent build passes for it.
    """
    built_from = (result.before, result.history.work.tip)
    changed = {name for commit in built_from for name in files.private.steps(commit, result.tree)}
    index = files.private.dir / "index"
    second = int(index.stat().st_mtime)
    unchanged = (name for name in files.git.records("ls-files", "-z") if name not in changed)
    for path in (f"{files.root}/{name}" for name in unchanged):
        with suppress(FileNotFoundError):  # as in a sparse checkout
            if os.lstat(path).st_mtime >= second:
                os.utime(path, (second - 1, second - 1), follow_symlinks=False)
    with ThreadPoolExecutor(1) as pool:
        reading = pool.submit(files.git.run, "update-index", "-q", "--refresh", ok=(0, 1))
        yield
        reading.result()
    shutil.copy2(index, files.root / ".git/index")


def _check_in(shell: "TaskShell", task: Task, settings: ProjectSettings, first: str = "") -> Failure | None:
    """`first` goes before the first command, which spares a shell of its own."""
    if setup := settings.setup:
        ran, first = shell.run(setup, task.max_minutes * 60, script=first + setup), ""
        if failure := _failure(f"the setup command `{setup}`", ran, task.max_minutes):
            return failure
    check = str(task.check_command)
    ran = shell.run(check, settings.check_minutes * 60, script=first + strict(check))
    return _failure(f"the check `{' '.join(check.split())[:200]}`", ran, settings.check_minutes)


def _failure(name: str, ran: "Ran", minutes: float) -> Failure | None:
    if not ran.exit_code:
        return None
    output = plain(ran.output)
    if ran.timed_out:
        return Failure(f"{name} was stopped after {span(minutes * 60)}", output)
    cause = cause_of(output, ran.exit_code).rstrip(".") or f"exit code {ran.exit_code}"
    return Failure(f"{name} fails: {cause}", output)
