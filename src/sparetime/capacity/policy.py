"""The default policy: keep what the user may need before each reset, and spend the rest."""

from __future__ import annotations

from math import ceil, inf
from typing import Any, NamedTuple, Protocol

from sparetime.capacity import reserves
from sparetime.capacity.meter import Split
from sparetime.capacity.observer import ExpectedUse, Observer
from sparetime.capacity.windows import (
    DAY,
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

# The prior alone would keep all of a new week, and strand the work that its reset was to release. So if a
# week turns over in the policy's first days, this share of the new one may be used in its first hour.
FIRST_DAYS = 3 * DAY
FINISHING_SHARE = 0.05

# A run is not paused at once, so each slot needs room for this long.
STOPPING_TIME = 3 * MINUTE
# Starting takes this much more room, in five-hour windows, than carrying on, so that runs do not flap.
START_MARGIN = 0.05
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

    def observe(
        self,
        reading: Reading,
        *,
        agent_seconds: float,
        user_active: bool,
        replies: int = 0,
        work_waited: bool = True,
    ) -> Split: ...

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

        None if usage is unknown, or if the user is expected to need all of this plan week and the next.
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
        seen = max(last_user_activity or 0.0, meter.user_active_at or 0.0)
        gone = seen + STEP_ASIDE if seen else 0.0
        if meter.unexplained_at:
            window_end = meter.five_hour and meter.five_hour.resets_at
            gone = max(gone, min(meter.unexplained_at + STEP_ASIDE, window_end or inf))
        return gone

    def _weigh(
        self, now: float, five_hour: Window, seven_day: Window, max_slots: int, running: int
    ) -> Decision:
        """The decision if the user is not working. Room is counted in five-hour windows."""
        window_end = max(five_hour.resets_at or now + FIVE_HOURS, now + MINUTE)
        week_end = seven_day.resets_at or now + WEEK
        size = self._meter.windows_per_week

        speed, finishing = self._meter.agent_rate * max_slots, self._finishing(now, week_end - WEEK)
        burnable = reserves.burnable(self._habits, now, week_end, speed, self._uptime)
        keep_week = reserves.for_the_week(self._habits, now, week_end, burnable) / size + ROUNDING
        keep_week = min(1.0, min(keep_week, 1 - FINISHING_SHARE if finishing else 1.0) + self._extra_reserve)
        week_room = (1 - seven_day.used - keep_week) * size
        hurried = finishing or week_room > burnable
        keep_window = reserves.for_the_window(self._habits, now, window_end, hurried)
        keep_window = min(1.0, max(keep_window, 1 - FIVE_HOUR_SPENT) + self._extra_reserve)
        window_room = 1 - five_hour.used - keep_window

        slots, margin = 0, 0.0 if running else START_MARGIN
        if seven_day.used >= SEVEN_DAY_SPENT:
            reason = "The weekly limit is spent, or nearly."
        elif five_hour.used >= FIVE_HOUR_SPENT or self._next_reply_may_fill(five_hour):
            reason = "The five-hour limit is spent, or nearly."
        elif week_room <= margin:
            reason = f"The {1 - seven_day.used:.0%} left of the week is kept for you."
        elif window_room <= margin:
            reason = f"The {1 - five_hour.used:.0%} left of the five-hour window is kept for you."
        else:
            wanted = self._slots_for(min(window_room, week_room), min(window_end, week_end) - now, running)
            # Past a reset, only runs under way carry on until the new window has been read.
            slots = max(0, min(max_slots, running if five_hour.ended(now) else wanted))
            reason = f"{max(ROUNDING, week_room / size):.0%} of the week is spare."
        return Decision(slots, reason, keep_window, keep_week)

    def _finishing(self, now: float, week_start: float) -> bool:
        return now < week_start + HOUR and 0 < week_start - self._meter.first_read_at < FIRST_DAYS

    def _next_reply_may_fill(self, five_hour: Window) -> bool:
        """Counts the reply that the latest reading does not show yet, and one more."""
        return five_hour.resets_at is not None and five_hour.used + 2 * self._meter.in_flight >= 1

    def _slots_for(self, room: float, seconds_left: float, running: int) -> int:
        """Enough slots to use the room in time, and no more than can stop within it."""
        agent_seconds = room / self._meter.agent_rate * HOUR
        wanted = ceil(agent_seconds / (FINISH_WITHIN * seconds_left))
        # A slot is added only with room to spare, and kept until the room is all but gone.
        added = min(wanted, int(agent_seconds / (2 * STOPPING_TIME)))
        kept = min(running, int(agent_seconds / STOPPING_TIME))
        return max(1, added, kept)
