"""How much of a window is kept for the user, as a share of it."""

from math import inf, sqrt
from typing import NamedTuple

from sparetime.capacity.knowledge import Knowledge
from sparetime.capacity.windows import DAY, HOUR, ROUNDING, Window

# The week keeps the user's expected use and this many standard deviations,
CAUTION = 1.4
# and this many times the cost of the waiting work, so that a little is let in more readily than a lot,
BACKLOG_WEIGHT = 1.6
# but never more deviations than this.
MOST_CAUTION = 20
# Near its reset it keeps this many times the expected use, and this share of what agents could still burn.
LAST_DAYS_MARGIN, CATCH_UP = 1.65, 0.67
# Agents are kept out of this many times the share of the short windows that the user takes.
CROWDING = 2.5
# A short window keeps the expected use and this many standard deviations.
SESSION_CAUTION = 2.0

# A session under way is expected to last this many more hours,
SESSION_HOURS = 2.0
# and this share of the last day's use beyond habit is expected again.
EXCESS_CARRY = 1.0

# On the first night, and while habits are a guess, agents may take this share of the week in a day,
FIRST_NIGHT, FIRST_NIGHT_LASTS = 0.1, 20 * HOUR
# if the user is left one deviation, this share of an even pace, and this share of a short window.
EVEN_PACE, FIRST_NIGHT_SESSION = 0.8, 0.5


class Reserve(NamedTuple):
    share: float
    usual: float  # what the user is expected to use before the reset
    for_backlog: float = 0.0  # the part that is kept only because so much work waits


def floor(known: Knowledge, window: Window) -> float:
    """What no spare work touches: room to stop in, the reply that no reading shows yet, and one more."""
    return max(0.05 if window.short else ROUNDING, 2 * known.in_flight.get(window.name, 0.0))


def for_a_session(known: Knowledge, window: Window, now: float) -> Reserve:
    habits, rate, end = known.habits, known.rates[window.name].user, window.ends_at(now)
    hours = max(0.0, end - now) / HOUR
    usual = max(0.0, habits.expected(now, end)) + _under_way(known, now, hours)
    share = rate * (usual + SESSION_CAUTION * sqrt(usual * habits.pace * hours))
    return Reserve(min(share, FIRST_NIGHT_SESSION) if habits.guess else share, rate * usual)


def for_days(
    known: Knowledge, window: Window, now: float, waiting_usd: float, agents_speed: float
) -> Reserve:
    """`agents_speed` is what all the slots together spend in an hour.

    Against infinite waiting work, all is kept but what would otherwise expire.
    """
    habits, rate, end = known.habits, known.rates[window.name], window.ends_at(now)
    hours = max(0.0, end - now) / HOUR
    excess = max(0.0, known.user_last_day - habits.expected(now - DAY, now))
    usual = max(0.0, habits.expected(now, end))
    expected = usual + _under_way(known, now, hours) + EXCESS_CARRY * excess * hours / (hours + 24)
    mean, deviation = rate.user * expected, rate.user * sqrt(expected * habits.burst)

    burnable = rate.agents * _burnable(known, hours, expected, agents_speed)
    most = min(mean + MOST_CAUTION * deviation, LAST_DAYS_MARGIN * mean + CATCH_UP * burnable)
    need = min(most, mean + CAUTION * deviation)
    if waiting_usd < inf and (habits.guess or now < known.first_read_at + FIRST_NIGHT_LASTS):
        ration = FIRST_NIGHT - rate.agents * known.agents_last_day
        even_pace = EVEN_PACE * (end - now) / window.length
        most = min(most, max(1 - window.used - ration, mean + deviation, even_pace))
    share = min(most, need + BACKLOG_WEIGHT * rate.agents * waiting_usd)
    return Reserve(share, rate.user * usual, max(0.0, share - need))


def _under_way(known: Knowledge, now: float, hours: float) -> float:
    """The dollars still to come from a session that the user is in."""
    pace = max(known.user_last_hour, known.habits.pace if now < known.user_until else 0.0)
    return pace * SESSION_HOURS * hours / (hours + SESSION_HOURS)


def _burnable(known: Knowledge, hours: float, users_usd: float, agents_speed: float) -> float:
    """The dollars that agents could spend in the hours left, in the short windows that the user leaves."""
    dollars = agents_speed * hours if hours else 0.0
    for window in known.windows:
        if window.short and not window.model:
            rate = known.rates[window.name]
            dollars = min(
                dollars,
                max(0.0, hours * HOUR / window.length - CROWDING * rate.user * users_usd) / rate.agents,
            )
    return known.uptime * dollars
