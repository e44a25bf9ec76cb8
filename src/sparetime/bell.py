"""Passes a wake-up from one thread to coroutines in any number of others."""

import asyncio
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress


class Bell:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._hearers: list[Callable[[], object]] = []

    def ring(self) -> None:
        with self._lock:
            for hearer in self._hearers:
                hearer()

    @contextmanager
    def heard(self) -> Iterator[asyncio.Event]:
        """An event in the running loop that every ring sets."""
        loop, rung = asyncio.get_running_loop(), asyncio.Event()

        def hearer() -> None:
            loop.call_soon_threadsafe(rung.set)

        with self._lock:
            self._hearers.append(hearer)
        try:
            yield rung
        finally:
            with self._lock:
                self._hearers.remove(hearer)


async def rung_or_timeout(rung: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await rung.wait()
    rung.clear()
