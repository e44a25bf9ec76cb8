"""A repeating task is a series. Only its next occurrence is stored, and that books the one after it.

The booked task carries the rule, the zone in which it was typed, and the times that are to be skipped.
"""

from collections.abc import Iterator
from typing import Any, Protocol

from sparetime.errors import Conflict
from sparetime.model.actor import RUNNER, Actor
from sparetime.model.states import State
from sparetime.model.task import Task, names
from sparetime.store.store import Store

# What an occurrence takes over from the one before.
INHERITED = (
    *("title", "prompt", "dir", "host", "priority", "start", "tags", "source", "agent"),
    *("type", "folder", "level", "add_caps", "remove_caps", "mode", "may_ask", "model", "effort"),
    *("check_command", "check_proposed", "second_opinion", "dry_run", "max_minutes", "max_usd", "retries"),
)
INHERITED_OF_WORKSPACE = ("repo", "main_repo", "base", "base_commit", "remote", "mirrored")
NO_REPEAT = {"every": None, "zone": None, "skips": ""}
MAX_SKIPS = 1000


class Repeating(Protocol):
    @property
    def every(self) -> str | None: ...
    @property
    def zone(self) -> str | None: ...
    @property
    def skips(self) -> str: ...


def times_after(series: Repeating, after: float) -> Iterator[float]:
    """The times of a series that are later than `after`, but for those that were moved or skipped."""
    from sparetime.scheduling.repeats import Recurrence, times

    skipped = _skipped(series)
    return (at for at in times(Recurrence(str(series.every), str(series.zone)), after) if at not in skipped)


def is_on_schedule(series: Repeating, at: float | None) -> bool:
    """False for a time that the user chose, as with `--due friday --every hour`."""
    return bool(series.every and at and next(times_after(series, at - 1), None) == at)


def first_from(task: Task, time: float) -> float:
    """The time of a series' first occurrence that is no earlier than this."""
    if not task.every or not task.due_at:
        raise Conflict(f"Task {task.id} does not repeat. Use `sparetime edit {task.id} --due WHEN`.")
    return task.due_at if time <= task.due_at else next(times_after(task, time - 1), time)


def due(at: float | None, now: float) -> dict[str, Any]:
    """The fields of a task that is due then."""
    return {"due_at": at, "not_before": at if at and at > now else None}


def book_next(store: Store, task: Task) -> None:
    """Hands a series on. Counting from now makes any number of missed occurrences one catch-up."""
    _hand_on(store, task, next(times_after(task, max(store.now(), task.due_at or 0)), None))


def book_again(store: Store, task: Task) -> None:
    """For a task that is started by hand: that run is an extra one, and the series keeps its times."""
    if task.due_at and task.due_at > store.now():
        _hand_on(store, task, task.due_at)
    else:
        book_next(store, task)


def move_later_one(store: Store, task: Task, at: float, to: float | None, actor: Actor) -> Task:
    """Takes an occurrence that is not booked yet out of its series. With `to`, it becomes a task."""
    now = store.now()
    if at <= max(now, task.due_at or 0) or not is_on_schedule(task, at):
        raise Conflict(f"Task {task.id} has no occurrence at that time. It may have been moved already.")
    skips = _joined({at, *_skipped(task)}, now)
    if len(names(skips)) > MAX_SKIPS:
        raise Conflict(f"Task {task.id} skips {MAX_SKIPS} occurrences already. Change its repeat instead.")
    task = store.tasks.change(
        task.id, actor, "edit", f"{'Moved' if to else 'Skipped'} one occurrence.", skips=skips
    )
    return store.tasks.insert(actor, **_occurrence(task, to, now)) if to else task


def _hand_on(store: Store, task: Task, at: float | None) -> None:
    first = task.series or task.id
    if at:
        series = {
            "series": first,
            "every": task.every,
            "zone": task.zone,
            "skips": _joined(_skipped(task), at),
        }
        store.tasks.insert(RUNNER, **_occurrence(task, at, store.now()), **series)
    store.tasks.update(task.id, series=first, **NO_REPEAT)


def _occurrence(task: Task, at: float, now: float) -> dict[str, Any]:
    inherited = {name: getattr(task, name) for name in INHERITED}
    inherited |= {name: getattr(task.workspace, name) for name in INHERITED_OF_WORKSPACE}
    return inherited | {"state": State.PENDING} | due(at, now)


def _skipped(series: Repeating) -> set[float]:
    return set(map(float, names(series.skips)))


def _joined(times: set[float], after: float) -> str:
    return ",".join(f"{at:.0f}" for at in sorted(times) if at > after)
