"""queue-worker's `run_policy`, as a due time."""

from sparetime.capacity.windows import FIVE_HOURS, MINUTE
from sparetime.scheduling.outlook import Capacity


def due_of(policy: str, capacity: Capacity, now: float) -> str | float | None:
    match policy:
        case "tonight":
            return policy
        case "next_session":
            window = capacity.readings().latest().window("five_hour")
            return window.resets_at + MINUTE if window and window.resets_at else now + FIVE_HOURS
    return None
