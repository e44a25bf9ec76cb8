"""The default policy: keep what the user may need before each reset, and spend the rest."""

from __future__ import annotations

from math import ceil
from typing import Any, NamedTuple, Protocol

from sparetime.capacity.meter import Split
from sparetime.capacity.observer import ExpectedUse, Observer
from sparetime.capacity.windows import (
    FIVE_HOUR_SPENT,
    FIVE_HOURS,
    HOUR,
    MINUTE,
    ROUNDING,
    SEVEN_DAY_SPENT,
    WEEK,
    Reading,
    Window,
)

# A pause shorter than this is thinking, not leaving.
STEP_ASIDE = 20 * MINUTE

# Each reserve covers the user's expected use plus this many standard deviations.
WEEK_DEVIATIONS = 2.5
FIVE_HOUR_DEVIATIONS = 3.0
# While waiting costs nothing, the week also keeps enough for a crunch: this multiple of the expected
# use, and this share of the week for each week left.
CRUNCH_FACTOR = 1.6
CRUNCH_SHARE = 0.3
# Waiting costs nothing while agents could burn the extra later, at this share of their top speed.
CATCH_UP = 0.4
# Likewise, a five-hour window keeps enough for an unforeseen session at this many windows an hour.
SESSION_RATE = 0.2
SESSION_MOST = 0.7

# A run is not paused at once, so each slot needs room for this long.
STOPPING_TIME = 3 * MINUTE
# Starting takes this much more room, in five-hour windows, than carrying on, so that runs do not flap.
START_MARGIN = 0.03
# Slots are sized to use the room in this share of the time to the nearest reset.
FINISH_WITHIN = 0.5
LOOK_AHEAD_STEP = 10 * MINUTE


class Decision(NamedTuple):
    """How many spare runs may go now, why, and the share of each window kept for the user."""

    slots: int
    reason: str
    reserve_five_hour: float
    reserve_seven_day: float


class Policy(Protocol):
    """Only `observe` and `restore` change a policy."""

    @property
    def windows_per_week(self) -> float: ...

    def observe(self, reading: Reading, *, agent_seconds: float, user_active: bool) -> Split: ...

    def decide(
        self, now: float, max_slots: int, *, running: int = 0, last_user_activity: float | None = None
    ) -> Decision: ...

    def expected_start(
        self, now: float, max_slots: int, *, last_user_activity: float | None = None
    ) -> float | None: ...

    def forecast(self, now: float) -> list[ExpectedUse]: ...

    def state(self) -> dict[str, Any]: ...

    def restore(self, state: dict[str, Any]) -> None: ...


