"""Simulated users: made-up habits, and replays of a trace file."""

import csv
import random
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from benchmarks.simulator import HOUR, MONDAY, STEP, STEPS, WEEK, Shape


class Habit(NamedTuple):
    days: tuple[int, ...]  # 0 is Monday
    start_hour: float
    hours: float
    chance: float


WEEKDAYS, WEEKEND = (0, 1, 2, 3, 4), (5, 6)
CRUNCH, CRUNCH_CHANCE = Habit(WEEKDAYS + WEEKEND, 10, 11, 1), 0.1  # three long days, in one week of ten


def persona(*habits: Habit) -> Shape:
    def shape(rng: random.Random) -> list[float]:
        wanted = [0.0] * (STEPS + WEEK // STEP)
        for week in range(STEPS * STEP // WEEK):
            mood = rng.lognormvariate(0, 0.25)
            crunch = rng.randrange(5) if rng.random() < CRUNCH_CHANCE else -7
            for day in range(7):
                for habit in (CRUNCH,) if 0 <= day - crunch < 3 else habits:
                    if day not in habit.days or rng.random() > habit.chance:
                        continue
                    hour = (week * 7 + day) * 24 + habit.start_hour + rng.gauss(0, 0.7)
                    first, rate = int(hour * HOUR // STEP), mood * rng.lognormvariate(0, 0.4)
                    for step in range(first, first + int(habit.hours * rng.uniform(0.6, 1.3) * HOUR // STEP)):
                        wanted[step] += rate * rng.expovariate(1) * (rng.random() < 0.7)
        return wanted[:STEPS]

    return shape


def recorded(path: Path) -> Shape:
    """A real person's `start,end,amount` rows, from a random one of their weeks, repeated if too few."""
    with path.open(encoding="utf-8-sig") as file:
        rows = sorted((_step(r["start"]), _step(r["end"]), float(r["amount"])) for r in csv.DictReader(file))
    week = WEEK // STEP
    length = max(1, round((rows[-1][1] - rows[0][0]) / week)) * week

    def shape(rng: random.Random) -> list[float]:
        cycle = [0.0] * length
        for first, end, amount in rows:
            weights = [
                rng.expovariate(1) * (rng.random() < 0.7) + 1e-9 * (not i) for i in range(max(1, end - first))
            ]
            for step, weight in enumerate(weights, first):
                cycle[step % length] += amount * weight / sum(weights)
        shift = rng.randrange(length // week) * week
        return [cycle[(step + shift) % length] for step in range(STEPS)]

    return shape


def _step(time: str) -> int:
    moment = datetime.fromisoformat(time.strip())
    return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - MONDAY) // STEP


# The policy's constants were chosen on these, and on three people's published usage.
TUNED_ON = {
    "office": persona(Habit(WEEKDAYS, 9, 3, 0.9), Habit(WEEKDAYS, 13.5, 4, 0.85)),
    "evenings": persona(Habit(WEEKDAYS, 20, 2.5, 0.6), Habit(WEEKEND, 11, 5, 0.6)),
    "erratic": persona(*(Habit(WEEKDAYS + WEEKEND, hour, 2, 0.25) for hour in (8, 13, 18, 23))),
    "night owl": persona(Habit((0, 1, 2, 3, 6), 22, 4, 0.75), Habit(WEEKEND, 14, 3, 0.3)),
    "sprinter": persona(Habit(WEEKDAYS, 10, 1, 0.7), Habit(WEEKDAYS, 15, 1, 0.7)),
}
# These served only to check them.
HELD_OUT = {
    "far east": persona(Habit(WEEKDAYS, 0.5, 8, 0.85), Habit((5,), 2, 3, 0.3)),
    "student": persona(Habit(WEEKDAYS + WEEKEND, 15, 3, 0.4), Habit(WEEKDAYS + WEEKEND, 22, 3, 0.3)),
    "freelancer": persona(Habit((0, 1, 3), 9, 8, 0.75), Habit(WEEKDAYS + WEEKEND, 20, 1, 0.3)),
    "weekender": persona(Habit(WEEKEND, 10, 8, 0.8), Habit(WEEKDAYS, 21, 1, 0.3)),
}
