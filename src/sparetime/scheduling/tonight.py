"""What tonight holds, and why so much is kept, as the user is told."""

from typing import NamedTuple

from sparetime.capacity.reserves import Reserve
from sparetime.capacity.windows import ROUNDING, Window
from sparetime.times import briefly

# The share of a week that must be kept for one reason, for that reason to be worth giving.
WORTH_SAYING = 0.15


class Estimate(NamedTuple):
    usd: float  # at API prices
    seconds: float  # of one agent
    share: float | None  # of the week, once the plan has been read
    guess: bool  # no task has finished yet

    def __str__(self) -> str:
        return f"about {self.dollars}" + ("" if self.share is None else f", {self.of_the_week}")

    @property
    def dollars(self) -> str:
        return f"${self.usd:.{0 if self.usd >= 10 else 2}f} at API prices"

    @property
    def of_the_week(self) -> str:
        return f"{self.share or 0:.{0 if (self.share or 0) >= ROUNDING else 1}%} of your week"


class Tonight(NamedTuple):
    done: int | None  # None until the plan has been read
    tasks: int
    until: float
    cost: Estimate  # of those that are done by then
    why: str

    @property
    def summary(self) -> str:
        tasks, cost = f"{self.tasks} task{'s' * (self.tasks != 1)}", self.cost
        if not self.tasks:
            return "Nothing is queued."
        if self.done is None:
            return f"{tasks}, {cost}. How many fit is known once a runner has read the plan's usage."
        by = f"{self.done} of {tasks} by {briefly(self.until, self.until)}"
        if not self.done:
            return f"{by}."
        size = cost.dollars if cost.share is None else cost.of_the_week
        return f"{by}, about {size}{' (a guess, until a task has finished)' * cost.guess}."


def why_kept(window: Window, reserve: Reserve, guess: bool, extra: float, now: float) -> str:
    kept, by = min(reserve.share, max(0.0, 1 - window.used)), briefly(window.ends_at(now), now)
    if guess:
        why = f"{kept:.0%} of the week is kept for you. That is a guess, as your habits are not known yet."
    else:
        why = f"{kept:.0%} of the week is kept for you: you usually use {reserve.usual:.0%} more by {by}."
    if extra:
        why += f" Your `reserve` setting adds {extra:.0%}."
    # A part of the reserve may lie beyond what is left of the week.
    for_backlog = reserve.for_backlog - (reserve.share - kept)
    if reserve.for_busy_weeks + min(0.0, for_backlog) >= WORTH_SAYING:
        why += " More is kept as your busier weeks come near the limit."
    if for_backlog >= WORTH_SAYING:
        why += " More is kept while the queue is long."
    return why
