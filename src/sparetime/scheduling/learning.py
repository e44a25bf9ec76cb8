"""Keeps one login's meter in the store.

It is in two memos: the whole meter, which only writers load, and what it has learned, for decisions. Both can
be rebuilt from the readings and the runs, so a store that lacks them has lost nothing.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from sparetime.capacity.meter import Meter
from sparetime.scheduling.history import HOURLY_KEPT, replayed
from sparetime.store.store import Store
from sparetime.store.tables.readings import ReadingTable


def stored_meter(store: Store, login: str) -> Meter:
    if state := store.memos.get(f"meter:{login}"):
        return Meter.restored(state)
    start = store.now() - HOURLY_KEPT
    runs = (run for run in store.runs.since(start) if run.login == login)
    return replayed(ReadingTable(store.db, login).between(start), runs)


@contextmanager
def learning(store: Store, login: str) -> Iterator[Meter]:
    """A transaction that stores what the meter is told."""
    with store.write():
        yield (meter := stored_meter(store, login))
        store.memos.set(f"known:{login}", meter.knowledge(store.now())._asdict())
        store.memos.set(f"meter:{login}", meter.state())
