"""A task's status in the words of task-queue-mcp, which is all that agents and task files are told."""

from typing import NamedTuple

from sparetime.model.states import Approval, State, StopReason


class Meaning(NamedTuple):
    state: State
    approval: Approval = Approval.GIVEN
    stop_reason: StopReason | None = None


MEANINGS = {
    "pending-approval": Meaning(State.PROPOSED, Approval.AWAITED),
    "approved": Meaning(State.PENDING),
    "in-progress": Meaning(State.RUNNING),
    "completed": Meaning(State.DONE),
    "failed": Meaning(State.FAILED),
    "cancelled": Meaning(State.CANCELLED),
    "submitted": Meaning(State.PROPOSED, Approval.SUBMITTED),
    "routing-failed": Meaning(State.PROPOSED, Approval.ROUTING_FAILED),
    "parked": Meaning(State.UNFINISHED, stop_reason=StopReason.MANUAL),
}
KNOWN = tuple(MEANINGS)
FINAL = ("completed", "failed", "cancelled")
_BY_MEANING = {meaning: status for status, meaning in MEANINGS.items()}

UNSET = {"source": "operator", "agent": "auto", "type": "build"}
"""What a task that the operator added shows in place of each name that it lacks."""


def agent_status(
    state: State,
    approval: Approval = Approval.AWAITED,
    stop_reason: StopReason | None = None,
    paused: bool = False,
) -> str:
    """A task that is paused or waits for an answer is in progress, so that no other agent claims it."""
    if state == State.UNFINISHED:
        return "parked" if stop_reason == StopReason.MANUAL else "in-progress"
    if state == State.PENDING and paused:
        return "in-progress"
    return _BY_MEANING[Meaning(state, approval) if state == State.PROPOSED else Meaning(state)]
