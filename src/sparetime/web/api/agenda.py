"""The calendar: when tasks are due, when series come round again, and when the plan's windows reset."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from sparetime.capacity.windows import DAY, WEEK
from sparetime.core import Queue
from sparetime.errors import Invalid
from sparetime.scheduling.repeats import Recurrence, upcoming
from sparetime.store.tables.task_lists import Filter, TaskLists

MAX_DAYS = 400
MAX_TASKS = 2000
MAX_REPEATS = 200


class Occurrence(NamedTuple):
    at: float
    kind: Literal["due", "repeat", "five_hour_reset", "seven_day_reset"]
    title: str
    task_id: int | None = None
    state: str | None = None
    every: str | None = None


def agenda(queue: Queue, filter: Filter, start: float, end: float) -> tuple[list[Occurrence], bool]:
    """What falls from `start` up to `end`, in order, and whether some was left out."""
    if not 0 <= end - start <= MAX_DAYS * DAY:
        raise Invalid(f"The end must come after the start, and within {MAX_DAYS} days of it.")
    lists = TaskLists(queue.store.db)
    due, series = (
        lists.due_between(filter, start, end, MAX_TASKS + 1),
        lists.series_before(filter, end, MAX_TASKS + 1),
    )
    found = [Occurrence(at, "due", title, id, state, every) for at, title, id, state, every, _ in due]
    cut = False
    for at, title, id, state, every, zone in series:
        # A series that is behind catches up once, and then counts from now.
        times = upcoming(Recurrence(every, zone), max(start, at + 1, queue.now()), end, MAX_REPEATS + 1)
        found += [Occurrence(time, "repeat", title, id, state, every) for time in times[:MAX_REPEATS]]
        cut = cut or len(times) > MAX_REPEATS
        if len(found) > MAX_TASKS:
            break
    resets = [reset for reset in _resets(queue, end) if start <= reset.at < end]
    return sorted(found[:MAX_TASKS] + resets, key=lambda each: each.at), cut or len(found) > MAX_TASKS


def _resets(queue: Queue, end: float) -> Iterator[Occurrence]:
    """A five-hour window opens on first use, so only its next reset is known."""
    _, five_hour, seven_day = queue.capacity.readings().latest()
    if five_hour and five_hour.resets_at:
        yield Occurrence(five_hour.resets_at, "five_hour_reset", "The five-hour window resets")
    if seven_day and (first := seven_day.resets_at):
        for week in range(int((end - first) // WEEK) + 1):
            yield Occurrence(first + week * WEEK, "seven_day_reset", "The week resets")
