"""What a person is told about a task's check, from the task as JSON."""

from collections.abc import Mapping
from typing import Any

from sparetime.model.check import CheckStatus
from sparetime.times import span

MOST_KEPT_SHOWN = 10


def check_in_words(task: Mapping[str, Any], now: float) -> str | None:
    checks, command = task["checks"], task["check"]
    name = command and command + " (proposed from the project's files)" * checks["proposed"]
    match checks["status"]:
        case CheckStatus.RUNNING:
            return f"{name or 'the pre-commit hook'}: running for {span(now - checks['running']['since'])}"
        case CheckStatus.PASSED:
            return f"{name}: passed"
        case CheckStatus.FAILED:
            return f"{name or 'the pre-commit hook'}: failed. {checks['cause']}"
        case CheckStatus.UNCHECKED if name:
            return f"{name}: not checked" if task["started_at"] else str(name)
        case CheckStatus.UNCHECKED:
            return ": ".join(filter(None, ("not checked", checks["cause"])))
    return str(name)


def to_read_first(task: Mapping[str, Any]) -> list[str]:
    """What makes the work less than it seems."""
    checks = task["checks"]
    lines = [warning["text"] for warning in checks["warnings"]]
    lines += [f"It went without this: {ask['summary']}" for ask in task["went_without"]]
    if kept := checks["kept_files"]:
        more = f" and {len(kept) - MOST_KEPT_SHOWN} more" * (len(kept) > MOST_KEPT_SHOWN)
        lines.append(
            f"It wrote files that git ignores, which will not land: {', '.join(kept[:MOST_KEPT_SHOWN])}"
            f"{more}. They are kept in {checks['kept_in']}"
        )
    return lines
