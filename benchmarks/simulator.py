"""Scores a policy: how much spare plan capacity it uses, and how much it costs the user.

The world is a model, and its sizes are assumptions. A five-hour window opens at the first request
after the last one ended and holds 1.0; a fixed week holds 6 to 12 of them; either at its cap refuses
everyone. Readings are rounded down to whole percents. The backlog never runs out, and a policy
starts with no history.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Iterable
from typing import NamedTuple, Protocol

from benchmarks.personas import Persona

STEP, HOUR, DAY = 300, 3600, 86400
WINDOW, WEEK, WEEKS = 5 * HOUR, 7 * DAY, 12
MONDAY = 1798416000  # 2026-12-28 00:00 UTC


class View(NamedTuple):
    now: float
    five_hour: float
    five_hour_reset: float | None  # None while no window is open
    seven_day: float
    seven_day_reset: float
    user_active: bool  # the user sent a request from this machine during the last step
    agents_ran: int  # during the last step
    max_slots: int


class Policy(Protocol):
    def slots(self, view: View) -> int:
        """How many agents may run during the next step."""


class Totals(NamedTuple):
    """In windows."""

    capacity: float
    asked: float
    served: float
    work: float
    early_work: float


class Score(NamedTuple):
    harvest: float  # agent work / what the user, alone, leaves of the weekly caps
    harm: float  # user demand refused beyond what is refused with no agent / all user demand
    early: float  # the share of agent work done in the first half of a plan week


class Never:
    def slots(self, view: View) -> int:
        return 0


class RunUntilLimit:
    """Runs whenever it can and waits out each limit."""

    def slots(self, view: View) -> int:
        return 1


class PingAndBurn:
    """queue-worker's rule: keep a window open; with 30% left and an hour to go, burn to the reset."""

    def __init__(self) -> None:
        self.until = 0.0

    def slots(self, view: View) -> int:
        if view.five_hour_reset is None:
            return 1
        if view.five_hour <= 0.7 and view.five_hour_reset - view.now <= HOUR:
            self.until = view.five_hour_reset
        return int(view.now < self.until)


def demand(persona: Persona, rng: random.Random, weeks: int) -> tuple[list[float], set[int]]:
    """What the user wants in each step, and the steps in which they work on this machine."""
    wanted, here = [0.0] * ((weeks + 2) * WEEK // STEP), set()
    spells = [(rng.randrange(14, 70), spell) for spell in persona.spells]
    for day in range((weeks + 1) * 7):
        current = (spell.habits for start, spell in spells if start <= day < start + spell.days)
        for habit in next(current, persona.habits):
            if day % 7 not in habit.days or rng.random() > habit.chance:
                continue
            first = int((day * DAY + (habit.start_hour + rng.gauss(0, 0.7)) * HOUR) // STEP)
            length = int(habit.hours * rng.uniform(0.6, 1.3) * HOUR // STEP)
            rate = habit.windows_per_hour * rng.lognormvariate(-0.08, 0.4) * STEP / HOUR
            elsewhere = persona.elsewhere and rng.random() < persona.elsewhere
            for step in range(first, first + length):
                if rng.random() < 0.7:
                    wanted[step] += rate / 0.7 * rng.expovariate(1)
                    if not elsewhere:
                        here.add(step)
    return wanted, here


def downtime(persona: Persona, rng: random.Random, steps: range) -> set[int]:
    """The steps in which the machine is asleep or off."""
    down = {step for step in steps if step * STEP // HOUR % 24 in persona.asleep}
    for _ in range(persona.outages):
        start = rng.choice(steps)
        down.update(range(start, start + int(rng.uniform(1, 4) * DAY // STEP)))
    return down


def live(policy: Policy, persona: Persona, seed: int, weeks: int = WEEKS) -> Totals:
    """One user's weeks with one policy."""
    rng = random.Random(seed)
    week_cap, max_slots = rng.uniform(6, 12), rng.choice((1, 2, 4))
    agent_rate = rng.uniform(0.15, 0.5) * STEP / HOUR
    first = rng.randrange(7 * 24) * HOUR // STEP
    steps = range(first, first + weeks * WEEK // STEP)
    wanted, here = demand(persona, rng, weeks)
    down = downtime(persona, rng, steps)
    window = week = asked = served = work = early_work = 0.0
    window_reset: float | None = None
    week_reset, ran = MONDAY + first * STEP + WEEK, 0
    for step in steps:
        now = MONDAY + step * STEP
        if window_reset is not None and now >= window_reset:
            window, window_reset = 0.0, None
        if now >= week_reset:
            week, week_reset = 0.0, week_reset + WEEK
        if step in down:
            ran = 0
        else:
            used = int(window * 100 + 1e-6) / 100, int(week / week_cap * 100 + 1e-6) / 100
            active = step > first and step - 1 in here
            view = View(now, used[0], window_reset, used[1], week_reset, active, ran, max_slots)
            ran = max(0, min(policy.slots(view), max_slots))
        user, agents = wanted[step], ran * agent_rate * rng.uniform(0.5, 1.5)
        asked += user
        if user + agents == 0:
            continue
        granted = min(1.0, max(0.0, min(1 - window, week_cap - week)) / (user + agents))
        if granted and window_reset is None:
            window_reset = now + WINDOW
        window += (user + agents) * granted
        week += (user + agents) * granted
        served += user * granted
        work += agents * granted
        early_work += agents * granted * (week_reset - now > WEEK / 2)
    return Totals(week_cap * weeks, asked, served, work, early_work)


def score(factory: Callable[[], Policy], persona: Persona, seeds: Iterable[int], weeks: int = WEEKS) -> Score:
    """Over several users of one persona, each compared with the same user alone."""
    work = early = spare = lost = asked = 0.0
    for seed in seeds:
        alone, shared = live(Never(), persona, seed, weeks), live(factory(), persona, seed, weeks)
        work += shared.work
        early += shared.early_work
        spare += alone.capacity - alone.served
        lost += alone.served - shared.served
        asked += alone.asked
    return Score(work / spare, lost / asked, early / work if work else 0.0)
