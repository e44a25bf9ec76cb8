"""Lets agents start one after another. Started together, they race to refresh the login and most die."""

import threading
import time

LONGEST_WAIT_SECONDS = 3
WARM_SECONDS = 300


class StartLock:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._ahead = threading.Event()
        self._ahead.set()
        self._warm_until = 0.0

    def enter(self) -> threading.Event:
        """Waits for the agent ahead. Set the event to let the next one in."""
        with self._lock:
            self._ahead.wait(LONGEST_WAIT_SECONDS)
            self._ahead = threading.Event()
            return self._ahead

    @property
    def warm(self) -> bool:
        """Whether the login has just been seen to work, so that a start needs no refresh."""
        return time.monotonic() < self._warm_until

    def login_worked(self, worked: bool) -> None:
        self._warm_until = time.monotonic() + WARM_SECONDS if worked else 0.0
