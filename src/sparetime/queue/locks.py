"""Keeps everyone else off a task while a command does git work on it, such as a merge or a discard.

The lock is a field of the task, which admission and every transition heed. Its holder also locks a file,
which the system releases however the holder dies. That tells an abandoned lock from one that is in use.
"""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sparetime.errors import Conflict
from sparetime.machine import Machine
from sparetime.model.actor import Actor
from sparetime.model.task import Key, Task
from sparetime.model.transitions import Transition, check_transition
from sparetime.store.store import Store

# Deleting a lock file would race with its next holder, so a fixed number of them are used in turn.
LOCK_FILES = 1000
UNLOCKED = {"locked_for": None, "locked_on": None}


class Locks:
    def __init__(self, store: Store, machine: Machine) -> None:
        self._store = store
        self._machine = machine

    @contextmanager
    def holding(self, key: Key, transition: Transition, actor: Actor, being: str) -> Iterator[Task]:
        """The task, on which `transition` stays possible for the block. `being` is, say, "merged"."""
        self.release_abandoned()
        tasks = self._store.tasks
        with self._file(tasks.get(key).id).open("a") as file:
            with self._store.write():
                check_transition(task := tasks.get(key), transition, actor)
                if not _try_lock(file.fileno()):
                    raise Conflict(f"Another command is busy with task {task.id}. Try again in a moment.")
                tasks.update(
                    task.id, locked_for=being, locked_on=self._machine.host, updated_at=task.updated_at
                )
            try:
                yield task
            finally:
                self._release(task.id)

    @contextmanager
    def concluding(self, task: Task) -> Iterator[None]:
        """Inside `holding`: the transaction that records the outcome, in which the lock is over."""
        with self._store.write():
            self._store.tasks.update(task.id, **UNLOCKED)
            yield

    def release_abandoned(self) -> list[Task]:
        """Frees the tasks whose commands were killed on this host. Returns them as they were."""
        abandoned = []
        for task_id in self._store.tasks.locked_on(self._machine.host):
            with self._file(task_id).open("a") as file:
                if _try_lock(file.fileno()) and (task := self._store.tasks.find(task_id)):
                    abandoned.append(task)
                    self._release(task_id)
        return abandoned

    def _release(self, task_id: int) -> None:
        with self._store.write():
            if task_id in self._store.tasks.locked_on(self._machine.host):
                updated_at = self._store.tasks.get(task_id).updated_at
                self._store.tasks.update(task_id, updated_at=updated_at, **UNLOCKED)

    def _file(self, task_id: int) -> Path:
        folder = self._machine.home.data / "locks"
        folder.mkdir(exist_ok=True)
        return folder / str(task_id % LOCK_FILES)


def _try_lock(file: int) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
