"""The plan's two usage windows, and readings of them. Times are Unix seconds."""

from __future__ import annotations

from typing import NamedTuple

MINUTE = 60
HOUR = 60 * MINUTE
FIVE_HOURS = 5 * HOUR
DAY = 24 * HOUR
WEEK = 7 * DAY

# Readings come in whole percents.
ROUNDING = 0.01
# A reading older than this says nothing about now.
FRESH_FOR = 30 * MINUTE
# One window's reset time differs a little from source to source.
RESET_JITTER = 5 * MINUTE
# No spare work runs from here on. A percent of a week is several percent of a five-hour window.
FIVE_HOUR_SPENT = 0.95
SEVEN_DAY_SPENT = 0.99


class Window(NamedTuple):
    """`used` runs from 0 to 1. `resets_at` is None while no window is open."""

    used: float
    resets_at: float | None

    def ended(self, now: float) -> bool:
        return self.resets_at is not None and now >= self.resets_at

    def continues(self, earlier: Window) -> bool:
        """Whether this is a later sight of the same open window."""
        if self.resets_at is None or earlier.resets_at is None:
            return False
        return abs(self.resets_at - earlier.resets_at) <= RESET_JITTER


class Reading(NamedTuple):
    """Both windows at one time. None means unknown, never 0%."""

    at: float
    five_hour: Window | None
    seven_day: Window | None
