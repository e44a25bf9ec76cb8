"""The default policy: keep what the user may need before each reset, and spend the rest. It is pure."""

from collections.abc import Callable, Mapping
from math import inf
from typing import NamedTuple

from sparetime.capacity import reserves
from sparetime.capacity.knowledge import Knowledge
from sparetime.capacity.reserves import Reserve
from sparetime.capacity.windows import HOUR, ROUNDING, Window

# A conversation that pauses for longer is read again at full price.
CACHE_LIFETIME = HOUR
# A task that has begun may take this share of the week's reserve to finish.
FINISHING = 0.03
# In a short window, a paused task resumes with this much room, so that runs do not flap. A new one needs
# room to finish, but no more than this.
ROOM_TO_RESUME, MOST_ROOM_TO_BEGIN = 0.05, 0.35
MOST_OF_A_WEEK_TO_BEGIN = 0.03
# Agents that run side by side are all paused together, so each needs room for this many tasks.
TASKS_FOR_EACH_AGENT = 2

STEPPING_ASIDE = "You are using Claude, so spare work steps aside."


class Work(NamedTuple):
    """The spare work that waits or runs. Dollars are estimates, at API prices."""

    usd: float
    next_usd: float  # what the first task in line still needs
    usd_per_hour: float  # of one agent
    slots: int
    running: int = 0
    begun: bool = False  # the first task in line has run before
    last_ran_at: float = 0.0
    allowance: float = 0.0  # the share of the week that the user has told it to spend, whatever the reserve
    recent_usd: float = 0.0  # the part of `usd` that has waited for less than a night


class Decision(NamedTuple):
    slots: int
    reason: str
    reserves: Mapping[str, Reserve] = {}  # by window
    models_kept: tuple[str, ...] = ()  # families of models whose own window is down to its reserve
    limited_by: Window | None = None  # the window whose reserve makes work wait
    until: float = inf  # when it will change, if that is known and is no reset


Policy = Callable[[Knowledge, Work, float], Decision]


class Forecasting:
    def __init__(self, extra_reserve: float = 0.0) -> None:
        """`extra_reserve` is a share of each window, on top of the forecast."""
        self.extra_reserve = extra_reserve

    def __call__(self, known: Knowledge, work: Work, now: float) -> Decision:
        if unknown := known.unknown(now, work.running):
            return Decision(0, unknown)
        windows = [window for window in known.windows if not (window.model and window.ended(now))]
        kept = {window.name: self._reserve(known, window, work, now) for window in windows}
        # A reading is rounded down, so half a percent more is likely to be gone.
        rooms = {window: 1 - window.used - ROUNDING / 2 - kept[window.name].share for window in windows}
        closed = [window for window in windows if rooms[window] <= _room_needed(known, window, work, now)]
        models = tuple(window.model for window in closed if window.model)
        if limit := next((window for window in reversed(closed) if not window.model), None):
            return Decision(0, _why_closed(known, limit, now), kept, models, limit, known.user_until)

        shared = [window for window in windows if not window.model]
        # Habits that are a guess cannot say whether a short window has room for both.
        if now < known.user_until and known.habits.guess and shared[0].short and not work.allowance:
            return Decision(0, STEPPING_ASIDE, kept, models, until=known.user_until)
        room_usd = min([rooms[window] / known.rates[window.name].agents for window in shared])
        agents = room_usd / (TASKS_FOR_EACH_AGENT * work.next_usd) if work.next_usd else inf
        slots = max(1, int(min(work.slots, agents)))
        if shared[0].ended(now):  # only runs under way carry on until the new window has been read
            slots = min(slots, work.running)
        spare = max(ROUNDING, rooms[shared[-1]])
        return Decision(slots, f"{spare:.0%} of {name_of(shared[-1])} is spare.", kept, models)

    def _reserve(self, known: Knowledge, window: Window, work: Work, now: float) -> Reserve:
        under_way = work.running or work.begun
        if window.short:
            queued_usd = 0.0 if under_way else max(0.0, work.usd - work.next_usd)
            reserve = reserves.for_a_session(known, window, now, queued_usd)
        else:
            speed = work.usd_per_hour * work.slots
            reserve = reserves.for_days(known, window, now, work.usd, work.recent_usd, speed)
        share = min(1.0, reserve.share)
        if under_way and not window.short:
            share -= min(FINISHING * share, max(ROUNDING, work.next_usd * known.rates[window.name].agents))
        floor = reserves.floor(known, window)
        share = max(share, floor) + self.extra_reserve
        if work.allowance:
            most = (
                min(reserve.usual, reserves.FIRST_NIGHT_SESSION)
                if window.short
                else 1 - window.used - work.allowance - ROUNDING
            )
            share = max(floor, min(share, most))
        return reserve._replace(share=min(1.0, share))


def name_of(window: Window) -> str:
    return "the week" if window.name == "seven_day" else f"the {window.title} window"


def _room_needed(known: Knowledge, window: Window, work: Work, now: float) -> float:
    """A task begins if it can finish, or if its pause for the reset would not outlast the prompt cache."""
    if work.running:
        return 0.0
    least, most = (ROOM_TO_RESUME, MOST_ROOM_TO_BEGIN) if window.short else (0.0, MOST_OF_A_WEEK_TO_BEGIN)
    if work.begun or work.allowance or window.ends_at(now) - now <= CACHE_LIFETIME:
        return least
    return min(most, max(least, work.next_usd * known.rates[window.name].agents))


def _why_closed(known: Knowledge, window: Window, now: float) -> str:
    left = 1 - window.used
    if left <= reserves.floor(known, window) + ROUNDING:
        return f"The {window.title} limit is spent, or nearly."
    if window.short and now < known.user_until:
        return STEPPING_ASIDE
    return f"The {left:.0%} left of {name_of(window)} is kept for you."
