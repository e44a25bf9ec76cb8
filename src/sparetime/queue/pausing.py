"""Pausing and resuming the whole queue."""

from sparetime.machine import Machine
from sparetime.model.actor import OPERATOR, Actor, operator_only
from sparetime.model.hold import HoldKind
from sparetime.store.tables.holds import Holds

WORTH_ANOTHER_TRY = (HoldKind.OPERATOR, HoldKind.BACKOFF, HoldKind.LOGIN, HoldKind.BILLING)
AT_A_LIMIT = (HoldKind.LIMIT, HoldKind.OVERAGE)


class Pausing:
    def __init__(self, holds: Holds, machine: Machine) -> None:
        self._holds = holds
        self._machine = machine

    def pause(self, actor: Actor = OPERATOR) -> None:
        """Running agents stop after their current tool call."""
        operator_only(actor, "pause the queue")
        detail = "You paused it; `sparetime resume` lets it go on."
        self._holds.place(HoldKind.OPERATOR, self._machine.site, detail, actor=actor)

    def resume(self, actor: Actor = OPERATOR, force: bool = False) -> None:
        """With `force`, the holds at a limit of the plan are lifted too."""
        operator_only(actor, "resume the queue")
        for kind in (*WORTH_ANOTHER_TRY, *(AT_A_LIMIT if force else ())):
            self._holds.lift(kind, self._machine.site, actor)
