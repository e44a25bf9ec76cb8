"""A bell that rings at every write to the store, by any process. It needs no runner."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager

from sparetime.bell import Bell
from sparetime.tasks.queue import Queue

# A wake-up can be lost, so the bell also rings this often by itself.
POLL_SECONDS = 5


@contextmanager
def ringing(queue: Queue) -> Iterator[Bell]:
    bell, over, listener = Bell(), threading.Event(), queue.db.listen()

    def listen() -> None:
        with closing(listener):
            while not over.is_set():
                listener.wait(POLL_SECONDS)
                bell.ring()

    threading.Thread(target=listen, name="bell", daemon=True).start()
    try:
        yield bell
    finally:
        over.set()
