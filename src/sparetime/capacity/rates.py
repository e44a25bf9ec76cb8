"""How far a dollar moves each window, and so what the user spent on other devices.

No plan's size is published, so each rate starts as a guess, and moves as far as the readings demand.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sparetime.capacity.ledger import HOURS_KEPT, WEEK_HOURS, Hourly, Ledger, hour_of
from sparetime.capacity.windows import ROUNDING, WEEK, Window

# Until the readings say otherwise, the user takes this share of a week, and a dollar at most that one.
GUESSED_LOAD = 0.5
DEAREST_DOLLAR = 0.008
# Until then too, a short window fills in this share of the time that its length suggests,
SHORT_WINDOW_FILL = 0.3
# and agents move it this much further than the same work in a terminal.
HEADLESS = 1.5
# Work differs in how far it moves a window. Only a rise beyond this much more was made elsewhere.
TOLERANCE = 1.2


class Rate(NamedTuple):
    """The share of a window that one dollar at API prices takes."""

    user: float
    agents: float


class Accounts(NamedTuple):
    """The ledger, explained. Amounts are the user's dollars on this machine and on any other."""

    rates: dict[str, Rate]
    first_hour: int
    use: list[float]
    rises: Hourly  # of the week, in shares


def explain(ledger: Ledger, main: Window, windows: Iterable[Window], now: float) -> Accounts:
    """Goes through the history a week at a time, so that a change of plan shows within days."""
    last = hour_of(now)
    rises = ledger.rises_of(main.name, 2 * DEAREST_DOLLAR * _scale(main))
    first = max(last - HOURS_KEPT, min((*rises, *ledger.user, last)))
    weeks = [range(max(first, end - WEEK_HOURS), end) for end in range(last + 1, first, -WEEK_HOURS)][::-1]

    weekly_usd = sum(ledger.user.values()) * WEEK_HOURS / max(WEEK_HOURS, last - first)
    guess = _scale(main) * min(DEAREST_DOLLAR, GUESSED_LOAD / max(weekly_usd, 1.0))
    rate, elsewhere = Rate(guess, guess), Hourly()
    for hours in weeks:
        read = [hour for hour in hours if hour in rises]
        rate = _fit_main(rate, rises, ledger, read)
        elsewhere |= _unexplained(rate, rises, ledger, read)

    # Hours that no reading covers are taken to be like the rest.
    usually = sum(elsewhere.values()) / max(1, len(rises))
    use = {
        hour: ledger.user.get(hour, 0.0)
        + (elsewhere.get(hour, 0.0) if hour in rises else usually) / rate.user
        for hour in range(first, last + 1)
    }
    rates = {main.name: rate}
    for window in windows:
        if window.name != main.name:
            rates[window.name] = _fit_other(window, rate, _scale(window) / _scale(main), ledger, use, weeks)
    return Accounts(rates, first, list(use.values()), rises)


def _scale(window: Window) -> float:
    """A guess at how many times faster than the week this window fills."""
    return WEEK / window.length * (SHORT_WINDOW_FILL if window.short else 1)


def _fit(guess: float, rise: float, dollars: float) -> float:
    """The rate nearest to the guess that agrees with readings in whole percents."""
    if dollars <= 0:
        return guess
    return min(max(guess, (rise - ROUNDING) / dollars), (max(0.0, rise) + ROUNDING) / dollars)


def _fit_user(guess: float, rises: Hourly, user: Hourly, agents: Hourly, hours: Sequence[int]) -> float:
    alone = [hour for hour in hours if user.get(hour) and hour not in agents]
    return _fit(guess, sum(rises[hour] for hour in alone), sum(user[hour] for hour in alone))


def _fit_agents(guess: Rate, rises: Hourly, user: Hourly, agents: Hourly, hours: Sequence[int]) -> Rate:
    busy = [hour for hour in hours if agents.get(hour, 0.0) > user.get(hour, 0.0)]
    rise = sum(rises[hour] - guess.user * user.get(hour, 0.0) for hour in busy)
    return Rate(guess.user, _fit(guess.agents, rise, sum(agents[hour] for hour in busy)))


def _fit_main(guess: Rate, rises: Hourly, ledger: Ledger, hours: Sequence[int]) -> Rate:
    """Whoever has spent too little to measure is taken to be like the other."""
    user, agents = ledger.user, ledger.agents
    active = [hour for hour in hours if hour in user or hour in agents]
    dollars = sum(user.get(hour, 0.0) + agents.get(hour, 0.0) for hour in active)
    both = _fit(guess.user, sum(rises[hour] for hour in active), dollars)
    by_user = _fit_user(both, rises, user, agents, active)
    return _fit_agents(
        Rate(by_user, min(both, max(guess.agents, DEAREST_DOLLAR))), rises, user, agents, active
    )


def _fit_other(
    window: Window, main: Rate, scale: float, ledger: Ledger, use: Hourly, weeks: Sequence[range]
) -> Rate:
    rises = ledger.rises_of(window.name, 4 * main.user * scale)
    by_user, by_agents = main.user * scale, main.agents * scale * (HEADLESS if window.short else 1)
    for hours in weeks[-2:]:
        read = [hour for hour in hours if hour in rises]
        by_user = _fit_user(by_user, rises, use, ledger.agents, read)
        by_agents = _fit_agents(Rate(by_user, by_agents), rises, use, ledger.agents, read).agents
    return Rate(by_user, by_agents)


def _unexplained(rate: Rate, rises: Hourly, ledger: Ledger, hours: Sequence[int]) -> Hourly:
    """The shares that no dollar here explains. A running balance cancels the readings' rounding."""
    found, balance = Hourly(), 0.0
    for hour in hours:
        explained = rate.user * ledger.user.get(hour, 0.0) + rate.agents * ledger.agents.get(hour, 0.0)
        balance = max(-ROUNDING, balance + rises[hour] - TOLERANCE * explained)
        if balance > 1.01 * ROUNDING:
            found[hour], balance = balance, 0.0
    return found
