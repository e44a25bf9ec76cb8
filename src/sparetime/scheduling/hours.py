"""The hours of the day in which spare work may run."""

import time
from collections.abc import Sequence
from datetime import datetime, timedelta
from datetime import time as time_of_day

from sparetime.config import Hours
from sparetime.scheduling.zones import zone_named
from sparetime.times import wall_time

MORNING = time_of_day(7)


def next_allowed(hours: Sequence[Hours], at: float) -> float:
    """The first moment from `at` on that lies in the allowed hours."""
    local = time.localtime(at)
    minute = local.tm_hour * 60 + local.tm_min
    if not hours or any(
        (minute - opens) % 1440 < ((closes - opens) % 1440 or 1440) for opens, closes in hours
    ):
        return at
    return min(wall_time(at, int(opens <= minute), opens) for opens, _ in hours)


def next_morning(at: float, zone: str | None = None) -> float:
    clock = zone_named(zone)
    today = datetime.combine(datetime.fromtimestamp(at, clock), MORNING, clock)
    return (today if today.timestamp() > at else today + timedelta(days=1)).timestamp()
