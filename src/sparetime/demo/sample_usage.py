"""Made-up plan usage: a user who works office hours, and agents that work at night."""

import random
import time
from collections.abc import Iterator

from sparetime.capacity.windows import DAY, FIVE_HOURS, HOUR, WEEK, Reading, Window, five_hour, week
from sparetime.core import Queue
from sparetime.store.tables.readings import ReadingTable, StoredReading

SOURCE = "sample"
DAYS = 30
WINDOWS_A_WEEK, WEEK_USD = 9, 540


def add_history(queue: Queue, week_left: float = 2 * DAY) -> tuple[Window, ...]:
    """Stores a month of readings, lets the policy learn from them, and returns the last one's windows."""
    table = ReadingTable(queue.store.db, queue.machine.config.login)
    with queue.capacity.readings().learning() as meter:
        for stored in _history(queue.now(), week_left):
            midway = stored.at - HOUR / 2
            meter.user_spent([(midway, stored.by_user * WEEK_USD)] if stored.by_user else [])
            meter.agents_spent(midway, stored.by_agents * WEEK_USD)
            meter.record(Reading(stored.at, tuple(map(Window._make, stored.windows))))
            table.add(stored)
    return meter.windows


def _history(now: float, week_left: float) -> Iterator[StoredReading]:
    chance = random.Random(1)
    used = {FIVE_HOURS: 0.0, WEEK: 0.0}
    resets = {FIVE_HOURS: 0.0, WEEK: 0.0}
    # Each window is placed so that the present lies in its second half.
    anchors = {FIVE_HOURS: now + 1.5 * HOUR, WEEK: now + week_left + HOUR / 2}
    for hours_ago in range(DAYS * 24, -1, -1):
        at = now - hours_ago * HOUR
        local = time.localtime(at)
        by_user = chance.uniform(0.01, 0.13) if local.tm_wday < 5 and 9 <= local.tm_hour < 18 else 0
        by_agents = chance.uniform(0.04, 0.13) if 1 <= local.tm_hour < 7 else 0
        for length, size in ((FIVE_HOURS, 1), (WEEK, WINDOWS_A_WEEK)):
            if at >= resets[length]:
                used[length], resets[length] = 0, at + (anchors[length] - at) % length
            used[length] += (by_user + by_agents) / size
        windows = five_hour(used[FIVE_HOURS], resets[FIVE_HOURS]), week(used[WEEK], resets[WEEK])
        yield StoredReading(at, SOURCE, by_user / WINDOWS_A_WEEK, by_agents / WINDOWS_A_WEEK, windows)
