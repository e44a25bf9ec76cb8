"""Putting a task away, and bringing it back: removal, the archive and quarantine."""

from sparetime.errors import Conflict
from sparetime.model.actor import OPERATOR, Actor, operator_only
from sparetime.model.run import STOP_WAIT_SECONDS
from sparetime.model.states import OPEN
from sparetime.model.task import Key, Task
from sparetime.model.transitions import Transition, check_not_quarantined, check_unlocked
from sparetime.queue.steering import Steering
from sparetime.queue.workspaces import Workspaces
from sparetime.store.store import Store


class Archive:
    def __init__(self, store: Store, steering: Steering, workspaces: Workspaces) -> None:
        self._store = store
        self._steering = steering
        self._workspaces = workspaces

    def remove(self, key: Key, actor: Actor = OPERATOR) -> Task:
        """Deletes a task with its transcript and history, stopping its agent first. Its branch stays."""
        operator_only(actor, "remove a task")
        task = self._store.tasks.get(key)
        if self._store.runs.current(task.id):
            self._steering.cancel(task.id, actor)
            self._steering.wait(task.id, STOP_WAIT_SECONDS)
        if not self._store.runs.current(task.id):
            check_unlocked(task := self._store.tasks.get(task.id))
            self._workspaces.secure(task)
        with self._store.write():
            if self._store.runs.current(task.id):
                raise Conflict(f"Task {task.id} is still stopping. Try again in a moment.")
            check_unlocked(self._store.tasks.get(task.id))
            self._store.tasks.delete(task, actor)
        self._workspaces.forget(task)
        self._store.db.after_commit(self._store.db.wipe_deleted)
        return task

    def archive(self, key: Key, actor: Actor = OPERATOR) -> Task:
        """Hides a task from lists. Open work is cancelled, so that nothing hidden can run."""
        with self._store.write():
            task = self._store.tasks.get(key)
            if task.state in OPEN:
                self._steering.cancel(task.id, actor, "Archived.")
            return self._store.tasks.change(task.id, actor, "archive", archived=True)

    def unarchive(self, key: Key, actor: Actor = OPERATOR) -> Task:
        return self._store.tasks.change(key, actor, "unarchive", archived=False)

    def quarantine(self, key: Key, actor: Actor = OPERATOR, note: str = "") -> Task:
        """Stops the task's run and keeps anyone from taking it, until it is restored."""
        operator_only(actor, "quarantine a task")
        with self._store.write():
            check_not_quarantined(task := self._store.tasks.get(key))
            if task.archived:
                raise Conflict(f"Task {task.id} is archived. Unarchive it first.")
            if self._store.runs.current(task.id) and not self._steering.ask_to_stop(task, Transition.PAUSE):
                self._store.tasks.transition(task.id, Transition.PAUSE, actor, goes_first=True)
            return self._store.tasks.change(task.id, actor, "quarantine", note, quarantined=True)

    def restore(self, key: Key, actor: Actor = OPERATOR, note: str = "") -> Task:
        operator_only(actor, "restore a task")
        with self._store.write():
            if not (task := self._store.tasks.get(key)).quarantined:
                raise Conflict(f"Task {task.id} is not quarantined.")
            return self._store.tasks.change(task.id, actor, "restore", note, quarantined=False)
