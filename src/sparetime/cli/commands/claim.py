"""Commands for a task that a person or an outside agent does, with no runner."""

from sparetime.cli.command import ID, JSON, argument, command
from sparetime.cli.opening import open_queue
from sparetime.cli.output import report
from sparetime.cli.worker_errors import in_folder_words
from sparetime.model.states import StopReason
from sparetime.model.transitions import Transition

REASONS = ("timeout", "checkpoint", "dry_run_complete", "uncertain")
DETAIL = argument("--detail", "what happened", default="")


@command(ID, JSON)
def begin(id: str, as_json: bool) -> None:
    """Claim a pending task for yourself or an outside agent. No runner touches it."""
    queue = open_queue()
    with in_folder_words():
        task = queue.claims.begin(id)
    report(queue.views.task(task), f"Started {task.id}", as_json)


@command(ID, JSON)
def done(id: str, as_json: bool) -> None:
    """Mark a claimed task as done."""
    _conclude(id, Transition.FINISH, "Completed {id}", as_json)


@command(ID, DETAIL, JSON)
def fail(id: str, detail: str, as_json: bool) -> None:
    """Mark a claimed task as failed."""
    _conclude(id, Transition.FAIL, "Failed {id}: {detail}", as_json, detail=detail or "Failed")


@command(
    ID, argument("--reason", "why it stopped", required=True, choices=REASONS, type=str.lower), DETAIL, JSON
)
def stall(id: str, reason: str, detail: str, as_json: bool) -> None:
    """Mark a claimed task as unfinished. A checkpoint's detail is a question for `answer`."""
    _conclude(
        id,
        Transition.STALL,
        "Stalled {id}: [{reason}] {detail}",
        as_json,
        reason=reason,
        detail=detail or reason,
    )


def _conclude(
    id: str,
    transition: Transition,
    text: str,
    as_json: bool,
    reason: str | None = None,
    detail: str | None = None,
) -> None:
    queue = open_queue()
    with in_folder_words():
        task = queue.claims.conclude(id, transition, stop_reason=reason and StopReason(reason), detail=detail)
    report(queue.views.task(task), text.format(id=task.id, reason=reason, detail=detail), as_json)
