"""A runner's chores for the tasks in review: landing queued merges, and keeping conflict marks current."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial

from sparetime.background import repeating
from sparetime.core import Queue
from sparetime.landing.shell import Stopped

WATCH_SECONDS = 2
PULL_REQUEST_SECONDS = 300


@contextmanager
def landings(queue: Queue) -> Iterator[None]:
    db, over = queue.store.db, threading.Event()
    with (
        repeating(db, queue.watch.catch_up, every=WATCH_SECONDS),
        repeating(db, queue.survey.pull_requests, every=PULL_REQUEST_SECONDS),
        repeating(db, partial(_land_requests, queue, over), over=over),
    ):
        try:
            yield
        finally:
            over.set()
            db.wake()


def _land_requests(queue: Queue, over: threading.Event) -> None:
    """The requests are in the store, so after a crash the next runner lands those that are left."""
    merges = queue.merges_until(over)
    with closing(queue.store.db.listen()) as listener, suppress(Stopped):
        while not over.is_set():
            for _ in merges.land(merges.requested()):
                if over.is_set():
                    return
            listener.wait(30)
