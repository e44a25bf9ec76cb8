"""Repeating schedules: a cron expression, read on the wall clock of one zone."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, time
from itertools import islice, takewhile
from typing import NamedTuple
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cronsim import CronSim, CronSimError

from sparetime.errors import Invalid
from sparetime.scheduling.due import CLOCK, NIGHT, clock, tidy, weekday

_SYNONYMS = {
    "hourly": "hour",
    "daily": "day",
    "nightly": "night",
    "weekly": "week",
    "monthly": "month",
    "quarterly": "3 months",
    "yearly": "year",
    "annually": "year",
}
# Day of the month, month, day of the week.
_DAYS = {
    "": "* * *",
    "day": "* * *",
    "night": "* * *",
    "weekday": "* * 1-5",
    "weekend": "* * 0,6",
    "week": "* * 1",
    "month": "1 * *",
    "year": "1 1 *",
}
_UNITS = {
    "minute": r"m|mins?|minutes?",
    "hour": r"h|hrs?|hours?",
    "day": r"d|days?",
    "week": r"w|weeks?",
    "month": r"months?",
}
_EXAMPLES = 'Try "day at 9", "weekdays at 18:00", "2 hours" or a cron expression such as "30 2 * * 1".'


class Recurrence(NamedTuple):
    cron: str
    zone: str


def parse_every(text: str) -> Recurrence:
    """A five-field cron expression or a plain phrase, in this machine's zone."""
    phrase = re.sub(r"^(every |each |@)", "", tidy(text))
    try:
        cron = phrase if re.match(r"[\d*][\d*/,-]* [\d*][\d*/,-]*( |$)", phrase) else _from_phrase(phrase)
        if (fields := len(cron.split())) != 5:
            raise ValueError(f"a cron expression has 5 fields, not {fields}")
        if next(CronSim(cron, datetime(2000, 1, 1, tzinfo=UTC)), None) is None:
            raise ValueError("that day never comes")
    except (ValueError, CronSimError) as error:
        reason = str(error)[:1].lower() + str(error)[1:]
        raise Invalid(f"Cannot repeat every {text.strip()!r}: {reason}. {_EXAMPLES}") from error
    return Recurrence(cron, _local_zone())


def next_after(recurrence: Recurrence, after: float) -> float:
    """The first time later than `after`. An hour that clocks skip or repeat still fires once that day."""
    at = next(_times(recurrence, after), None)
    if at is None:
        raise Invalid(f"The schedule {recurrence.cron!r} never comes round again. Choose another.")
    return at


def upcoming(recurrence: Recurrence, start: float, end: float, limit: int) -> list[float]:
    """The first `limit` times from `start` up to, but not including, `end`."""
    times = (at for at in _times(recurrence, start - 1) if at >= start)
    return list(islice(takewhile(lambda at: at < end, times), limit))


def _times(recurrence: Recurrence, after: float) -> Iterator[float]:
    for moment in CronSim(recurrence.cron, datetime.fromtimestamp(after, ZoneInfo(recurrence.zone))):
        # Asked during a repeated hour, cronsim answers with that hour's first pass, which is over.
        if moment.timestamp() > after:
            after = moment.timestamp()
            yield after


def _from_phrase(phrase: str) -> str:
    if not phrase:
        raise ValueError("it is empty")
    if phrase.isdigit():
        raise ValueError("a number needs a unit")
    period, hour = phrase, None
    if found := re.fullmatch(rf"(.*?),? ?\b(?:at )?(?<!:)({CLOCK})", phrase):
        period, hour = found[1], clock(found[2])
    period = _SYNONYMS.get(period, period)
    if period == "night" and hour is not None and 6 <= hour.hour <= 12:
        raise ValueError(f"{hour:%H:%M} is not at night, so add pm")

    count, unit = _interval(period)
    if unit in ("minute", "hour"):
        if hour is not None:
            raise ValueError("only a day, week or month takes a time of day")
        return _within_a_day(count * (60 if unit == "hour" else 1))
    hour = hour or (NIGHT if period == "night" else time(0))
    if hour.second:
        raise ValueError("cron counts whole minutes")
    return f"{hour.minute} {hour.hour} {_days(count, unit)}"


def _interval(period: str) -> tuple[int, str]:
    for unit, spellings in _UNITS.items():
        if found := re.fullmatch(rf"(\d*) ?(?:{spellings})", period):
            return int(found[1] or 1), unit
    return 1, period


def _within_a_day(minutes: int) -> str:
    hours, rest = divmod(minutes, 60)
    if 0 < minutes < 60 and 60 % minutes == 0:
        return "* * * * *" if minutes == 1 else f"*/{minutes} * * * *"
    if hours and not rest and 24 % hours == 0:
        return {1: "0 * * * *", 24: "0 0 * * *"}.get(hours, f"0 */{hours} * * *")
    raise ValueError("cron can only keep an interval that divides an hour, or whole hours that divide a day")


def _days(count: int, unit: str) -> str:
    if (count, unit) == (7, "day"):
        return _DAYS["week"]
    if unit == "month" and count in (2, 3, 4, 6, 12):
        return f"1 */{count} *"
    if count != 1:
        raise ValueError(f"cron cannot keep an interval of {count} {unit}s")
    if unit.removesuffix("s") in _DAYS:
        return _DAYS[unit.removesuffix("s")]
    days = set()
    for word in re.split(r",? and |, ?| ", re.sub(r"^(week(ly)? )?on ", "", unit)):
        index = weekday(word.removesuffix("s"))
        if index is None:
            raise ValueError(f"{word!r} is not a day or a period that cron knows")
        days.add((index + 1) % 7)
    return "* * " + ",".join(map(str, sorted(days)))


def _local_zone() -> str:
    import tzlocal

    try:
        # tzlocal keeps its first answer, and a long-lived server may have travelled since.
        tzlocal.reload_localzone()
        return ZoneInfo(tzlocal.get_localzone_name() or "UTC").key
    except (ZoneInfoNotFoundError, ValueError) as error:
        raise Invalid("This machine's time zone has no name. Set TZ to one, such as Europe/Paris.") from error
