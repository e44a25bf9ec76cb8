"""Made-up plan usage: a user who works office hours, and agents that work at night."""

import random
import time
from collections.abc import Iterator

from sparetime.capacity.windows import DAY, FIVE_HOURS, HOUR, WEEK, Reading, Window
from sparetime.core import Queue
from sparetime.store.tables.readings import ReadingTable, StoredReading

SOURCE = "sample"
DAYS = 30
WINDOWS_A_WEEK = 9


def add_history(queue: Queue) -> StoredReading:
    """Stores a month of readings, lets the policy learn from them, and returns the last."""
    policy, login = queue.capacity.readings().policy(), queue.machine.config.login
    history = list(_history(queue.now()))
    with queue.store.write():
        for stored in history:
            windows = Window._make(stored[2:4]), Window._make(stored[4:6])
            busy = HOUR if stored.by_agents else 0
            policy.observe(Reading(stored.at, *windows), agent_seconds=busy, user_active=bool(stored.by_user))
            ReadingTable(queue.store.db, login).add(stored)
        queue.store.memos.set(f"policy:{login}", policy.state())
    return history[-1]


def _history(now: float) -> Iterator[StoredReading]:
    chance = random.Random(1)
    used = {FIVE_HOURS: 0.0, WEEK: 0.0}
    resets = {FIVE_HOURS: 0.0, WEEK: 0.0}
    # Each window is placed so that the present lies in its second half.
    anchors = {FIVE_HOURS: now + 1.5 * HOUR, WEEK: now + 2 * DAY + HOUR / 2}
    for hours_ago in range(DAYS * 24, -1, -1):
        at = now - hours_ago * HOUR
        local = time.localtime(at)
        by_user = chance.uniform(0.01, 0.13) if local.tm_wday < 5 and 9 <= local.tm_hour < 18 else 0
        by_agents = chance.uniform(0.04, 0.13) if 1 <= local.tm_hour < 7 else 0
        for length, size in ((FIVE_HOURS, 1), (WEEK, WINDOWS_A_WEEK)):
            if at >= resets[length]:
                used[length], resets[length] = 0, at + (anchors[length] - at) % length
            used[length] += (by_user + by_agents) / size
        windows = used[FIVE_HOURS], resets[FIVE_HOURS], used[WEEK], resets[WEEK]
        yield StoredReading(at, SOURCE, *windows, by_user / WINDOWS_A_WEEK, by_agents / WINDOWS_A_WEEK)
