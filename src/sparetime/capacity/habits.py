"""The user's habits: what they spend in each hour of the week, and how far they stray from that.

Amounts are dollars at API prices. Hours count from the Unix epoch, so no zone or working week is assumed.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from sparetime.capacity.ledger import WEEK_HOURS
from sparetime.capacity.rates import GUESSED_LOAD
from sparetime.capacity.windows import HOUR, WEEK

# An hour's forecast is a mix of that hour of the week and that hour of any day, within these weights,
LEAST_WEEKLY, MOST_WEEKLY = 0.2, 0.8
# and this share of it is the mean of all hours.
ANY_HOUR = 0.1
# People start early and finish late, so each hour lends this share to each neighbour.
BLUR = 0.15
# Long days come in runs, so this share of a day's error counts again on the next.
PERSISTENCE = 0.8
# A day with less than this share of the mean is a day off.
DAY_OFF = 0.25

# A stranger's burst and pace, in shares of a week. The guess counts for this many hours of history.
STRANGER_BURST, STRANGER_PACE, STRANGER_HOURS = 0.12, 0.015, 72


class Habits(NamedTuple):
    totals: Sequence[float]  # the expected use from the start of a week to each of its hours
    burst: float  # the variance for each dollar expected: about the size of one unforeseen push
    pace: float  # dollars an hour while the user works
    guess: bool  # they have been watched for less than a week
    days_off: float = 0.0  # as a share of all days

    def expected(self, start: float, end: float) -> float:
        return self._until(end) - self._until(start)

    def _until(self, time: float) -> float:
        weeks, hours = divmod(time / HOUR, WEEK_HOURS)
        hour, totals = int(hours), self.totals
        return weeks * totals[-1] + totals[hour] + (totals[hour + 1] - totals[hour]) * (hours - hour)


def learn_habits(use: Sequence[float], first_hour: int, watched: float, week_usd: float) -> Habits:
    """From the use in each hour since `first_hour`. A stranger's habits fade as `watched` nears a week."""
    strange = max(0.0, 1 - watched / WEEK)
    weight = strange * STRANGER_HOURS / (STRANGER_HOURS + len(use))
    stranger = GUESSED_LOAD * week_usd / WEEK_HOURS
    hourly = [(1 - weight) * usual + weight * stranger for usual in _usual(use, first_hour)]
    mean = sum(hourly) / WEEK_HOURS
    pace = sum(dollars**2 for dollars in use) / (sum(use) or 1)
    # Use that was spread over a gap in the readings looks smoother than it was, so both have floors.
    return Habits(
        list(accumulate(hourly, initial=0.0)),
        max(_burst(use, first_hour, hourly), 6 * mean, strange * STRANGER_BURST * week_usd),
        max(pace, 2 * mean, strange * STRANGER_PACE * week_usd),
        strange > 0,
        (1 - strange) * _days_off(use),
    )


def _usual(use: Sequence[float], first_hour: int) -> list[float]:
    def mean_of(hour: int, period: int, otherwise: float) -> float:
        seen = use[(hour - first_hour) % period :: period]
        return sum(seen) / len(seen) if seen else otherwise

    overall = mean_of(0, 1, 0.0)
    daily = [mean_of(hour, 24, overall) for hour in range(24)]
    weekly = _repeating_weekly(use, first_hour, daily)
    sharp = [
        ANY_HOUR * overall
        + (1 - ANY_HOUR) * (weekly * mean_of(hour, WEEK_HOURS, usual) + (1 - weekly) * usual)
        for hour, usual in enumerate(daily * 7)
    ]
    return [
        (1 - 2 * BLUR) * sharp[hour] + BLUR * (sharp[hour - 1] + sharp[(hour + 1) % WEEK_HOURS])
        for hour in range(WEEK_HOURS)
    ]


def _repeating_weekly(use: Sequence[float], first_hour: int, daily: list[float]) -> float:
    """How much of the difference between weekdays comes back each week, and so is habit and not chance."""
    repeated = seen = 0.0
    for hour in range(WEEK_HOURS):
        gaps = [dollars - daily[hour % 24] for dollars in use[(hour - first_hour) % WEEK_HOURS :: WEEK_HOURS]]
        if (weeks := len(gaps)) > 1:
            repeated += (sum(gaps) ** 2 - sum([gap * gap for gap in gaps])) / (weeks * (weeks - 1))
            seen += (sum(gaps) / weeks) ** 2
    return min(MOST_WEEKLY, max(LEAST_WEEKLY, repeated / seen if seen else 0.0))


def _days_off(use: Sequence[float]) -> float:
    """Any 24 hours count as a day, since the user's may begin at any hour."""
    totals = list(accumulate(use, initial=0.0))
    days = [totals[hour] - totals[hour - 24] for hour in range(24, len(totals))]
    little = DAY_OFF * 24 * totals[-1] / max(1, len(use))
    return sum([dollars < little for dollars in days]) / max(1, len(days))


def _burst(use: Sequence[float], first_hour: int, hourly: list[float]) -> float:
    """Only days above the forecast count, since only those can run into a limit."""
    error = squares = 0.0
    two_weeks = hourly * 2
    for day in range(len(use) % 24, len(use), 24):
        hour = (first_hour + day) % WEEK_HOURS
        error = PERSISTENCE * error + sum(use[day : day + 24]) - sum(two_weeks[hour : hour + 24])
        squares += max(0.0, error) ** 2
    return 2 * squares * (1 - PERSISTENCE**2) / (sum(use) or 1)
