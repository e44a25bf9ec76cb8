"""Where a task's work stands on its way to the base, as JSON."""

from typing import Any

from sparetime.model.review import LandingStep, Outlook, ReviewRecord
from sparetime.model.states import AT_REST, Landing
from sparetime.model.task import Landed, Task

IN_REVIEW = "review"


def landing_of_row(
    state: str, landing: str, awaits_review: bool, locked_for: str | None, review: ReviewRecord
) -> dict[str, Any]:
    outlook = review.outlook if awaits_review or landing == Landing.PULL_REQUEST else Outlook()
    return {
        "state": IN_REVIEW if awaits_review else landing,
        "step": _step(state, locked_for, review.step),
        "problem": review.problem and {"kind": review.problem.kind, "text": review.problem.text},
        **outlook_json(outlook),
    }


def landing_of_task(task: Task, review: ReviewRecord, landed: Landed | None) -> dict[str, Any]:
    work = task.workspace
    return landing_of_row(task.state, work.landing, bool(task.awaits_review), task.locked_for, review) | {
        "problem": review.problem and review.problem._asdict(),
        "into": landed and landed.target,
        "commit": landed and landed.landed_commit,
        "url": work.pull_request,
    }


def outlook_json(outlook: Outlook) -> dict[str, list[str]]:
    return {name: list(map(str, values)) for name, values in outlook._asdict().items()}


def _step(state: str, locked_for: str | None, stored: LandingStep | None) -> LandingStep | None:
    """A command that was killed leaves its step in the store, so the task itself has the last word."""
    if locked_for == "merged":
        return stored if stored == LandingStep.CHECKING else LandingStep.MERGING
    if state not in AT_REST:
        return stored if stored == LandingStep.UPDATING else None
    return stored if stored == LandingStep.QUEUED else None
