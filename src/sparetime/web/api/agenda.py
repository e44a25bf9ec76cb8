"""The calendar: when tasks are due, when series come round again, and when the plan's windows reset."""

from collections.abc import Iterator
from itertools import islice, takewhile
from typing import Literal, NamedTuple

from sparetime.capacity.windows import DAY, WEEK
from sparetime.errors import Invalid
from sparetime.scheduling.outlook import Capacity
from sparetime.scheduling.repeats import in_words
from sparetime.scheduling.series import times_after
from sparetime.scheduling.zones import day_of, zone_named
from sparetime.store.store import Store
from sparetime.store.tables.task_lists import Dated, Filter, TaskLists

MAX_DAYS = 400
MAX_TASKS = 2000
FOLDED_ABOVE = 200


class Occurrence(NamedTuple):
    at: float
    kind: Literal["due", "repeat", "five_hour_reset", "seven_day_reset"]
    title: str
    task_id: int | None = None
    state: str | None = None
    every: str | None = None
    repeat: str | None = None
    folded: bool = False


def agenda(
    store: Store, capacity: Capacity, filter: Filter, start: float, end: float, zone: str | None
) -> tuple[list[Occurrence], bool]:
    """What falls from `start` up to `end`, in order, and whether some was left out."""
    if not 0 <= end - start <= MAX_DAYS * DAY:
        raise Invalid(f"The end must come after the start, and within {MAX_DAYS} days of it.")
    zone_named(zone)
    lists = TaskLists(store.db)
    found = [_of(task, "due") for task in lists.due_between(filter, start, end, MAX_TASKS + 1)]
    for series in lists.series_before(filter, end, MAX_TASKS + 1):
        if len(found) > MAX_TASKS:
            break
        # A series that is behind catches up once, and then counts from now.
        found += _repeats(series, max(start - 1, series.due_at, store.now()), end, zone)
    resets = [reset for reset in _resets(capacity, end) if start <= reset.at < end]
    return sorted(found[:MAX_TASKS] + resets, key=lambda each: each.at), len(found) > MAX_TASKS


def _of(task: Dated, kind: Literal["due", "repeat"]) -> Occurrence:
    repeat = task.every and in_words(task.every)
    return Occurrence(task.due_at, kind, task.title, task.id, task.state, task.every, repeat)


def _repeats(series: Dated, after: float, end: float, zone: str | None) -> list[Occurrence]:
    """A series that comes too often to show whole is folded: it is given once for each day."""
    times = list(islice(takewhile(lambda at: at < end, times_after(series, after)), FOLDED_ABOVE + 1))
    if folded := len(times) > FOLDED_ABOVE:
        times = list(takewhile(lambda at: at < end, _first_of_each_day(series, after, zone)))
    each = _of(series, "repeat")._replace(folded=folded)
    return [each._replace(at=at) for at in times]


def _first_of_each_day(series: Dated, after: float, zone: str | None) -> Iterator[float]:
    while at := next(times_after(series, after), None):
        yield at
        after = day_of(at, zone).end - 1


def _resets(capacity: Capacity, end: float) -> Iterator[Occurrence]:
    """A five-hour window opens on first use, so only its next reset is known."""
    five_hour, seven_day = map(capacity.readings().latest().window, ("five_hour", "seven_day"))
    if five_hour and five_hour.resets_at:
        yield Occurrence(five_hour.resets_at, "five_hour_reset", "The five-hour window resets")
    if seven_day and (first := seven_day.resets_at):
        for week in range(int((end - first) // WEEK) + 1):
            yield Occurrence(first + week * WEEK, "seven_day_reset", "The week resets")
