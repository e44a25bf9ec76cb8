"""Turns what a run learns about the plan into readings and holds."""

from collections.abc import Mapping
from typing import Any

from sparetime.claude.endings import Ending
from sparetime.claude.usage import Usage, family_of, from_event
from sparetime.machine import Machine
from sparetime.model.hold import HoldKind
from sparetime.model.states import StopReason
from sparetime.model.transitions import Transition
from sparetime.scheduling.readings import RESET_MARGIN_SECONDS, Readings
from sparetime.store.store import Store

OVERAGE = Ending(
    Transition.PAUSE, StopReason.OVERAGE, "The plan is spent, and further requests would be paid extra usage."
)
UNKNOWN_RESET_SECONDS = 3600
# Claude Code reports usage only when it moves, so a reply without a report confirms the last one.
CONFIRM_AFTER_SECONDS = 120


class Limits:
    def __init__(self, store: Store, machine: Machine, readings: Readings, source: str) -> None:
        self._store = store
        self._machine = machine
        self._readings = readings
        self._source = source
        self._last: Usage | None = None
        self._recorded_at = 0.0

    def hear(self, info: Mapping[str, Any]) -> Ending | None:
        """Records a `rate_limit_event`. Returns an ending if the run must stop at once."""
        reset = info.get("resetsAt")
        until = (
            reset + RESET_MARGIN_SECONDS
            if isinstance(reset, int | float) and reset > self._store.now()
            else None
        )
        paid = bool(info.get("isUsingOverage")) and self._machine.config.billing == "plan"
        model = family_of(info.get("rateLimitType"))
        with self._store.write():
            if paid:
                until = until or self._store.now() + UNKNOWN_RESET_SECONDS
                self._store.holds.place(
                    HoldKind.OVERAGE, self._machine.site, OVERAGE.detail or "", until, model
                )
            self._record(from_event(info))
            if info.get("status") == "rejected" and until and not paid:
                self._store.holds.place(
                    HoldKind.LIMIT, self._machine.site, "A usage limit is spent.", until, model
                )
        return OVERAGE if paid else None

    def confirm(self) -> None:
        if self._last and self._store.now() - self._recorded_at > CONFIRM_AFTER_SECONDS:
            self._record(self._last)

    def _record(self, usage: Usage) -> None:
        self._last, self._recorded_at = usage, self._store.now()
        self._readings.record(self._source, *usage)
