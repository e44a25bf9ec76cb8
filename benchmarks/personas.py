"""Simulated users. Rates are in five-hour windows, and every figure is an assumption."""

from __future__ import annotations

from typing import NamedTuple

WEEKDAYS, WEEKEND = (0, 1, 2, 3, 4), (5, 6)
EVERY_DAY = WEEKDAYS + WEEKEND


class Habit(NamedTuple):
    """A session that may happen on each of some days."""

    days: tuple[int, ...]  # 0 is Monday
    start_hour: float  # UTC
    hours: float
    chance: float
    windows_per_hour: float


class Spell(NamedTuple):
    """A run of days with other habits. It begins on a random day between the second and tenth weeks."""

    days: int
    habits: tuple[Habit, ...]


class Persona(NamedTuple):
    habits: tuple[Habit, ...]
    spells: tuple[Spell, ...] = ()
    # The share of sessions on another device, which show only in the readings.
    elsewhere: float = 0.0
    # Hours of the UTC day in which the machine sleeps: no readings and no agents.
    asleep: tuple[int, ...] = ()
    # How many times the machine is off for one to four days.
    outages: int = 0


def office(shift: float = 0.0, rate: float = 0.11) -> tuple[Habit, ...]:
    return Habit(WEEKDAYS, 9 + shift, 3, 0.9, rate), Habit(WEEKDAYS, 13.5 + shift, 4, 0.85, rate)


EVENINGS = (Habit(WEEKDAYS, 20, 2.5, 0.6, 0.15), Habit(WEEKEND, 11, 5, 0.6, 0.15))
HEAVY = (Habit(WEEKDAYS, 8.5, 9, 0.95, 0.13), Habit(WEEKEND, 14, 3, 0.3, 0.13))
ERRATIC = tuple(Habit(EVERY_DAY, hour, 2, 0.25, 0.2) for hour in (8, 13, 18, 23))
NIGHTS = (Habit((2, 3, 4, 5), 22, 8, 0.9, 0.11),)
FOR_GOOD = 1000

# The policy's constants were chosen on these users.
TUNING = {
    "office": Persona(office()),
    "evenings": Persona(EVENINGS),
    "heavy": Persona(HEAVY),
    "erratic": Persona(ERRATIC),
    "holiday": Persona(office(), (Spell(14, ()),)),
    "crunch": Persona(office(), (Spell(6, (Habit(EVERY_DAY, 9, 11, 0.95, 0.13),)),)),
    "new shift": Persona(office(), (Spell(FOR_GOOD, NIGHTS),)),
    "light": Persona((Habit(EVERY_DAY, 19, 1.5, 0.3, 0.1),)),
    "two devices": Persona(office(), elsewhere=0.4),
    "sprinter": Persona(tuple(Habit(WEEKDAYS, hour, 1, 0.5, 0.45) for hour in (10, 16))),
    "deadlines": Persona(EVENINGS, (Spell(3, (Habit(EVERY_DAY, 10, 12, 1.0, 0.15),)),) * 2),
    "far east": Persona(office(-9)),
    "night shift": Persona(NIGHTS),
    "weekender": Persona((Habit(WEEKEND, 10, 8, 0.8, 0.15),)),
    "very heavy": Persona((Habit((*WEEKDAYS, 5), 8, 10, 0.95, 0.14),)),
    "traveller": Persona(office(), (Spell(10, office(8)), Spell(7, ()))),
    "new job": Persona(EVENINGS, (Spell(FOR_GOOD, HEAVY),)),
    "release week": Persona(office(-4, 0.09), (Spell(5, (Habit(EVERY_DAY, 5, 10, 1.0, 0.14),)),)),
    "student": Persona((Habit(EVERY_DAY, 15, 3, 0.4, 0.12), Habit(EVERY_DAY, 22, 3, 0.3, 0.18))),
    "outages": Persona(office(5), outages=5),
    "laptop": Persona(office(), asleep=(0, 1, 2, 3, 4, 5, 6, 23)),
}

# These had no part in choosing them.
HELD_OUT = {
    "on call": Persona(
        office(3, 0.08), (Spell(2, tuple(Habit(EVERY_DAY, hour, 4, 0.9, 0.2) for hour in (2, 18))),) * 2
    ),
    "thesis": Persona(
        (Habit(WEEKDAYS, 2, 4, 0.7, 0.12),),
        (Spell(10, (Habit(EVERY_DAY, 1, 9, 0.9, 0.14),)), Spell(12, ())),
    ),
    "freelancer": Persona(
        (Habit((0, 1, 3), 16, 6, 0.7, 0.14), Habit(EVERY_DAY, 5, 1, 0.3, 0.35)), elsewhere=0.2
    ),
}