class Forecasting(Observer):
    """`extra_reserve` is a share of each window kept on top of the forecast."""

    def __init__(self, extra_reserve: float = 0.0) -> None:
        super().__init__()
        self._extra_reserve = extra_reserve

    def decide(
        self, now: float, max_slots: int, *, running: int = 0, last_user_activity: float | None = None
    ) -> Decision:
        windows = self._windows(now, running)
        if isinstance(windows, str):
            return Decision(0, windows, 1.0, 1.0)
        decision = self._weigh(now, *windows, max_slots, running)
        if decision.slots and now < self._user_gone_at(last_user_activity):
            reason = "You are using Claude, so spare work steps aside."
            return Decision(0, reason, decision.reserve_five_hour, decision.reserve_seven_day)
        return decision

    def expected_start(
        self, now: float, max_slots: int, *, last_user_activity: float | None = None
    ) -> float | None:
        """When a slot should open if the user keeps to their habits.

        None if usage is unknown, or if no slot opens before the end of the next plan week.
        """
        windows = self._windows(now)
        if isinstance(windows, str):
            return None
        five_hour, seven_day = windows
        time, until = now, max(now, self._user_gone_at(last_user_activity))
        horizon = min(seven_day.resets_at or now, now + WEEK) + WEEK
        while until < horizon:
            use = self._habits.expected(time, until)
            five_hour = Window(five_hour.used + use, five_hour.resets_at)
            seven_day = Window(seven_day.used + use / self.windows_per_week, seven_day.resets_at)
            time = until
            if five_hour.resets_at is None or five_hour.ended(time):
                five_hour = Window(0.0, None)
            if seven_day.resets_at is not None and seven_day.ended(time):
                seven_day = Window(0.0, seven_day.resets_at + WEEK)
            if self._weigh(time, five_hour, seven_day, max_slots, 0).slots:
                return time
            until = min(
                time + LOOK_AHEAD_STEP, five_hour.resets_at or horizon, seven_day.resets_at or horizon
            )
        return None

    def _user_gone_at(self, last_user_activity: float | None) -> float:
        meter = self._meter
        seen = max(last_user_activity or 0.0, meter.user_active_at or 0.0, meter.unexplained_at or 0.0)
        return seen + STEP_ASIDE if seen else 0.0

    def _weigh(
        self, now: float, five_hour: Window, seven_day: Window, max_slots: int, running: int
    ) -> Decision:
        window_end = max(five_hour.resets_at or now + FIVE_HOURS, now + MINUTE)
        week_end = seven_day.resets_at or now + WEEK
        size, rate = self._meter.windows_per_week, self._meter.agent_rate
        expected = self._habits.expected(now, week_end)
        # What agents can safely count on burning before the weekly reset. Five-hour windows bound it.
        later = CATCH_UP * min(rate * max_slots, HOUR / FIVE_HOURS) * (week_end - now) / HOUR
        hurried = (1 - seven_day.used) * size - expected > later

        keep_window = self._five_hour_reserve(now, window_end, hurried)
        keep_week = self._seven_day_reserve(now, week_end, expected, later)
        window_room = 1 - five_hour.used - keep_window
        week_room = (1 - seven_day.used - keep_week) * size
        room = min(window_room, week_room)

        step = rate * STOPPING_TIME / HOUR
        if five_hour.used >= FIVE_HOUR_SPENT or seven_day.used >= SEVEN_DAY_SPENT:
            name = "weekly" if seven_day.used >= SEVEN_DAY_SPENT else "five-hour"
            slots, reason = 0, f"The {name} limit is spent, or nearly."
        elif room <= (0.0 if running else START_MARGIN):
            slots = 0
            if week_room <= START_MARGIN:
                reason = f"The {1 - seven_day.used:.0%} left of the week is kept for you."
            else:
                reason = f"The {1 - five_hour.used:.0%} left of the five-hour window is kept for you."
        elif max_slots < 1:
            slots, reason = 0, "There are no slots to run work in."
        else:
            hours = FINISH_WITHIN * (min(window_end, week_end) - now) / HOUR
            wanted = max(running, ceil(room / (rate * hours)))
            slots = max(1, min(max_slots, wanted, int(room / step)))
            reason = f"{max(ROUNDING, week_room / size):.0%} of the week is spare."
        return Decision(slots, reason, keep_window, keep_week)

    def _five_hour_reserve(self, now: float, end: float, hurried: bool) -> float:
        need = self._habits.need(now, end, FIVE_HOUR_DEVIATIONS)
        if not hurried:
            need = max(need, min(SESSION_MOST, SESSION_RATE * (end - now) / HOUR))
        return min(1.0, max(need, 1 - FIVE_HOUR_SPENT) + self._extra_reserve)

    def _seven_day_reserve(self, now: float, end: float, expected: float, later: float) -> float:
        size = self._meter.windows_per_week
        need = self._habits.need(now, end, WEEK_DEVIATIONS)
        crunch = CRUNCH_FACTOR * expected + CRUNCH_SHARE * size * (end - now) / WEEK
        need = max(need, min(crunch, expected + later))
        return min(1.0, need / size + ROUNDING + self._extra_reserve)
