"""Running a task's check on a merged result, in a throw-away clone, before the base moves."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, Protocol

from sparetime.claude.reserved import RESERVED
from sparetime.context.project import ProjectSettings
from sparetime.model.task import Task
from sparetime.workspace.branch.hooks import has_pre_commit, install_pre_commit
from sparetime.workspace.branch.workspace import Branch
from sparetime.workspace.branch.worktree import Worktree
from sparetime.workspace.git.private_repo import PrivateRepo
from sparetime.workspace.protocol import Work
from sparetime.workspace.state import RepoState


class Clone(NamedTuple):
    """Where a command runs."""

    root: Path
    cwd: Path
    project: Path
    readable: tuple[Path, ...]


class Exited(Protocol):
    @property
    def exit_code(self) -> int: ...
    @property
    def output(self) -> str: ...


RunConfined = Callable[[Task, Clone, str], Exited]
"""Runs a shell command with no more rights than the task's agent has."""


class Failure(NamedTuple):
    what: str
    """Such as "the check `make test` exits with code 2"."""
    output: str


class Trial:
    """One clone serves all the tasks of a repository, so each check writes only the files that differ."""

    def __init__(self, private: PrivateRepo, run: RunConfined) -> None:
        assert private.source
        self._private = private
        self._source = private.source
        self._run = run
        self._root = private.dir.with_name("work") / self._source.path.name
        self._state = RepoState("", "")

    def has_check(self, task: Task, settings: ProjectSettings) -> bool:
        return bool(task.check_command or (settings.pre_commit and has_pre_commit(self._source)))

    def check(self, task: Task, branch: Branch, commits: Work, settings: ProjectSettings) -> Failure | None:
        files = Worktree(self._private, self._root, branch.name, self._state, RESERVED)
        if self._root.exists():
            files.git.run("clean", "-ffdxq")
        files.check_out(commits.tip, subdir=branch.subdir, online=False)
        clone = Clone(self._root, self._root / branch.subdir, branch.repo, tuple(branch.readable()))
        if not clone.cwd.is_dir():
            return Failure(f"the folder {branch.subdir} is gone", "")
        for kind, command in (("setup command", settings.setup), ("check", task.check_command)):
            if command and (ran := self._run(task, clone, command)).exit_code:
                return Failure(f"the {kind} `{command}` fails with exit code {ran.exit_code}", ran.output)
        if settings.pre_commit and has_pre_commit(self._source):
            files.install_git(commits.start, subdir=branch.subdir, online=False)
            if (ran := self._run(task, clone, install_pre_commit(self._source, self._root))).exit_code:
                return Failure(f"the pre-commit hook fails with exit code {ran.exit_code}", ran.output)
        return None
