"""Wakes coroutines at every write to the store, by any process. It needs no runner."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager

from sparetime.store.database import Database
from sparetime.wakeup import Wakeup

# A wake-up can be lost, so one is also sent this often.
POLL_SECONDS = 5


@contextmanager
def store_wakeup(db: Database) -> Iterator[Wakeup]:
    wakeup, over, listener = Wakeup(), threading.Event(), db.listen()

    def listen() -> None:
        with closing(listener):
            while not over.is_set():
                listener.wait(POLL_SECONDS)
                wakeup.notify()

    threading.Thread(target=listen, name="wakeup", daemon=True).start()
    try:
        yield wakeup
    finally:
        over.set()
