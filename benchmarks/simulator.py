"""Scores an admission policy: is queued work done by morning, is spare capacity used, does the user pay?

A factory takes the user's last 30 days as their transcripts show them, a list of (time, dollars at API
prices), and returns an object with `slots(view: View) -> int`: how many agents may run for five minutes.
Each user lives three times: alone, with a few tasks queued on most evenings, and with a backlog that never
runs out. docs/capacity-policy.md defines the figures and lists the assumptions.
"""

from __future__ import annotations

import random
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

STEP, HOUR, DAY = 300, 3600, 86400
WINDOW, WEEK, NIGHT = 5 * HOUR, 7 * DAY, 10 * HOUR
WEEKS, HISTORY = 8, 30 * DAY
STEPS = (WEEKS + 7) * WEEK // STEP
MONDAY = 1798416000  # 2026-12-28 00:00 UTC

AGENT_USD_PER_HOUR, TASK_USD, COLD_RESUME_USD = 14.0, 5.0, 1.2
CACHE_LIFETIME = HOUR
ENDLESS = 1000
AGENT_WEIGHT = 1.5  # headless work counts this much more against the five-hour window


class Plan(NamedTuple):
    week_usd: float
    windows: float | None  # five-hour windows in a week; None if the plan has no such limit
    most_tasks: int  # in one evening; evening tasks come to about a fifth of a week


PLANS = {
    "Pro": Plan(150, 9, 2),
    "Max": Plan(540, 11, 9),
    "Max 20x": Plan(1100, 4, 20),
    "Ultra": Plan(1100, None, 20),
}
LOADS = (0.25, 0.5, 0.75)  # the share of a week that the user wants, on average


@dataclass(frozen=True, slots=True)
class View:
    now: float
    five_hour: float | None  # share used, 0 to 1; None if the plan has no such limit
    five_hour_reset: float | None  # None while no window is open
    seven_day: float
    seven_day_reset: float
    user_usd: float  # during the last step, by this machine's transcripts
    agent_usd: float
    agents_ran: int
    max_slots: int
    waiting: int  # unfinished tasks; or ENDLESS


class Policy(Protocol):
    def slots(self, view: View) -> int: ...


History = list[tuple[float, float]]
Factory = Callable[[History], Policy]
Shape = Callable[[random.Random], list[float]]  # demand in each step, in any unit


