"""Keeps the server small. By itself, a process keeps the most memory that each of its threads has used."""

import ctypes
import gc
from collections.abc import Iterator
from contextlib import contextmanager

import psutil

from sparetime.background import repeating
from sparetime.store.database import Database

LOOK_EVERY_SECONDS = 5
SLACK_BYTES = 250_000
M_ARENA_MAX = -8  # from malloc.h


@contextmanager
def kept_small(db: Database) -> Iterator[None]:
    """Enter it after the imports, and before the threads start."""
    libc = ctypes.CDLL(None)
    if is_glibc := hasattr(libc, "malloc_trim"):  # other allocators give memory back unasked
        libc.mallopt(M_ARENA_MAX, 1)
    gc.freeze()  # so that a collection does not look through all that was imported
    process, least = psutil.Process(), 0

    def shrink() -> None:
        nonlocal least
        if process.memory_info().rss > least + SLACK_BYTES:
            gc.collect()
            if is_glibc:
                libc.malloc_trim(0)
            least = process.memory_info().rss

    with repeating(db, shrink, every=LOOK_EVERY_SECONDS):
        yield
