"""The hours of the day in which spare work may run."""

import time
from collections.abc import Sequence

from sparetime.config import Hours
from sparetime.times import wall_time


def next_allowed(hours: Sequence[Hours], at: float) -> float:
    """The first moment from `at` on that lies in the allowed hours."""
    local = time.localtime(at)
    minute = local.tm_hour * 60 + local.tm_min
    if not hours or any(
        (minute - opens) % 1440 < ((closes - opens) % 1440 or 1440) for opens, closes in hours
    ):
        return at
    return min(wall_time(at, int(opens <= minute), opens) for opens, _ in hours)
