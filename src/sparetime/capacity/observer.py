"""What every policy knows: the latest readings and the user's habits, in one storable state."""

from __future__ import annotations

from typing import Any, NamedTuple

from sparetime.capacity.forecast import Habits
from sparetime.capacity.meter import Meter, Split
from sparetime.capacity.uptime import uptime_after
from sparetime.capacity.windows import FRESH_FOR, HOUR, MINUTE, WEEK, Reading, Window

STATE_VERSION = 4
# The next reply of a running agent reads the new five-hour window, so a reset need not pause it.
RESET_GRACE = 2 * MINUTE


class ExpectedUse(NamedTuple):
    """The share of the week that the user is expected to use between two times."""

    start: float
    end: float
    share: float


class Observer:
    def __init__(self) -> None:
        self._meter = Meter()
        self._habits = Habits()
        self._uptime = 1.0

    @property
    def windows_per_week(self) -> float:
        """How many full five-hour windows the week holds, as measured so far."""
        return self._meter.windows_per_week

    def observe(
        self,
        reading: Reading,
        *,
        agent_seconds: float,
        user_active: bool,
        replies: int = 0,
        work_waited: bool = True,
    ) -> Split:
        """Learns from a reading. The keywords describe the time since the previous one.

        If the reading came with an agent's reply, `replies` is how many agents may have had one.
        """
        meter = self._meter
        gap = reading.at - max(meter.five_hour_at, meter.seven_day_at)
        self._uptime = uptime_after(self._uptime, gap, work_waited)
        # At a limit the user cannot show what they wanted.
        refused = _full(meter.five_hour, reading.at) or _full(meter.seven_day, reading.at)
        split = meter.record(reading, agent_seconds, user_active, replies)
        if not refused:
            self._habits.learn(split.since, split.until, split.user)
        return split

    def forecast(self, now: float) -> list[ExpectedUse]:
        """The user's expected use for each clock hour from now to the weekly reset."""
        week = self._meter.seven_day
        reset = now + WEEK
        if week is not None and week.resets_at is not None:
            reset = now + ((week.resets_at - now) % WEEK or WEEK)
        hours = []
        while now < reset:
            end = min(reset, (now // HOUR + 1) * HOUR)
            hours.append(ExpectedUse(now, end, self._habits.expected(now, end) / self.windows_per_week))
            now = end
        return hours

    def state(self) -> dict[str, Any]:
        return {
            "version": STATE_VERSION,
            "meter": self._meter.state(),
            "habits": self._habits.state(),
            "uptime": self._uptime,
        }

    def restore(self, state: dict[str, Any]) -> None:
        """Takes over the state of any policy. An empty one, or another version's, is ignored."""
        if state.get("version") == STATE_VERSION:
            self._meter.restore(state["meter"])
            self._habits.restore(state["habits"])
            self._uptime = state["uptime"]

    def _windows(self, now: float, running: int = 0) -> tuple[Window, Window] | str:
        """The five-hour and weekly windows, or a sentence on why they are not known."""
        meter = self._meter
        five_hour, seven_day = meter.five_hour, meter.seven_day
        if five_hour is None and seven_day is None:
            return "Plan usage is unknown: there is no current reading."
        if five_hour is None or seven_day is None:
            return f"Usage of the {'weekly' if five_hour else 'five-hour'} window is unknown."
        if now - min(meter.five_hour_at, meter.seven_day_at) > FRESH_FOR:
            return "Plan usage is unknown: the last reading is stale."
        if seven_day.ended(now) or five_hour.ended(now - (RESET_GRACE if running else 0)):
            return "Plan usage is unknown: the last reading is stale, as a window has reset since."
        return five_hour, seven_day


def _full(window: Window | None, now: float) -> bool:
    return window is not None and window.used >= 1 and not window.ended(now)