class User:
    def __init__(self, shape: Shape, plan: Plan, load: float, seed: int) -> None:
        rng = random.Random(f"{seed} {plan} {load}")
        wanted = shape(rng)
        scale = load * plan.week_usd * (STEPS * STEP / WEEK) / sum(wanted)
        self.plan, self.seed, self.wanted = plan, seed, [amount * scale for amount in wanted]
        self.max_slots, self.pace = rng.choice((1, 2, 2, 4)), rng.uniform(0.6, 1.4)
        self.week_reset = MONDAY + rng.randrange(7 * 24) * HOUR
        # On other devices, which no transcript shows.
        self.hidden_days = {day for day in range(STEPS * STEP // DAY) if rng.random() < 0.1}
        day, night = DAY // STEP, NIGHT // STEP
        by_time = [sum(self.wanted[step::day]) for step in range(day)] * 2
        bedtime = min(range(0, day, HOUR // STEP), key=lambda step: sum(by_time[step : step + night]))
        self.installed = (35 + rng.randrange(7)) * day + bedtime
        self.end = self.installed + WEEKS * WEEK // STEP
        self.evenings = {
            step: [TASK_USD * rng.lognormvariate(-0.32, 0.8) for _ in range(rng.randint(1, plan.most_tasks))]
            for step in range(self.installed, self.end - night, day)
            if step == self.installed or rng.random() < 0.6
        }


@dataclass
class Job:
    left: float
    queued: int
    last_ran: float | None = None


@dataclass
class Totals:
    """Amounts are shares of a week."""

    asked: float = 0.0
    served: float = 0.0
    work: float = 0.0
    spare: float = 0.0
    tasks: int = 0
    by_morning: int = 0
    first_night: bool = False


def live(user: User, factory: Factory, backlog: str) -> Totals:
    """`backlog` is "none", "evenings" or "endless"."""
    plan, rng, totals = user.plan, random.Random(user.seed), Totals()
    window_usd = plan.week_usd / plan.windows if plan.windows else float("inf")
    window = week = seen = burned = 0.0
    window_reset, week_reset, ran, policy = None, user.week_reset, 0, None
    history: History = []
    jobs: deque[Job] = deque()
    for step in range(user.end):
        now = MONDAY + step * STEP
        if window_reset is not None and now >= window_reset:
            window, window_reset = 0.0, None
        if now >= week_reset:
            totals.spare += (1 - week / plan.week_usd) * (step > user.installed)
            week, week_reset = 0.0, week_reset + WEEK
        if step == user.installed:
            policy = factory([(at, usd) for at, usd in history if at >= now - HISTORY])
        if policy and backlog != "none":
            if backlog == "evenings":
                jobs += (Job(cost, step) for cost in user.evenings.get(step, ()))
            while backlog == "endless" and len(jobs) < 2 * user.max_slots:
                jobs.append(Job(TASK_USD * rng.lognormvariate(-0.32, 0.8), step))
            five_hour = _shown(window / window_usd) if plan.windows else None
            waiting = ENDLESS if backlog == "endless" else len(jobs)
            limits = five_hour, window_reset, _shown(week / plan.week_usd), week_reset
            view = View(now, *limits, seen, burned, ran, user.max_slots, waiting)
            ran = max(0, min(policy.slots(view), user.max_slots, len(jobs)))
        wanted = user.wanted[step]
        each = AGENT_USD_PER_HOUR * user.pace * STEP / HOUR * rng.uniform(0.5, 1.5) if ran else 0.0
        seen = burned = granted = 0.0
        if wanted or ran:
            window_room = (window_usd - window) / (wanted + AGENT_WEIGHT * each * ran)
            granted = max(0.0, min(1.0, window_room, (plan.week_usd - week) / (wanted + each * ran)))
        if granted > 1e-9:
            for job in [jobs[slot] for slot in range(ran)]:
                if job.last_ran is not None and now - job.last_ran > CACHE_LIFETIME:
                    job.left += COLD_RESUME_USD
                    totals.work -= COLD_RESUME_USD / plan.week_usd
                spent = min(job.left, each * granted)
                job.left, job.last_ran, burned = job.left - spent, now, burned + spent
                if job.left <= 0:
                    jobs.remove(job)
                    totals.by_morning += step - job.queued < NIGHT // STEP
            window_reset = window_reset or (now + WINDOW if plan.windows else None)
            window += wanted * granted + AGENT_WEIGHT * burned
            week += wanted * granted + burned
            seen = wanted * granted * (step * STEP // DAY not in user.hidden_days)
            if seen and not policy:
                history.append((now, seen))
        if policy:
            totals.asked += wanted / plan.week_usd
            totals.served += wanted * granted / plan.week_usd
            totals.work += burned / plan.week_usd
        if step == user.installed + NIGHT // STEP - 1:
            totals.first_night = not jobs
    totals.tasks = sum(map(len, user.evenings.values()))
    return totals


def _shown(share: float) -> float:
    return int(share * 100 + 1e-6) / 100


class AtOnce:
    """Runs whenever it can and waits out each limit, as claude-code-queue does."""

    def __init__(self, history: History) -> None: ...

    def slots(self, view: View) -> int:
        return view.max_slots


class Thresholds(AtOnce):
    """Runs while the user is idle and both windows are under 80%, as most night schedulers do."""

    def slots(self, view: View) -> int:
        return view.max_slots * (not view.user_usd and max(view.five_hour or 0, view.seven_day) < 0.8)


class Score(NamedTuple):
    morning: float
    first: float
    evening_harm: float
    harvest: float
    endless_harm: float


def score(factory: Factory, users: Iterable[User]) -> Score:
    lives = [[live(user, factory, backlog) for backlog in ("none", "evenings", "endless")] for user in users]
    alone, evenings, endless = zip(*lives, strict=True)

    def total(runs: Iterable[Totals], field: str) -> float:
        return float(sum(getattr(run, field) for run in runs))

    served, asked = total(alone, "served"), total(alone, "asked")
    return Score(
        total(evenings, "by_morning") / total(evenings, "tasks"),
        total(evenings, "first_night") / len(lives),
        (served - total(evenings, "served")) / asked,
        total(endless, "work") / total(alone, "spare"),
        (served - total(endless, "served")) / asked,
    )


def everyone(people: Iterable[Shape], plan: Plan, load: float, seeds: Iterable[int]) -> Iterable[User]:
    return (User(shape, plan, load, seed * 100 + i) for seed in seeds for i, shape in enumerate(people))
