"""What a person is told about a task's check, from the task as JSON."""

from collections.abc import Mapping
from typing import Any

from sparetime.model.check import CheckStatus, CommandKind, WarningKind
from sparetime.times import span

MOST_KEPT_SHOWN = 10
DOUBTS = {
    WarningKind.CREDENTIAL: "may add a credential",
    WarningKind.TEST_DELETED: "deletes tests",
    WarningKind.TEST_SKIPPED: "skips tests",
    WarningKind.CHECK_CHANGED: "changes its check",
    WarningKind.FILTER_CHANGED: "changes a git filter",
    WarningKind.REWRITTEN: "its check rewrote files",
}


def check_in_words(task: Mapping[str, Any], now: float) -> str | None:
    checks, command = task["checks"], task["check"]
    name = command and command + " (proposed from the project's files)" * checks["proposed"]
    match checks["status"]:
        case CheckStatus.RUNNING:
            running = checks["running"]
            name = "the pre-commit hook" if running["kind"] == CommandKind.HOOK else name
            return f"{name}: running for {span(now - running['since'])}"
        case CheckStatus.PASSED:
            return f"{name}: passed"
        case CheckStatus.FAILED:
            return ": ".join(filter(None, (name, f"failed. {checks['cause']}")))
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


def doubts(task: Mapping[str, Any]) -> str:
    """The same in a few words, for a list of tasks."""
    checks = task["checks"]
    said = [DOUBTS[kind] for kind in dict.fromkeys(warning["kind"] for warning in checks["warnings"])]
    said += ["not checked"] * bool(checks["status"] == CheckStatus.UNCHECKED and task["files_changed"])
    said += ["wrote ignored files"] * bool(checks["kept_files"])
    said += [f"went without {len(missed)} of its calls"] if (missed := task["went_without"]) else []
    return "; ".join(said)
