"""How much of a window is kept for the user, as a share of it."""

from math import inf, sqrt
from typing import NamedTuple

from sparetime.capacity.knowledge import Knowledge
from sparetime.capacity.windows import DAY, HOUR, ROUNDING, WEEK, Window

# The week keeps the user's expected use and this many standard deviations,
CAUTION = 0.6
# and this many times the cost of the backlog, so that a little is let in more readily than a lot.
BACKLOG_WEIGHT = 2.5
# At its start it also keeps room for this many of the user's bursts, which is where the risk lies,
BURSTS = 1.75
# and this many times what a busy week of theirs takes beyond this share. Both shrink evenly until the reset.
BUSY_WEIGHT, ROOMY_WEEK = 12.0, 0.75
# All that together is never more deviations than this.
MOST_CAUTION = 20
# Near its reset it keeps this many times the expected use, and this share of what agents could still burn.
LAST_DAYS_MARGIN, CATCH_UP = 1.65, 0.67
# Agents are kept out of this many times the share of the short windows that the user takes.
CROWDING = 2.5

# A short window keeps this many times the expected use, and this many standard deviations.
SESSION_MARGIN, SESSION_CAUTION = 1.7, 1.25
# For each hour that it has left, it keeps this share from a queue that can as well begin later.
SESSION_PACING = 0.15
# A session under way is expected to last this many more hours.
SESSION_HOURS = 2.0

# Work is tonight's for this long, and up to this share of the week. The rest is backlog.
NIGHT, NIGHTS_WORK = 10 * HOUR, 0.1
# On the first night, and while habits are a guess, agents may take a night's work in this long,
FIRST_NIGHT_LASTS = 20 * HOUR
# if the user is left their expected use with its margin, this share of an even pace, and this of five hours.
EVEN_PACE, FIRST_NIGHT_SESSION = 0.8, 0.5


class Reserve(NamedTuple):
    share: float
    usual: float  # what the user is expected to use before the reset
    for_backlog: float = 0.0  # the part that is kept only because so much work waits
    for_busy_weeks: float = 0.0  # the part that is kept only because the user may need the whole window


def floor(known: Knowledge, window: Window) -> float:
    """What no spare work touches: room to stop in, the reply that no reading shows yet, and one more."""
    return max(0.05 if window.short else ROUNDING, 2 * known.in_flight.get(window.name, 0.0))


def for_a_session(known: Knowledge, window: Window, now: float, queued_usd: float) -> Reserve:
    """`queued_usd` waits behind the task that is about to begin.

    What it spends late in the window is the least likely to be missed, and is spent all the same.
    """
    habits, rate, end = known.habits, known.rates[window.name], window.ends_at(now)
    hours = max(0.0, end - now) / HOUR
    usual = max(0.0, habits.expected(now, end)) + _under_way(known, now, hours)
    share = rate.user * (SESSION_MARGIN * usual + SESSION_CAUTION * sqrt(usual * habits.pace * hours))
    # Waiting would put off the reset of a window that is not open, and waste a week that ends first.
    if window.resets_at and known.main and end <= known.main.ends_at(now):
        share += min(SESSION_PACING * hours, BACKLOG_WEIGHT * rate.agents * queued_usd)
    return Reserve(min(share, FIRST_NIGHT_SESSION) if habits.guess else share, rate.user * usual)


def for_days(
    known: Knowledge, window: Window, now: float, waiting_usd: float, recent_usd: float, agents_speed: float
) -> Reserve:
    """`recent_usd` of the waiting work is less than a night old.

    `agents_speed` is what all the slots together spend in an hour. Against infinite waiting work, all is
    kept but what would otherwise expire.
    """
    habits, rate, end = known.habits, known.rates[window.name], window.ends_at(now)
    hours = max(0.0, end - now) / HOUR
    # The last day's use beyond habit is expected once more.
    excess = max(0.0, known.user_last_day - habits.expected(now - DAY, now))
    usual = max(0.0, habits.expected(now, end))
    expected = usual + _under_way(known, now, hours) + excess * hours / (hours + 24)
    mean, deviation = rate.user * expected, rate.user * sqrt(expected * habits.burst)
    likely, time_left = mean + CAUTION * deviation, hours * HOUR / window.length

    burnable = rate.agents * _burnable(known, hours, expected, agents_speed)
    most = min(mean + MOST_CAUTION * deviation, LAST_DAYS_MARGIN * mean + CATCH_UP * burnable)
    if waiting_usd < inf and (habits.guess or now < known.first_read_at + FIRST_NIGHT_LASTS):
        ration = NIGHTS_WORK - rate.agents * known.agents_last_day
        most = min(most, max(1 - window.used - ration, likely, EVEN_PACE * time_left))

    backlog = rate.agents * waiting_usd - min(NIGHTS_WORK, rate.agents * recent_usd)
    need = min(most, likely + time_left * BURSTS * rate.user * habits.burst)
    busy = min(most - need, time_left * BUSY_WEIGHT * max(0.0, _busy_week(known, window) - ROOMY_WEEK))
    queue = min(most - need - busy, BACKLOG_WEIGHT * max(0.0, backlog))
    return Reserve(need + busy + queue, rate.user * usual, queue, busy)


def _busy_week(known: Knowledge, window: Window) -> float:
    """The share that the user would take if their days off were average days.

    Where that nears the limit, the limit has cut their past weeks short, and they want more than those show.
    """
    usual = known.habits.totals[-1] * window.length / WEEK
    return known.rates[window.name].user * usual * (1 + known.habits.days_off)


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
