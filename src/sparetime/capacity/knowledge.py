"""All that a policy knows of one login's plan and its user. It is small, so every decision can load it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from sparetime.capacity.habits import Habits
from sparetime.capacity.ledger import WEEK_HOURS
from sparetime.capacity.rates import Rate
from sparetime.capacity.windows import FRESH_FOR, MINUTE, Window, main_window

# The next reply of a running agent reads the new window, so a short window's reset need not pause it.
RESET_GRACE = 2 * MINUTE


class Knowledge(NamedTuple):
    first_read_at: float = 0.0
    read_at: float = 0.0  # the last complete reading
    windows: tuple[Window, ...] = ()
    rates: Mapping[str, Rate] = {}
    habits: Habits = Habits([0.0] * (WEEK_HOURS + 1), 0.0, 0.0, guess=True)
    in_flight: Mapping[str, float] = {}  # by window: a reply reports the usage from before it
    user_last_hour: float = 0.0  # dollars
    user_last_day: float = 0.0
    user_until: float = 0.0  # they count as being at work until then
    agents_last_day: float = 0.0  # dollars
    agents_total: float = 0.0  # shares of a week, since the first reading
    uptime: float = 1.0  # the share of the time in which agents are able to run
    fell_until: float = 0.0  # the week dropped before its reset, which is then

    @property
    def main(self) -> Window | None:
        return main_window(self.windows)

    def share_of(self, agents_usd: float) -> float:
        """What agents' dollars take of the week."""
        return agents_usd * self.rates[self.main.name].agents if self.main else 0.0

    def unknown(self, now: float, running: int = 0) -> str | None:
        """Why the plan's usage is not known now, if it is not."""
        if not self.read_at:
            return "Plan usage is unknown: there is no current reading."
        if now - self.read_at > FRESH_FOR:
            return "Plan usage is unknown: the last reading is stale."
        for window in self.windows:
            if not window.model and window.ended(now - (RESET_GRACE if running and window.short else 0)):
                return "Plan usage is unknown: the last reading is stale, as a window has reset since."
        return None

    @classmethod
    def restored(cls, state: Mapping[str, Any]) -> "Knowledge":
        """From `_asdict()`, after a trip through JSON."""
        return cls(**state)._replace(
            windows=tuple(Window(*window) for window in state["windows"]),
            rates={name: Rate(*rate) for name, rate in state["rates"].items()},
            habits=Habits(*state["habits"]),
        )
