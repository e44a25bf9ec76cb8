"""queue-worker's rule: burn the end of a five-hour window that still has plenty left."""

from __future__ import annotations

from typing import Any

from sparetime.capacity.meter import Split
from sparetime.capacity.observer import Observer
from sparetime.capacity.policy import Decision
from sparetime.capacity.windows import (
    FIVE_HOUR_SPENT,
    MINUTE,
    RESET_JITTER,
    SEVEN_DAY_SPENT,
    Reading,
    Window,
)


class LastHour(Observer):
    """Burns to the reset once a window has `min_left` unused within `minutes` of its end.

    It stops short of both limits and of `extra_reserve`, and never opens a window itself. It learns
    the user's habits for the forecast and for a change of policy, but does not act on them.
    """

    def __init__(self, min_left: float = 0.30, minutes: float = 70, extra_reserve: float = 0.0) -> None:
        super().__init__()
        self._min_left = min_left
        self._minutes = minutes
        self._five_hour_cap = max(0.0, FIVE_HOUR_SPENT - extra_reserve)
        self._seven_day_cap = max(0.0, SEVEN_DAY_SPENT - extra_reserve)
        self._burn_until = 0.0

    def observe(
        self,
        reading: Reading,
        *,
        agent_seconds: float,
        user_active: bool,
        replies: int = 0,
        work_waited: bool = True,
    ) -> Split:
        before = self._meter.five_hour
        split = super().observe(
            reading, agent_seconds=agent_seconds, user_active=user_active, replies=replies
        )
        # A burn may have begun on the previous reading, and its own use must not end it.
        for window in (before if agent_seconds else None, self._meter.five_hour):
            if window and window.resets_at and self._starts_burn(window, reading.at):
                self._burn_until = window.resets_at
        return split

    def decide(
        self, now: float, max_slots: int, *, running: int = 0, last_user_activity: float | None = None
    ) -> Decision:
        windows = self._windows(now)
        if isinstance(windows, str):
            return Decision(0, windows, 1.0, 1.0)
        burn, reason = self._judge(now, *windows)
        slots = max(0, max_slots) if burn else 0
        return Decision(slots, reason, 1 - self._five_hour_cap, 1 - self._seven_day_cap)

    def expected_start(
        self, now: float, max_slots: int, *, last_user_activity: float | None = None
    ) -> float | None:
        """When this window's burn begins. None if it has none, as the next window is the user's to open."""
        windows = self._windows(now)
        if isinstance(windows, str) or windows[0].resets_at is None or max_slots < 1:
            return None
        start = max(now, windows[0].resets_at - self._minutes * MINUTE)
        return start if self._judge(start, *windows)[0] else None

    def state(self) -> dict[str, Any]:
        return super().state() | {"burn_until": self._burn_until}

    def restore(self, state: dict[str, Any]) -> None:
        super().restore(state)
        self._burn_until = state.get("burn_until", 0.0)

    def _judge(self, now: float, five_hour: Window, seven_day: Window) -> tuple[bool, str]:
        if seven_day.used >= self._seven_day_cap:
            return False, "The weekly limit is spent, or down to your reserve."
        if five_hour.used >= self._five_hour_cap:
            return False, "The five-hour limit is spent, or down to your reserve."
        if five_hour.resets_at is None:
            return False, "No five-hour window is open."
        if self._starts_burn(five_hour, now) or abs(five_hour.resets_at - self._burn_until) <= RESET_JITTER:
            return True, f"The five-hour window is about to reset with {1 - five_hour.used:.0%} left."
        if not self._has_plenty(five_hour):
            return False, f"Less than {self._min_left:.0%} of the five-hour window is left."
        return False, f"Waiting for the last {self._minutes:g} minutes of the five-hour window."

    def _starts_burn(self, window: Window, now: float) -> bool:
        if window.resets_at is None:
            return False
        return (
            self._has_plenty(window) and window.resets_at - self._minutes * MINUTE <= now < window.resets_at
        )

    def _has_plenty(self, window: Window) -> bool:
        return round(1 - window.used, 6) >= self._min_left
