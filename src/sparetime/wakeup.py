"""Passes a wake-up from one thread to coroutines in any number of others."""

import asyncio
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress


class Wakeup:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._subscribers: list[Callable[[], object]] = []

    def notify(self) -> None:
        with self._lock:
            for subscriber in self._subscribers:
                subscriber()

    @contextmanager
    def subscribe(self) -> Iterator[asyncio.Event]:
        """An event in the running loop that every `notify` sets."""
        loop, woken = asyncio.get_running_loop(), asyncio.Event()

        def subscriber() -> None:
            loop.call_soon_threadsafe(woken.set)

        with self._lock:
            self._subscribers.append(subscriber)
        try:
            yield woken
        finally:
            with self._lock:
                self._subscribers.remove(subscriber)


async def wait_for_wakeup(woken: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await woken.wait()
    woken.clear()
