"""Whether there is room to work."""

import shutil

from sparetime.home import Home

LEAST_FREE_BYTES = 100_000_000


def disk_problem(home: Home) -> str | None:
    free = shutil.disk_usage(home.data).free
    if free >= LEAST_FREE_BYTES:
        return None
    return f"The disk of {home.data} has only {free // 1_000_000} MB free. Make room, and work goes on."
