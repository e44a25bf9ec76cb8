"""How much of each window is kept for the user. Amounts are in five-hour windows."""

from sparetime.capacity.forecast import Habits
from sparetime.capacity.windows import DAY, FIVE_HOURS, HOUR, WEEK

# A reserve is never less than the user's expected use plus this many standard deviations.
WEEK_DEVIATIONS = 1.2
WINDOW_DEVIATIONS = 1.5

# History does not foresee a crunch, and its size owes nothing to the user's habits or plan. This much
# covers three very long days.
CRUNCH = 5.2
# With over half a week to go a crunch has time to run longer, so each further day adds about the most
# that a person uses in one.
CRUNCH_PER_DAY = 2.0
# Recent use that is further ahead of habit than one session may be a crunch beginning. This share of
# the rest is kept for each of the next few days.
ORDINARY_EXCESS, EXCESS_PER_DAY, EXCESS_DAYS = 0.3, 0.6, 3
# Agents are counted on for this share of their top speed in the hours that the user leaves free.
CATCH_UP = 0.55

# A five-hour window keeps enough for a session that starts now, at this multiple of the user's pace,
# and lasts to its reset. The cap leaves room to open a window, since only an open one runs down.
SESSION_PACE = 3.0
SESSION_CAP = 0.94
# In a hurry it keeps no more than this many hours at the user's pace, and only part of that in hours
# when they are at work less than this share of the time.
HURRIED_SESSION_HOURS = 3.2
RARELY, OFF_HOURS_SHARE = 0.03, 0.25


def burnable(habits: Habits, now: float, end: float, speed: float, uptime: float) -> float:
    """What agents that use `speed` windows an hour can count on burning by `end`."""
    free_hours = (end - now) / HOUR - habits.expected(now, end) / habits.pace
    # However fast they are, they get one window in five hours.
    return CATCH_UP * min(speed, HOUR / FIVE_HOURS) * uptime * max(0.0, free_hours)


def for_the_week(habits: Habits, now: float, end: float, burnable_later: float) -> float:
    """The user's need, topped up to a crunch for as long as agents could still burn the difference."""
    need = habits.need(now, end, WEEK_DEVIATIONS)
    crunch = CRUNCH + CRUNCH_PER_DAY * max(0.0, end - now - WEEK / 2) / DAY
    begun = EXCESS_PER_DAY * max(0.0, habits.excess - ORDINARY_EXCESS) * min(EXCESS_DAYS, (end - now) / DAY)
    return max(need, min(crunch, need + burnable_later)) + begun


def for_the_window(habits: Habits, now: float, end: float, hurried: bool) -> float:
    """`hurried` means that more of the week is spare than agents can burn before it resets."""
    if_working = habits.pace * (end - now) / HOUR
    session = min(SESSION_CAP, SESSION_PACE * if_working)
    if hurried:
        session = min(session, HURRIED_SESSION_HOURS * habits.pace)
        presence = min(1.0, habits.expected(now, end) / if_working / RARELY)
        session *= OFF_HOURS_SHARE + (1 - OFF_HOURS_SHARE) * presence
    return max(session, habits.need(now, end, WINDOW_DEVIATIONS))
