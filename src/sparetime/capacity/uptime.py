"""How much of the time agents are able to run, judged from the gaps in the readings."""

from sparetime.capacity.windows import DAY, HOUR, WEEK

# While work waits, a runner reads usage at least every six hours. A longer gap is a sleeping machine or
# closed hours, and one of over a day is an outage, which is no habit.
SHORTEST_SLEEP, LONGEST_SLEEP = 7 * HOUR, DAY
REMEMBERED = 2 * WEEK
# A lower share lets the cushion go sooner, at the user's risk.
LOWEST_UPTIME = 0.6


def uptime_after(uptime: float, gap: float, work_waited: bool) -> float:
    """The share, brought up to date with the time between two readings."""
    asleep = gap >= SHORTEST_SLEEP
    if gap <= 0 or gap > LONGEST_SLEEP or (asleep and not work_waited):
        return uptime
    return max(LOWEST_UPTIME, uptime + ((not asleep) - uptime) * gap / REMEMBERED)
