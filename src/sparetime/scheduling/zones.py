"""Time zones by their IANA names, such as Europe/Paris. No zone at all stands for this machine's."""

from datetime import date, datetime, time, timedelta, tzinfo
from typing import NamedTuple

from sparetime.errors import Invalid

LONGEST_NAME = 64
MORNING = time(7)


class Day(NamedTuple):
    start: float
    end: float


def day_of(when: date | float, zone: str | None) -> Day:
    """The bounds of a date, or of the day in which a moment falls, on that zone's wall clock."""
    clock = zone_named(zone)
    day = when if isinstance(when, date) else datetime.fromtimestamp(when, clock).date()
    return Day(*(datetime.combine(day + timedelta(days=on), time(0), clock).timestamp() for on in (0, 1)))


def next_morning(at: float, zone: str | None = None) -> float:
    clock = zone_named(zone)
    today = datetime.combine(datetime.fromtimestamp(at, clock), MORNING, clock)
    return (today if today.timestamp() > at else today + timedelta(days=1)).timestamp()


def zone_named(name: str | None) -> tzinfo | None:
    """The name may be in any case. `str()` of the result is its proper spelling."""
    if not name:
        return None
    from zoneinfo import ZoneInfo, available_timezones

    try:
        return ZoneInfo(name[:LONGEST_NAME])
    except (KeyError, ValueError, OSError):
        spellings = {known.lower(): known for known in available_timezones()}
    if name.lower() not in spellings:
        raise Invalid(f"There is no time zone {name[:LONGEST_NAME]!r}. Give a name such as Europe/Paris.")
    return ZoneInfo(spellings[name.lower()])


def local_zone_name() -> str:
    import tzlocal

    try:
        # tzlocal keeps its first answer, and a long-lived server may have travelled since.
        tzlocal.reload_localzone()
        return str(zone_named(tzlocal.get_localzone_name() or "UTC"))
    except (KeyError, ValueError, Invalid) as error:
        raise Invalid("This machine's time zone has no name. Set TZ to one, such as Europe/Paris.") from error
