"""Stops the guessing of the password: from one address, and from many."""

import math
from collections import deque

from sparetime.store.database import Clock

MISSES_PER_ADDRESS = 5
MISSES_IN_ALL = 50
SECONDS = 600


class Lockout:
    def __init__(self, clock: Clock) -> None:
        self._now = clock
        self._misses: deque[tuple[float, str]] = deque(maxlen=MISSES_IN_ALL)

    def tries_left(self, address: str) -> int:
        own, everyone = self._recent(address)
        return min(MISSES_PER_ADDRESS - len(own), MISSES_IN_ALL - len(everyone))

    def seconds_left(self, address: str) -> int:
        """How long until this address may try again; 0 if it may now."""
        own, everyone = self._recent(address)
        limits = ((own, MISSES_PER_ADDRESS), (everyone, MISSES_IN_ALL))
        waits = (misses[0] + SECONDS - self._now() for misses, limit in limits if len(misses) >= limit)
        return math.ceil(max(waits, default=0))

    def miss(self, address: str) -> None:
        self._misses.append((self._now(), address))

    def _recent(self, address: str) -> tuple[list[float], list[float]]:
        recent = [(at, who) for at, who in self._misses if at > self._now() - SECONDS]
        return [at for at, who in recent if who == address], [at for at, _ in recent]
