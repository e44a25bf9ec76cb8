"""A plan's usage windows, and readings of them. Times are Unix seconds."""

from collections.abc import Iterable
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


class Window(NamedTuple):
    """One limit of a plan, as it was last seen."""

    name: str
    length: float
    model: str  # the family of models that it limits, or empty for all
    used: float  # from 0 to 1
    resets_at: float | None  # None while the window is not open

    @property
    def short(self) -> bool:
        """Whether it limits a session, rather than several days of work."""
        return self.length <= DAY

    @property
    def title(self) -> str:
        """Such as "five-hour" or "weekly Fable"."""
        other = f"{self.length / HOUR:g}-hour" if self.short else f"{self.length / DAY:g}-day"
        length = {FIVE_HOURS: "five-hour", WEEK: "weekly"}.get(int(self.length), other)
        return f"{length} {self.model.title()}".strip()

    def ends_at(self, now: float) -> float:
        """Its reset, or the one that it would get if a request opened it now."""
        return self.resets_at or now + self.length

    def ended(self, now: float) -> bool:
        return self.resets_at is not None and now >= self.resets_at

    def continues(self, earlier: "Window") -> bool:
        """Whether this is a later sight of the same open window."""
        if self.resets_at is None or earlier.resets_at is None:
            return False
        return abs(self.resets_at - earlier.resets_at) <= RESET_JITTER


class Reading(NamedTuple):
    at: float
    windows: tuple[Window, ...]
    complete: bool = True  # it lists every window that limits all models, so the plan has no other

    def window(self, name: str) -> Window | None:
        return next((window for window in self.windows if window.name == name), None)


def five_hour(used: float, resets_at: float | None) -> Window:
    return Window("five_hour", FIVE_HOURS, "", used, resets_at)


def week(used: float, resets_at: float | None, model: str = "") -> Window:
    return Window(f"seven_day_{model}" if model else "seven_day", WEEK, model, used, resets_at)


def main_window(windows: Iterable[Window]) -> Window | None:
    """The window that shares are counted in: the week, or else the longest that limits all models."""
    shared = (window for window in windows if not window.model)
    return max(shared, key=lambda window: (window.length == WEEK, window.length), default=None)
