"""Times in words, and on the local wall clock. They are Unix seconds everywhere else."""

import time
from contextvars import ContextVar

READER_IS_REMOTE = ContextVar("reader_is_remote", default=False)
"""Set for the length of an HTTP request, whose reader may be in any zone."""


def describe(at: float, now: float) -> str:
    """Such as "Sat 2 Jan 02:00 (in 5h 10m)", or for a remote reader "2027-01-02T02:00:00Z"."""
    if READER_IS_REMOTE.get():
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(at))
    moment = time.localtime(at)
    year = "" if moment.tm_year == time.localtime(now).tm_year else " %Y"
    distance = "now" if abs(at - now) < 1 else f"in {span(at - now)}" if at > now else f"{span(now - at)} ago"
    return time.strftime(f"%a {moment.tm_mday} %b{year} %H:%M ({distance})", moment)


def briefly(at: float, now: float) -> str:
    """For the week ahead: "07:00" or "Thursday". A remote reader gets the same as from `describe`."""
    if READER_IS_REMOTE.get():
        return describe(at, now)
    days = (at - now) / 86400
    return time.strftime("%H:%M" if days <= 1 else "next %A" if days > 6 else "%A", time.localtime(at))


def span(seconds: float) -> str:
    """The two largest units, such as "5h 10m"."""
    minutes, rest = divmod(max(0, round(seconds)), 60)
    if minutes == 0:
        return f"{rest}s"
    if minutes < 60:
        return f"{minutes}m {rest}s" if rest else f"{minutes}m"
    hours, minutes = divmod(round(seconds / 60), 60)
    if hours < 24:
        return f"{hours}h {minutes}m" if minutes else f"{hours}h"
    days, hours = divmod(hours, 24)
    return f"{days}d {hours}h" if hours else f"{days}d"


def midnight(at: float, days_on: int = 0) -> float:
    return wall_time(at, days_on, 0)


def wall_time(at: float, days_on: int, minute: int) -> float:
    """When the local clock shows this minute of the day, `days_on` days after the day of `at`."""
    year, month, day, *_ = time.localtime(at)
    return time.mktime((year, month, day + days_on, minute // 60, minute % 60, 0, 0, 0, -1))
