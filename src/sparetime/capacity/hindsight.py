"""Who used the week, hour by hour, beside what had been forecast for the user."""

from typing import NamedTuple

from sparetime.capacity.ledger import WEEK_HOURS, hour_of
from sparetime.capacity.meter import Meter
from sparetime.capacity.windows import HOUR


class PastHour(NamedTuple):
    """Amounts are shares of the week."""

    start: float
    you: float
    agents: float
    expected: float  # of the user, from the history up to the start of that week


def past_hours(meter: Meter, start: float, now: float) -> list[PastHour]:
    """Use between two distant readings is dated by the transcripts, or else spread evenly."""
    accounts, main = meter.accounts(now), meter.knowledge(now).main
    if not accounts or not main:
        return []
    ledger, rate = meter.ledger, accounts.rates[main.name]
    a_reset = round(main.ends_at(now) / HOUR)
    hours: list[PastHour] = []
    for hour in range(max(accounts.first_hour, hour_of(start)), hour_of(now) + 1):
        into_the_week = (hour - a_reset) % WEEK_HOURS
        if not hours or not into_the_week:
            habits = meter.habits_from(accounts, (hour - into_the_week) * HOUR)
        you, agents = rate.user * ledger.user.get(hour, 0.0), rate.agents * ledger.agents.get(hour, 0.0)
        rise = accounts.rises.get(hour, you + agents)
        by_agents = rise * agents / (you + agents) if agents else 0.0
        expected = rate.user * habits.expected(hour * HOUR, (hour + 1) * HOUR)
        hours.append(PastHour(hour * HOUR, rise - by_agents, by_agents, expected))
    return hours
