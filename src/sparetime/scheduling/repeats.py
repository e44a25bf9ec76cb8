"""Repeating schedules: a rule, read on the wall clock of the zone in which it was typed.

A rule is a cron expression. For what cron cannot say, a stride follows it, as in
`0 9 * * 1 every 2 weeks from 2027-01-04`.
"""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime
from functools import lru_cache
from itertools import islice
from typing import NamedTuple
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from sparetime.errors import Invalid
from sparetime.scheduling import words
from sparetime.scheduling.repeat_phrases import cron_of
from sparetime.scheduling.zones import local_zone_name, zone_named

YEARS_SEARCHED = 12

_RULE = (
    r"(?P<cron>.+?)(?: every (?P<stride>[1-9]\d{0,2}) (?P<unit>day|week|month|year)s from (?P<first>\S+))?"
)
_EXAMPLES = 'Try "day at 9", "weekdays at 18:00", "2 hours" or a cron expression such as "30 2 * * 1".'


class Recurrence(NamedTuple):
    rule: str
    zone: str


class _Rule(NamedTuple):
    cron: str
    stride: int
    unit: str
    first: date

    @classmethod
    def read(cls, rule: str) -> "_Rule":
        found = re.fullmatch(_RULE, rule)
        assert found
        first = date.fromisoformat(found["first"]) if found["first"] else date.min
        return cls(found["cron"], int(found["stride"] or 1), found["unit"] or "day", first)

    def counts_on(self, day: date) -> bool:
        return (_number(day, self.unit) - _number(self.first, self.unit)) % self.stride == 0


def parse_every(text: str, start: float, zone: str | None = None) -> Recurrence:
    """A rule or a plain phrase. A stride such as "every other week" counts from its first day at `start`.

    The zone is the one that the phrase names, or else `zone`, or else this machine's.
    """
    try:
        phrase, named_zone = words.split_zone(words.tidy(text))
        zone = str(named_zone or zone_named(zone) or local_zone_name())
        rule = _rule_of(phrase, start, zone)
        if (fields := len(_Rule.read(rule).cron.split())) != 5:
            raise ValueError(f"a cron expression has 5 fields, not {fields}")
        if next(times(Recurrence(rule, zone), start), None) is None:
            raise ValueError("that day never comes")
    except (ValueError, CronSimError) as error:
        reason = str(error)[:1].lower() + str(error)[1:]
        raise Invalid(f"Cannot repeat every {words.quoted(text)}: {reason}. {_EXAMPLES}") from error
    return Recurrence(rule, zone)


@lru_cache
def in_words(rule: str) -> str:
    """Such as "At 09:00 on Monday through Friday"."""
    cron, stride, unit, _ = _Rule.read(rule)
    said = CronSim(cron, datetime(2000, 1, 1, tzinfo=UTC)).explain()
    return f"{re.sub(r' (of )?every (day|month)$', '', said)}, every {stride} {unit}s" if stride > 1 else said


def next_after(recurrence: Recurrence, after: float) -> float:
    at = next(times(recurrence, after), None)
    if at is None:
        raise Invalid(f"The schedule {recurrence.rule!r} never comes round again. Choose another.")
    return at


def first_times(recurrence: Recurrence, after: float, count: int) -> list[float]:
    return list(islice(times(recurrence, after), count))


def times(recurrence: Recurrence, after: float) -> Iterator[float]:
    """Each time later than `after`. An hour that clocks skip or repeat still fires once that day."""
    rule = _Rule.read(recurrence.rule)
    since = datetime.fromtimestamp(after, ZoneInfo(recurrence.zone))
    moments = CronSim(rule.cron, since)
    while (moment := next(moments, None)) and moment.year <= since.year + YEARS_SEARCHED:
        if not rule.counts_on(moment.date()):
            moments = CronSim(rule.cron, moment.replace(hour=23, minute=59, second=59))
        # Asked during a repeated hour, cronsim answers with that hour's first pass, which is over.
        elif moment.timestamp() > after:
            after = moment.timestamp()
            yield after


def _rule_of(phrase: str, start: float, zone: str) -> str:
    if given := re.fullmatch(r"(?:every )?([\d*][\d*/,-]* [\d*][\d*/,-]*(?: .*)?)", phrase):
        return re.sub(r"(?<![a-z])lw?\b", lambda last: last[0].upper(), given[1])  # cron's L, for the last
    cron, stride, unit = cron_of(phrase)
    if stride == 1 or (first := next(times(Recurrence(cron, zone), start), None)) is None:
        return cron
    return f"{cron} every {stride} {unit}s from {datetime.fromtimestamp(first, ZoneInfo(zone)).date()}"


def _number(day: date, unit: str) -> int:
    """Which day, week, month or year it is, counted from long ago. Weeks begin on Monday."""
    days = day.toordinal() - 1
    return {"day": days, "week": days // 7, "month": 12 * day.year + day.month, "year": day.year}[unit]
