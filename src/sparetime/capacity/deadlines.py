"""How long work with a deadline can wait for spare capacity."""

from sparetime.capacity.estimates import Cost
from sparetime.capacity.knowledge import Knowledge
from sparetime.capacity.windows import HOUR

# Work is given this many times its estimate, and this much time besides.
SAFETY, SLACK = 2.0, HOUR
# A window with less than this to spare beyond the work could be spent before the next reading.
LAST_ROOM = 0.1


def latest_start(known: Knowledge, cost: Cost, deadline: float, now: float) -> float:
    """`cost` is that of all that must be finished by the deadline. The result is `now` at the earliest."""
    start = deadline - SAFETY * cost.seconds - SLACK
    windows = [window for window in known.windows if not window.model]
    needs = {window: SAFETY * cost.usd * known.rates[window.name].agents for window in windows}
    start -= sum(need // 1 * window.length for window, need in needs.items() if window.short)
    # What is left of these is all that there will be, so the work must come before the user spends it.
    running_out = any(
        (window.resets_at or 0) > start and 1 - window.used < need + LAST_ROOM
        for window, need in needs.items()
    )
    return now if running_out and now < known.user_until else max(now, start)
