"""What is known of a task's check, and what its reviewer should hear first."""

from enum import StrEnum
from typing import NamedTuple


class CheckStatus(StrEnum):
    PENDING = "pending"  # the check has yet to run
    RUNNING = "running"
    PASSED = "passed"  # on the very work that is saved
    FAILED = "failed"
    UNCHECKED = "unchecked"  # there is no check, or the work has changed since it ran


class CommandKind(StrEnum):
    """The commands that Sparetime itself runs in a workspace."""

    SETUP = "setup"  # before the agent starts
    BASE = "base"  # the check, on the files as they were before the task
    CHECK = "check"
    HOOK = "hook"  # the repository's pre-commit hook


class WarningKind(StrEnum):
    """In the order in which they are shown."""

    CREDENTIAL = "credential"  # the diff adds what looks like one
    TEST_DELETED = "test_deleted"
    TEST_SKIPPED = "test_skipped"
    CHECK_CHANGED = "check_changed"  # it changes a file that says what the check runs
    FILTER_CHANGED = "filter_changed"  # it changes a script of one of the user's git filters
    REWRITTEN = "rewritten"  # the check itself changed a tracked file


class ReviewWarning(NamedTuple):
    kind: WarningKind
    path: str
    line: int | None  # in the new file
    text: str


class Running(NamedTuple):
    kind: CommandKind
    command: str
    since: float
    output: str = ""  # its last lines


class CheckRecord(NamedTuple):
    tried: str | None = None  # the command that was tried on the base, before the agent started
    base: str | None = None  # the commit that it was tried on
    base_passed: int | None = None  # None while that is not known
    base_cause: str | None = None
    passed: int | None = None  # None until the check has run on the task's work
    command: str | None = None  # the check that `passed` is about
    tip: str | None = None  # and the commit; None for work in place
    cause: str | None = None  # why it failed, or why a proposed check was dropped
    kept_in: str | None = None  # the folder that has `kept_files`
    running: Running | None = None
    warnings: tuple[ReviewWarning, ...] = ()  # about the saved diff
    rewritten: tuple[str, ...] = ()  # the tracked files that the check changed
    kept_files: tuple[str, ...] = ()  # ignored files that the agent wrote
