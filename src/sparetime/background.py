"""Chores that go on beside a runner all night, and so must outlast any one error."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from sparetime.errors import SparetimeError
from sparetime.store.database import Database

log = logging.getLogger(__name__)

T = TypeVar("T")

PAUSE_AFTER_FAULT_SECONDS = 5.0
LONG_PAUSE_SECONDS = 60


def surviving(chore: Callable[[], T], otherwise: T) -> T:
    """A loop's boundary. Only an error that nobody foresaw is logged with its traceback."""
    try:
        return chore()
    except Exception as error:
        log.warning("%s", error, exc_info=not isinstance(error, SparetimeError | OSError))
        return otherwise


@contextmanager
def repeating(
    db: Database, *chores: Callable[[], None], every: float = 0, over: threading.Event | None = None
) -> Iterator[None]:
    """Does the chores in turn, in a thread, until the block ends. One that blocks should watch `over`."""
    ended = over or threading.Event()

    def attempt(chore: Callable[[], None]) -> float:
        chore()
        return every

    def repeat() -> None:
        pauses = [0.0]
        while not ended.wait(max(pauses)):
            pauses = [surviving(partial(attempt, chore), PAUSE_AFTER_FAULT_SECONDS) for chore in chores]
            if max(pauses) >= LONG_PAUSE_SECONDS:
                db.close()  # a connection holds memory, and on PostgreSQL a process
        db.close()

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join(5)
