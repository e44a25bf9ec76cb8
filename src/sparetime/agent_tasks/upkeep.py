"""The chores of agent tasks: watching the task folder, and archiving what is past its TTL."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path

from sparetime.agent_tasks.files.watched_folder import ENDINGS, WatchedFolder, first_watch
from sparetime.agent_tasks.folders import task_folder
from sparetime.background import repeating
from sparetime.core import Queue
from sparetime.machine import Machine
from sparetime.model.actor import RUNNER
from sparetime.store.store import Store
from sparetime.store.tables.handoffs import Handoffs

SWEEP_SECONDS = 600
LOOK_SECONDS = 1


def archive_expired(store: Store) -> None:
    while expired := Handoffs(store.db).expired(200):
        with store.write():
            for task_id in set(expired) & set(Handoffs(store.db).expired(200)):
                store.tasks.change(task_id, RUNNER, "archive", "Its TTL has passed.", archived=True)


def note_old_files(store: Store, machine: Machine) -> None:
    """Call it before saying that the queue is up, so that no file written after that counts as old."""
    with suppress(OSError):  # most often there is no folder, and the watch tells of anything else
        first_watch(store, machine.host, task_folder(machine.env))


@contextmanager
def upkeep(queue: Queue) -> Iterator[None]:
    note_old_files(queue.store, queue.machine)
    keeper = _Keeper(queue)
    with (
        repeating(queue.store.db, keeper.follow_folder, over=keeper.over),
        repeating(queue.store.db, keeper.follow_store, over=keeper.over),
    ):
        try:
            yield
        finally:
            keeper.over.set()
            queue.store.db.wake()


class _Keeper:
    def __init__(self, queue: Queue) -> None:
        self.over = threading.Event()
        self._queue = queue
        self._folder = task_folder(queue.machine.env)
        self._turn = threading.Lock()
        self._watched: WatchedFolder | None = None

    def follow_folder(self) -> None:
        if not (identity := _identity(self._folder)):
            self.over.wait(LOOK_SECONDS)
            return
        from watchfiles import watch

        watched = WatchedFolder(self._queue, self._folder)
        rounds = watch(
            self._folder,
            watch_filter=lambda _, path: path.endswith(ENDINGS),
            recursive=False,
            debounce=200,
            rust_timeout=LOOK_SECONDS * 1000,
            yield_on_timeout=True,
            stop_event=self.over,
            raise_interrupt=False,
        )
        try:
            # The watch is in place only from its first round, so the folder is read before that and after.
            for round, changes in enumerate(chain([set()], rounds)):
                if _identity(self._folder) != identity:
                    return
                with self._turn:
                    self._watched = watched
                    if round < 2:
                        watched.scan()
                        archive_expired(self._queue.store)
                    if round < 2 or changes or watched.put_off:
                        watched.take(watched.put_off | {os.path.basename(path) for _, path in changes})
                        watched.write_back()
        finally:
            self._watched = None

    def follow_store(self) -> None:
        listener, swept = self._queue.store.db.listen(), -float("inf")
        try:
            while not self.over.is_set():
                if time.monotonic() - swept > SWEEP_SECONDS:
                    swept = time.monotonic()
                    archive_expired(self._queue.store)
                listener.wait(30)
                with self._turn:
                    if watched := self._watched:
                        watched.write_back()
        finally:
            listener.close()


def _identity(folder: Path) -> int | None:
    """Tells a folder from another that has taken its name."""
    return folder.stat().st_ino if folder.is_dir() else None
