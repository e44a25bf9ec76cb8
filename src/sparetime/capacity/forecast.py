"""The user's habits by hour of the week, and what they may need between two times.

Amounts are in five-hour windows. Hours are counted from the Unix epoch, so no time zone and no
working week is assumed.
"""

from __future__ import annotations

from itertools import accumulate
from math import sqrt
from typing import Any

from sparetime.capacity.windows import HOUR, WEEK

WEEK_HOURS = 168

# A stranger is taken to use five windows a week, at any hour, in large bursts.
PRIOR_RATE = 5 / WEEK_HOURS
PRIOR_BURST = 0.4
PRIOR_PACE = 0.14
# Each estimate leans on a broader one, which counts for this many observed hours: an hour of the week
# on that hour of any day, that on the user's overall rate, and that on the prior.
DAY_PATTERN_WEIGHT = 0.7
OVERALL_WEIGHT = 0.5
PRIOR_WEIGHT = 48.0
PRIOR_BURST_WEIGHT = 1.0
# The share of the prior that stays as an hour's floor for each time that hour has been seen.
UNFAMILIAR = 0.15
# People start early and finish late, so each hour lends this share to each neighbour.
BLUR = 0.2
# The share of its weight that an hour's history keeps each time that hour is seen again.
WEEKLY_MEMORY = 0.88
# The share of a day's excess over habit that is expected again at that hour on the next days.
SURPRISE_CARRY = 0.25
# Use beyond habit is remembered for about this many hours, which spans a night between two long days.
EXCESS_HOURS = 36.0
# Forecast errors within about this many hours belong to one burst.
BURST_HOURS = 8.0
BURST_MEMORY_WINDOWS = 20.0
# Use spread over a gap looks smoother than it was, so bursts are judged from hours mostly seen, and
# the pace has a floor.
MOSTLY_SEEN = 0.5
SLOWEST_PACE = 0.1
# A jump in the few seconds seen of an hour is no rate for the whole of it.
FASTEST_PACE = 2.0
# A burst takes time, so only part of one fits into a short stretch.
BURST_BUILD_HOURS = 2.0
# After this many silent hours the user is away, which says little about their habits when back.
AWAY_AFTER_HOURS = 72
AWAY_WEIGHT = 0.15
# A rise over a longer gap tells how much was used but not when, and counts for proportionally less.
PLACEABLE_GAP = 12 * HOUR


