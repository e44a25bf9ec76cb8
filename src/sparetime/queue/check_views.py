"""How a task's check stands, as JSON."""

import os
from typing import Any, NamedTuple

from sparetime.model.check import CheckRecord, CheckStatus, CommandKind, ReviewWarning, WarningKind
from sparetime.model.states import AT_REST, State
from sparetime.model.task import Task


class Standing(NamedTuple):
    """The fields of a task that say whether its last check still counts."""

    state: str
    check_command: str | None
    tip: str | None
    files_changed: int


def checks_of_row(task: Standing, record: CheckRecord, went_without: int) -> dict[str, Any]:
    return {
        "status": _status(task, record),
        "warnings": len(_warnings(task, record)),
        "went_without": went_without,
    }


def checks_of_task(task: Task, record: CheckRecord, is_shared: bool) -> dict[str, Any]:
    """In a queue that hosts share, the kept files may be on another machine."""
    standing = Standing(task.state, task.check_command, task.workspace.tip, task.workspace.files_changed)
    status, running = _status(standing, record), record.running if task.state == State.RUNNING else None
    kept = record.kept_files if record.kept_in and (is_shared or os.path.isdir(record.kept_in)) else ()
    was_dropped = status == CheckStatus.UNCHECKED and record.passed is None and not task.check_command
    return {
        "status": status,
        "cause": record.cause if status == CheckStatus.FAILED or was_dropped else None,
        "proposed": bool(task.check_proposed),
        "base_failure": record.base_cause if record.tried == task.check_command else None,
        "running": running and running._asdict(),
        "warnings": [warning._asdict() for warning in _warnings(standing, record)],
        "kept_files": list(kept),
        "kept_in": record.kept_in if kept else None,
    }


def _status(task: Standing, record: CheckRecord) -> CheckStatus:
    if task.state == State.RUNNING and record.running and record.running.kind != CommandKind.SETUP:
        return CheckStatus.RUNNING
    if task.state not in AT_REST:
        return CheckStatus.PENDING if task.check_command else CheckStatus.UNCHECKED
    if record.passed is None or (record.command, record.tip) != (task.check_command, task.tip):
        return CheckStatus.UNCHECKED
    if not record.passed:
        return CheckStatus.FAILED
    return CheckStatus.PASSED if task.check_command else CheckStatus.UNCHECKED


def _warnings(task: Standing, record: CheckRecord) -> list[ReviewWarning]:
    rewritten = (
        ReviewWarning(WarningKind.REWRITTEN, path, None, f"The check rewrote {path}, and that was saved too.")
        for path in record.rewritten
    )
    return [*record.warnings, *rewritten] if task.files_changed else []
