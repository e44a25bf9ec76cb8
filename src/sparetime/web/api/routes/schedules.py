"""Routes for due times and repeats: what some words would be taken to mean, and moving one occurrence."""

from typing import Annotated

from fastapi import Query

from sparetime.queue import schedules
from sparetime.scheduling.repeats import Recurrence, first_times, in_words
from sparetime.web.api import bodies, shapes
from sparetime.web.api.base_shape import Shape
from sparetime.web.api.caller import Who
from sparetime.web.api.routing import Json, api_router

TIMES_SHOWN = 3

router = api_router()


class Schedule(Shape):
    due_at: float | None
    every: str | None
    """The rule that would be stored."""
    repeat: str | None
    """The rule in words."""
    zone: str | None
    """The zone that the repeat would keep."""
    next: list[float]
    """The first few times at which the task would be due."""


class Rescheduling(bodies.Body):
    at: float
    """The time of the occurrence, as the calendar has it."""
    to: str | float | None
    """Its new time, as for `due`. Null skips an occurrence of a repeat."""
    zone: bodies.Zone = None


@router.get("/schedule", response_model=Schedule)
def read_schedule(
    caller: Who, due: str = "", every: str = "", zone: Annotated[bodies.Zone, Query()] = None
) -> Json:
    """What `due` and `every` would mean for a new task. Nothing is stored."""
    now = caller.queue.now()
    fields = schedules.columns({"due": due, "every": every, "zone": zone}, now)
    first, rule = fields["due_at"], fields["every"]
    later = first_times(Recurrence(rule, fields["zone"]), max(first, now), TIMES_SHOWN - 1) if rule else []
    return {
        "due_at": first,
        "every": rule,
        "repeat": rule and in_words(rule),
        "zone": fields["zone"],
        "next": [first, *later] if first else [],
    }


@router.post("/tasks/{id}/occurrence", response_model=shapes.Task)
def reschedule(caller: Who, id: str, body: Rescheduling) -> Json:
    """Moves or skips one occurrence, and leaves the rest of a series as it is.

    Replies with the task that now stands for the occurrence, or after a skip with the series' own.
    """
    queue = caller.queue
    to = schedules.due_time(body.to, queue.now(), body.zone)
    return queue.views.task(queue.intake.reschedule(caller.id(id), body.at, to, caller.actor))
