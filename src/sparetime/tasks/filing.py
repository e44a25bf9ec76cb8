"""Putting a task away, and bringing it back: removal, the archive and quarantine."""

from typing import TYPE_CHECKING

from sparetime.errors import Conflict
from sparetime.tasks.moves import operator_only
from sparetime.tasks.records import OPEN, OPERATOR, Actor, Task
from sparetime.tasks.runs import STOP_WAIT_SECONDS
from sparetime.tasks.table import Key

if TYPE_CHECKING:
    from sparetime.tasks.queue import Queue


class Filing:
    def __init__(self, queue: "Queue") -> None:
        self._queue = queue

    def remove(self, key: Key, actor: Actor = OPERATOR) -> Task:
        """Deletes a task and its transcript, stopping its agent first. Its branch stays."""
        operator_only(actor, "remove a task")
        queue = self._queue
        task = queue.tasks.get(key)
        if queue.runs.current(task.id):
            queue.cancel(task.id, actor)
            queue.wait(task.id, STOP_WAIT_SECONDS)
        with queue.db.write():
            if queue.runs.current(task.id):
                raise Conflict(f"Task {task.id} is still stopping. Try again in a moment.")
            queue.tasks.delete(task, actor)
        if queue.home.workspace(task.id).exists():
            queue.workspaces.forget(task)
        return task

    def archive(self, key: Key, actor: Actor = OPERATOR) -> Task:
        """Hides a task from lists. Open work is cancelled, so that nothing hidden can run."""
        queue = self._queue
        with queue.db.write():
            task = queue.tasks.get(key)
            if task.state in OPEN:
                queue.cancel(task.id, actor, "Archived.")
            return queue.tasks.change(task.id, actor, "archive", archived=True)

    def unarchive(self, key: Key, actor: Actor = OPERATOR) -> Task:
        return self._queue.tasks.change(key, actor, "unarchive", archived=False)

    def quarantine(self, key: Key, actor: Actor = OPERATOR, note: str = "") -> Task:
        """Stops the task's run and keeps anyone from taking it, until it is restored."""
        operator_only(actor, "quarantine a task")
        queue = self._queue
        with queue.db.write():
            task = released(queue.tasks.get(key))
            if task.archived:
                raise Conflict(f"Task {task.id} is archived. Unarchive it first.")
            if queue.runs.current(task.id) and not queue.ask_to_stop(task, "pause"):
                queue.tasks.move(task.id, "pause", actor, resuming=True)
            return queue.tasks.change(task.id, actor, "quarantine", note, quarantined=True)

    def restore(self, key: Key, actor: Actor = OPERATOR, note: str = "") -> Task:
        operator_only(actor, "restore a task")
        queue = self._queue
        with queue.db.write():
            if not (task := queue.tasks.get(key)).quarantined:
                raise Conflict(f"Task {task.id} is not quarantined.")
            return queue.tasks.change(task.id, actor, "restore", note, quarantined=False)


def released(task: Task) -> Task:
    if task.quarantined:
        raise Conflict(f"Task {task.id} is quarantined. `sparetime restore {task.id}` releases it.")
    return task
