"""Turns what a run learns about the plan into readings and holds."""

from collections.abc import Mapping
from typing import Any

from sparetime.claude.endings import Ending
from sparetime.claude.usage import Usage, family_of, from_event
from sparetime.tasks.queue import Queue
from sparetime.tasks.readings import RESET_MARGIN_SECONDS

OVERAGE = Ending("pause", "overage", "The plan is spent, and further requests would be paid extra usage.")
UNKNOWN_RESET_SECONDS = 3600
# Claude Code reports usage only when it moves, so a reply without a report confirms the last one.
CONFIRM_AFTER_SECONDS = 120


class Limits:
    def __init__(self, queue: Queue, source: str) -> None:
        self._queue = queue
        self._source = source
        self._last: Usage | None = None
        self._recorded_at = 0.0

    def hear(self, info: Mapping[str, Any]) -> Ending | None:
        """Records a `rate_limit_event`. Returns an ending if the run must stop at once."""
        queue, reset = self._queue, info.get("resetsAt")
        until = (
            reset + RESET_MARGIN_SECONDS if isinstance(reset, int | float) and reset > queue.now() else None
        )
        paid = bool(info.get("isUsingOverage")) and queue.config.billing == "plan"
        model = family_of(info.get("rateLimitType"))
        with queue.db.write():
            if paid:
                until = until or queue.now() + UNKNOWN_RESET_SECONDS
                queue.holds.place("overage", queue.site, OVERAGE.detail or "", until, model)
            self._record(from_event(info))
            if info.get("status") == "rejected" and until and not paid:
                queue.holds.place("limit", queue.site, "A usage limit is spent.", until, model)
        return OVERAGE if paid else None

    def confirm(self) -> None:
        if self._last and self._queue.now() - self._recorded_at > CONFIRM_AFTER_SECONDS:
            self._record(self._last)

    def _record(self, usage: Usage) -> None:
        self._last, self._recorded_at = usage, self._queue.now()
        self._queue.readings().record(self._source, *usage)
