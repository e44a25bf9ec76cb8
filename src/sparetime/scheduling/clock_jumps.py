"""Brings back what was booked while the clock was set far ahead, once the clock has been put right."""

from typing import Any

from sparetime.model.actor import RUNNER
from sparetime.model.task import Task
from sparetime.scheduling import series
from sparetime.store.store import Store

# More than hosts that share a queue will ever differ by, or each would book the other's series again.
TOLERANCE_SECONDS = 3600


def mend_clock_jump(store: Store) -> None:
    """Only such a clock leaves records with a time that is still to come."""
    future = store.now() + TOLERANCE_SECONDS
    if not store.history.reaches(future):
        return
    for task_id in store.line.put_off_after(future):
        with store.write():
            _bring_back(store, store.tasks.get(task_id))
    store.holds.drop_timed_after(future)


def _bring_back(store: Store, task: Task) -> None:
    now = store.now()
    if task.not_before != task.due_at:  # a back-off
        fields: dict[str, Any] = {"not_before": None}
    elif task.every and next(series.times_after(task, task.updated_at), None) == task.due_at:
        fields = series.due(next(series.times_after(task, now)), now)
    else:  # the user chose that time
        return
    store.tasks.change(task.id, RUNNER, "edit", "The clock went back, so it was booked again.", **fields)
