"""queue-worker's `run_policy`, as a due time."""

from sparetime.capacity.windows import FIVE_HOURS, MINUTE
from sparetime.config import Hours
from sparetime.core import Queue
from sparetime.scheduling.hours import next_allowed

TWO_AT_NIGHT = Hours(opens=120, closes=121)


def due_time(queue: Queue, policy: str) -> float | None:
    match policy:
        case "tonight":
            return next_allowed([TWO_AT_NIGHT], queue.now())
        case "next_session":
            window = queue.capacity.readings().latest().five_hour
            return window.resets_at + MINUTE if window and window.resets_at else queue.now() + FIVE_HOURS
    return None