class Habits:
    def __init__(self) -> None:
        self._used = [0.0] * WEEK_HOURS
        self._seen = [0.0] * WEEK_HOURS
        self._surprise = [0.0] * 24
        self.excess = 0.0
        self._error = 0.0
        self._squared_errors = PRIOR_BURST * PRIOR_BURST_WEIGHT
        self._squared_use = PRIOR_PACE * PRIOR_BURST_WEIGHT
        self._total_use = PRIOR_BURST_WEIGHT
        self._silent_hours = 0
        # The hour in progress, which joins the history once it is over.
        self._hour = 0
        self._hour_used = self._hour_seen = 0.0
        self._refresh()

    @property
    def burst(self) -> float:
        """The variance of the user's use for each window expected: about one unforeseen session."""
        return self._squared_errors / self._total_use

    @property
    def pace(self) -> float:
        """Windows an hour while the user works: the hourly use, weighted by use."""
        return max(SLOWEST_PACE, self._squared_use / self._total_use)

    def expected(self, start: float, end: float) -> float:
        return self._total_until(end) - self._total_until(start)

    def need(self, start: float, end: float, deviations: float) -> float:
        """The expected use plus so many standard deviations."""
        mean, hours = self.expected(start, end), (end - start) / HOUR
        if mean <= 0:
            return 0.0
        return mean + deviations * sqrt(mean * self.burst * hours / (hours + BURST_BUILD_HOURS))

    def learn(self, start: float, end: float, used: float) -> None:
        """Records all the user's use between two times, spread as their habits suggest."""
        if end <= start:
            self._hour_used += used
            return
        hour = int(start // HOUR)
        if hour == self._hour and end <= (hour + 1) * HOUR:
            self._hour_used += used
            self._hour_seen += (end - start) / HOUR
            return
        weight = min(1.0, PLACEABLE_GAP / (end - start))
        scale = used / max(self.expected(start, end), 1e-12)
        closed = False
        for hour in range(int(max(start, end - WEEK) // HOUR), int(end // HOUR) + 1):
            seen = weight * (min(end, (hour + 1) * HOUR) - max(start, hour * HOUR)) / HOUR
            if hour != self._hour:
                self._close_hour()
                self._hour, closed = hour, True
            self._hour_used += scale * self._rates[hour % WEEK_HOURS] * seen
            self._hour_seen += seen
        if closed:
            self._refresh()

    def _close_hour(self) -> None:
        used, seen, slot = self._hour_used, self._hour_seen, self._hour % WEEK_HOURS
        self._hour_used = self._hour_seen = 0.0
        if not seen:
            return
        used = min(used, FASTEST_PACE * seen)
        self._silent_hours = 0 if used else self._silent_hours + 1
        if self._silent_hours > AWAY_AFTER_HOURS:
            seen *= AWAY_WEIGHT
        error = used - self._usual[slot] * seen
        self.excess = max(0.0, self.excess * (1 - 1 / EXCESS_HOURS) + error)
        if seen > MOSTLY_SEEN:
            self._learn_burst(error, used)
        self._surprise[slot % 24] += SURPRISE_CARRY * (error - self._surprise[slot % 24] * seen)
        keep = WEEKLY_MEMORY**seen
        # Rounded to keep the stored state small.
        self._used[slot] = round(self._used[slot] * keep + used, 4)
        self._seen[slot] = round(self._seen[slot] * keep + seen, 3)

    def _learn_burst(self, error: float, used: float) -> None:
        self._error = self._error * (1 - 1 / BURST_HOURS) + error
        keep = min(1.0, BURST_MEMORY_WINDOWS / self._total_use)
        # A fading sum holds each error's square for half its time constant.
        self._squared_errors = self._squared_errors * keep + self._error**2 / (BURST_HOURS / 2)
        self._squared_use = self._squared_use * keep + used**2
        self._total_use = self._total_use * keep + used

    def _refresh(self) -> None:
        used, seen = self._used, self._seen
        overall = (sum(used) + PRIOR_RATE * PRIOR_WEIGHT) / (sum(seen) + PRIOR_WEIGHT)
        daily = [
            (sum(used[hour::24]) + overall * OVERALL_WEIGHT) / (sum(seen[hour::24]) + OVERALL_WEIGHT)
            for hour in range(24)
        ]
        sharp = [
            (used[slot] + daily[slot % 24] * DAY_PATTERN_WEIGHT) / (seen[slot] + DAY_PATTERN_WEIGHT)
            for slot in range(WEEK_HOURS)
        ]
        # A quiet weekend says nothing of Monday: an hour keeps the prior as a floor until it is seen.
        sharp = [max(sharp[slot], PRIOR_RATE * UNFAMILIAR ** seen[slot]) for slot in range(WEEK_HOURS)]
        self._usual = [
            (1 - 2 * BLUR) * sharp[slot] + BLUR * (sharp[slot - 1] + sharp[slot + 1 - WEEK_HOURS])
            for slot in range(WEEK_HOURS)
        ]
        # Only an excess carries over: a quiet day is no promise of another.
        excess = [max(0.0, surprise) for surprise in self._surprise]
        self._rates = [self._usual[slot] + excess[slot % 24] for slot in range(WEEK_HOURS)]
        self._totals = list(accumulate(self._rates, initial=0.0))

    def _total_until(self, time: float) -> float:
        weeks, hours = divmod(time / HOUR, WEEK_HOURS)
        slot = int(hours)
        return weeks * self._totals[-1] + self._totals[slot] + self._rates[slot] * (hours - slot)

    def state(self) -> dict[str, Any]:
        return {
            "used": self._used.copy(),
            "seen": self._seen.copy(),
            "surprise": self._surprise.copy(),
            "excess": self.excess,
            "errors": [self._error, self._squared_errors, self._squared_use, self._total_use],
            "hour": [self._hour, self._hour_used, self._hour_seen, self._silent_hours],
        }

    def restore(self, state: dict[str, Any]) -> None:
        self._used, self._seen = list(state["used"]), list(state["seen"])
        self._surprise, self.excess = list(state["surprise"]), state["excess"]
        self._error, self._squared_errors, self._squared_use, self._total_use = state["errors"]
        self._hour, self._hour_used, self._hour_seen, self._silent_hours = state["hour"]
        self._refresh()
