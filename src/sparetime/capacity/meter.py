"""Turns successive readings into who used how much.

Amounts are in five-hour windows, because that meter is the finer one. Neither the size of the week
nor the agents' burn rate is published, so both are measured here.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from sparetime.capacity.windows import FRESH_FOR, HOUR, MINUTE, ROUNDING, WEEK, Reading, Window

# Until measured, the week is taken to be small and the agents fast: both make the policy spend less.
PRIOR_WINDOWS_PER_WEEK = 7.0
PRIOR_AGENT_RATE = 0.5
# How much evidence the priors count for, and how much is remembered, so that a new plan or model shows.
PRIOR_WINDOWS, WINDOWS_REMEMBERED = 0.5, 15.0
PRIOR_AGENT_HOURS, AGENT_HOURS_REMEMBERED = 0.1, 10.0
# Bounds that keep a run of odd readings from teaching nonsense.
WINDOWS_PER_WEEK_RANGE = (2.0, 40.0)
SLOWEST_AGENT_RATE = 0.02

# Agents burn unevenly. Only a rise beyond this multiple of their rate and of their dearest recent
# reply, plus a little, is someone else's.
TOLERANCE = 2.0
SLACK = 0.03
# On a small plan one reply can take several percent, so replies count as dear until cheap ones are seen.
PRIOR_REPLY, CHEAPEST_REPLY = 0.11, 0.03
REPLY_MEMORY = 0.8
# Over a longer interval a five-hour window may have ended with use that no reading showed.
CONTINUOUS = 10 * MINUTE
# A larger fall within one window is real, such as a limit that was raised.
LARGEST_DIP = 0.025


class Split(NamedTuple):
    """Who caused the rise between `since` and `until`, in five-hour windows.

    Divide by the policy's `windows_per_week` for shares of the week.
    """

    since: float
    until: float
    user: float
    agents: float


class Meter:
    """The latest sight of each window, and what the rises so far have shown."""

    def __init__(self) -> None:
        self.five_hour: Window | None = None
        self.seven_day: Window | None = None
        self.five_hour_at = self.seven_day_at = 0.0
        self.user_active_at: float | None = None
        self.unexplained_at: float | None = None
        self.first_read_at = 0.0
        # A reply reports the usage from before it, so about this much is spent and yet to show.
        self.in_flight = 0.0
        self._dearest_reply = PRIOR_REPLY
        # Rises are measured from this reading, and agents have run this long since.
        self._base = Reading(0.0, None, None)
        self._hours_since_base = 0.0
        self._five_hour_risen = PRIOR_WINDOWS
        self._seven_day_risen = PRIOR_WINDOWS / PRIOR_WINDOWS_PER_WEEK
        self._agent_hours = PRIOR_AGENT_HOURS
        self._agent_use = PRIOR_AGENT_HOURS * PRIOR_AGENT_RATE
        # Agent use that rounding still hides: it belongs to them when the meter next ticks.
        self._unseen = 0.0

    @property
    def windows_per_week(self) -> float:
        low, high = WINDOWS_PER_WEEK_RANGE
        return min(high, max(low, self._five_hour_risen / self._seven_day_risen))

    @property
    def agent_rate(self) -> float:
        """Windows that one agent uses in an hour."""
        return max(SLOWEST_AGENT_RATE, self._agent_use / self._agent_hours)

    def record(self, reading: Reading, agent_seconds: float, user_active: bool, replies: int) -> Split:
        """Takes in a reading. The split covers no time if there is nothing to compare it with."""
        base, at = self._base, reading.at
        self.first_read_at = self.first_read_at or at
        self._hours_since_base += agent_seconds / HOUR
        recent = at - base.at <= FRESH_FOR
        # After a long gap, the use may lie anywhere in it.
        when = at if recent or not base.at else (base.at + at) / 2
        if user_active:
            self.user_active_at = max(when, self.user_active_at or when)
        if at < max(self.five_hour_at, self.seven_day_at):
            return Split(at, at, 0.0, 0.0)

        reading = self._take_in(reading)
        # Weekly ticks are coarse, so a reading without the five-hour window waits for one with it.
        finer_soon = base.five_hour is not None and at - base.at <= CONTINUOUS
        if reading.five_hour is None and (reading.seven_day is None or finer_soon):
            return Split(at, at, 0.0, 0.0)

        since, rise = self._measure(base, reading)
        user_seen = user_active or (self.user_active_at or 0.0) > base.at
        agents = self._agents_part(rise, self._hours_since_base, replies, user_seen, recent)
        # Use that the open five-hour window does not show belongs to one that is over.
        in_this_window = _rise(base.five_hour, reading.five_hour) != 0
        if base.at and not user_seen and in_this_window and rise - agents > ROUNDING / 2:
            self.unexplained_at = when
        self._base, self._hours_since_base = reading, 0.0
        return Split(since, at, rise - agents, agents)

    def _take_in(self, reading: Reading) -> Reading:
        """Keeps the windows that can be believed, and returns them."""
        at = reading.at
        five_hour = _believed(reading.five_hour, self.five_hour, at)
        seven_day = _believed(reading.seven_day, self.seven_day, at)
        if five_hour is not None:
            if self.five_hour is not None and self.five_hour.ended(at):
                # A sign of the user lapses with its window: if they are still at work, the new one shows it.
                self.unexplained_at = None
            self.five_hour, self.five_hour_at = five_hour, at
        if seven_day is not None:
            self.seven_day, self.seven_day_at = seven_day, at
        return Reading(at, five_hour, seven_day)

    def _measure(self, base: Reading, reading: Reading) -> tuple[float, float]:
        """The time from which all use is accounted for, and that use."""
        at, five_hour, seven_day = reading
        fine, coarse = _rise(base.five_hour, five_hour), _rise(base.seven_day, seven_day)
        same_window = bool(five_hour and base.five_hour and five_hour.continues(base.five_hour))
        same_week = bool(seven_day and base.seven_day and seven_day.continues(base.seven_day))
        if fine is not None and (same_window or at - base.at <= CONTINUOUS):
            # Across a reset the old window's last use goes unseen, and the week would seem too small.
            if coarse is not None and same_week and not (base.five_hour and base.five_hour.ended(at)):
                self._learn_week_size(fine, coarse)
            return base.at, fine
        if seven_day is None:
            return at, 0.0
        if coarse is not None and same_week:
            if fine is None:
                return base.at, coarse * self.windows_per_week
            # One tick of the weekly meter may be rounding, where the five-hour meter has shown the use.
            return base.at, max(fine, (coarse - ROUNDING / 2) * self.windows_per_week)
        if seven_day.resets_at is not None and base.at <= seven_day.resets_at - WEEK < at:
            # The end of the last week went unseen, so only this week is accounted for.
            return seven_day.resets_at - WEEK, seven_day.used * self.windows_per_week
        return at, 0.0

    def _learn_week_size(self, five_hour_rise: float, seven_day_rise: float) -> None:
        low, high = WINDOWS_PER_WEEK_RANGE
        if not low * (seven_day_rise - 2 * ROUNDING) <= five_hour_rise <= high * (seven_day_rise + ROUNDING):
            return  # one meter jumped alone, which no size of week explains
        keep = min(1.0, WINDOWS_REMEMBERED / self._five_hour_risen)
        self._five_hour_risen = self._five_hour_risen * keep + five_hour_rise
        self._seven_day_risen = self._seven_day_risen * keep + seven_day_rise

    def _agents_part(self, rise: float, hours: float, replies: int, user_active: bool, timed: bool) -> float:
        expected = self._unseen + self.agent_rate * hours
        by_replies = max(self.in_flight, replies * self._dearest_reply)
        most = TOLERANCE * (expected + by_replies) + SLACK
        agents_alone = not user_active and bool(hours or by_replies)
        part = rise if agents_alone and rise <= most else min(rise, expected + self.in_flight)
        if agents_alone and timed:
            # Beyond their part too, or agents that became dearer would pass for the user for ever.
            self._learn_agents(min(rise, most), hours, replies)
        self.in_flight = part if replies and timed else 0.0
        self._unseen = min(ROUNDING, max(0.0, expected - part)) if hours else 0.0
        return part

    def _learn_agents(self, rise: float, hours: float, replies: int) -> None:
        keep = min(1.0, AGENT_HOURS_REMEMBERED / self._agent_hours)
        self._agent_use = self._agent_use * keep + rise
        self._agent_hours = self._agent_hours * keep + hours
        if replies:
            self._dearest_reply = max(CHEAPEST_REPLY, self._dearest_reply * REPLY_MEMORY, rise / replies)

    def state(self) -> dict[str, Any]:
        return {
            "five_hour": self.five_hour and list(self.five_hour),
            "seven_day": self.seven_day and list(self.seven_day),
            "read_at": [self.five_hour_at, self.seven_day_at, self.first_read_at],
            "replies": [self.in_flight, self._dearest_reply],
            "base": [self._base.at, *(window and list(window) for window in self._base[1:])],
            "user_at": [self.user_active_at, self.unexplained_at],
            "risen": [self._five_hour_risen, self._seven_day_risen],
            "agents": [self._agent_hours, self._agent_use, self._unseen, self._hours_since_base],
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.five_hour = state["five_hour"] and Window(*state["five_hour"])
        self.seven_day = state["seven_day"] and Window(*state["seven_day"])
        self.five_hour_at, self.seven_day_at, self.first_read_at = state["read_at"]
        self.in_flight, self._dearest_reply = state["replies"]
        at, five_hour, seven_day = state["base"]
        self._base = Reading(at, five_hour and Window(*five_hour), seven_day and Window(*seven_day))
        self.user_active_at, self.unexplained_at = state["user_at"]
        self._five_hour_risen, self._seven_day_risen = state["risen"]
        self._agent_hours, self._agent_use, self._unseen, self._hours_since_base = state["agents"]


def _rise(before: Window | None, after: Window | None) -> float | None:
    if before is None or after is None:
        return None
    if after.continues(before) or after.resets_at == before.resets_at:
        return max(0.0, after.used - before.used)
    return after.used


def _believed(window: Window | None, before: Window | None, at: float) -> Window | None:
    if window is None or window.ended(at):
        return None
    # Sources round and lag differently. A small dip is held level, so that no rise counts twice.
    if before and window.continues(before) and 0 < before.used - window.used < LARGEST_DIP:
        return Window(before.used, window.resets_at)
    return window
