"""queue-worker's `run_policy`, as a due time."""

from sparetime.capacity.windows import FIVE_HOURS, MINUTE
from sparetime.core import Queue


def due_of(queue: Queue, policy: str) -> str | float | None:
    match policy:
        case "tonight":
            return policy
        case "next_session":
            window = queue.capacity.readings().latest().window("five_hour")
            return window.resets_at + MINUTE if window and window.resets_at else queue.now() + FIVE_HOURS
    return None
