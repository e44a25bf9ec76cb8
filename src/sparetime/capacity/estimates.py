"""What a task is likely to cost and how long it is likely to take, from the tasks before it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sparetime.capacity.windows import HOUR

# The latest tasks that an estimate is drawn from.
SAMPLES = 30
# A broader estimate counts for this many tasks of a narrower one.
BROADER_WEIGHT = 1.0
# A task that has outrun its estimate is taken to need this share of what it has used, again.
OVERRUN = 0.3


class Cost(NamedTuple):
    usd: float  # at API prices
    seconds: float

    @property
    def usd_per_hour(self) -> float:
        return self.usd / max(1.0, self.seconds) * HOUR

    def after(self, spent: "Cost") -> "Cost":
        """What is left of this estimate once a task has spent so much."""
        return Cost(
            max(self.usd - spent.usd, OVERRUN * spent.usd),
            max(self.seconds - spent.seconds, OVERRUN * spent.seconds),
        )


# Published figures for a ticket taken to a merged change: about $5, at about $14 an hour.
FIRST_GUESS = Cost(5.0, 5.0 / 14 * HOUR)


def estimate(groups: Iterable[Sequence[Cost]]) -> Cost:
    """`groups` are finished tasks, from the broadest to the most alike: any, the project's, its model's."""
    guess = FIRST_GUESS
    for costs in filter(None, groups):
        # The first guess knows nothing of this user, so it fades faster than their own tasks do.
        weight = BROADER_WEIGHT / len(costs) if guess is FIRST_GUESS else BROADER_WEIGHT
        totals = (sum(column) for column in zip(*costs, strict=True))
        guess = Cost(
            *(
                (total + weight * prior) / (len(costs) + weight)
                for total, prior in zip(totals, guess, strict=True)
            )
        )
    return guess
