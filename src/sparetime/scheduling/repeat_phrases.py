"""Turns a repeat as people say it, such as "at 7am every weekday", into a cron expression."""

import re
from collections.abc import Iterable
from datetime import time
from typing import NamedTuple

from sparetime.scheduling import words
from sparetime.scheduling.words import DAWN, ORDINAL, month, weekday

LONGEST_STRIDE = 366

# Other ways to say what the patterns here read, applied in this order.
_REWORDINGS = {
    r"^@| on the hour\b": "",
    r"\bon day (\d+)": r"\1th",
    r"\b(?:once )?(?:a|an|per|once) (?=hour|day|night|week|month|year)": "",
    r"\b(?:every|each|on|the|starting)\b ?": "",
    r"\btwice (?:day|daily)\b(?= at)": "day",
    r"\btwice (?:day|daily)\b": "12 hours",
    r"\bhalf[ -]?hour(?:ly)?\b": "30 minutes",
    r"^(?:other|alternate)\b": "2",
    r"\bsecond (?=\w)": "2nd ",
    r"^(\d+)(?:nd|rd|th) (minute|hour|day|week|month|year)\b(?! of| in)": r"\1 \2",
    r"\b(?:fortnight|fortnightly|biweekly)\b": "2 weeks",
    r"\b(?:quarterly|quarter(?! past| to))\b": "3 months",
    r"\b(?:daily|everyday)\b": "day",
    r"\bannually\b": "year",
    r"\b(hour|night|week|month|year)ly\b": r"\1",
    r"\b(?:work(?:ing)?|business|week) ?days?\b": "weekday",
    r"\bweeknights?\b": "weekday night",
    r"\bend of month\b": "last day of month",
    r"\b(?:start|beginning) of month\b": "1st of month",
}
_MINUTES = r"(?<![\w:.])(\d+|(?=minute|hour)) ?(minutes?|mins?|m|hours?|hrs?|h)\b(?! past)"
_PAST_THE_HOUR = r"(?<!\S)(?:at )?(?::(\d\d)|minute (\d\d?)|(\d\d?|half|quarter)(?: minutes)? past(?: hour)?)"
_HOUR = r"\d\d?(?:[:.]\d\d)?(?: ?[ap]m)?|noon|midnight"
_SPAN = rf"(?:from |between )?\b({_HOUR}) ?(?:-|to|and|until) ?({_HOUR})\b"
_PERIOD = r"(?:(?<!\w)(\d+) ?|\b)(days?|weeks?|months?|years?|(?<=\d)[dw])\b"
_KNOWN = (
    *("minute", "hour", "day", "weekday", "weekend", "week", "month", "year", "last", "except"),
    *(
        "hourly",
        "daily",
        "nightly",
        "weekly",
        "monthly",
        "yearly",
        "of",
        "in",
        "and",
        "to",
        "from",
        "between",
    ),
)
_WORKDAYS, _WEEKEND = {0, 1, 2, 3, 4}, {5, 6}


class Cron(NamedTuple):
    expression: str
    stride: int = 1
    """Above 1, it counts only in one of so many `unit`s, which cron has no way to say."""
    unit: str = "day"


def cron_of(phrase: str) -> Cron:
    """`phrase` is tidy, and names no zone."""
    for pattern, plain in _REWORDINGS.items():
        phrase = re.sub(pattern, plain, phrase).strip()
    if phrase.isdecimal():
        raise ValueError("a number needs a unit")
    if found := re.search(_MINUTES, phrase):
        minutes = int(found[1] or 1) * (60 if found[2].startswith("h") else 1)
        return _through_the_day(minutes, _cut(found))
    rest, times, part = words.split_times(phrase)
    if not rest and not times:
        raise ValueError("it does not say how often")
    # The small hours of "friday night" are Saturday's.
    days = _days(rest, next_day=part == "night" and all(each.hour < DAWN for each in times))
    return days._replace(expression=f"{_at(times or [time(0)])} {days.expression}")


def _through_the_day(minutes: int, rest: str) -> Cron:
    """`rest` may give the minute of the hour, a span of hours, and days of the week."""
    hours, odd = divmod(minutes, 60)
    if not (0 < minutes < 60 and 60 % minutes == 0) and (odd or not hours or 24 % hours):
        raise ValueError(
            "it must be a number of minutes that divides an hour, or whole hours that divide a day"
        )
    minute, hour, step = "0" if hours else _each(minutes), "*", hours or 1
    if hours and (found := re.search(_PAST_THE_HOUR, rest)):
        given = next(filter(None, found.groups()))
        minute, rest = str({"half": 30, "quarter": 15}.get(given) or int(given)), _cut(found)
    if found := re.search(_SPAN, rest):
        hour, rest = _span(found[1], found[2], step, with_end=bool(hours)), _cut(found)
    elif hours:
        hour = "0" if hours == 24 else _each(step)
    if words.split_times(rest).times:
        raise ValueError("only a day, week or month takes a time of day")
    return Cron(f"{minute} {hour} * * {_weekday_field(_weekdays(rest)) if rest else '*'}")


def _span(first: str, last: str, step: int, with_end: bool) -> str:
    """The hours from one to the other, which may lie across midnight. "9 to 5" ends in the afternoon."""
    start, end = words.clock(first), words.clock(last)
    if start.minute or end.minute:
        raise ValueError("a span runs from one whole hour to another")
    if end.hour < start.hour <= 12:
        end = words.clock(last, "afternoon")
    length = (end.hour - start.hour) % 24 or 24
    hours = sorted({(start.hour + each) % 24 for each in range(0, length + with_end, step)})
    unbroken = len(hours) > 2 and hours[-1] - hours[0] == len(hours) - 1
    return f"{hours[0]}-{hours[-1]}" if unbroken else _listed(hours)


def _at(times: list[time]) -> str:
    minutes, hours = {each.minute for each in times}, {each.hour for each in times}
    if any(each.second for each in times):
        raise ValueError("a repeat counts whole minutes")
    if len(minutes) * len(hours) != len(set(times)):
        raise ValueError("its times must be at the same minute of the hour, so add a task for each")
    return f"{_listed(minutes)} {_listed(hours)}"


def _days(phrase: str, next_day: bool) -> Cron:
    """Only cron's last three fields. `next_day` moves each day of the week on by one."""
    phrase = re.sub(rf"\b({ORDINAL}|last) day\b", r"\1", phrase)
    count, unit, rest = 1, "", phrase
    if found := re.search(_PERIOD, phrase):
        count, unit, rest = int(found[1] or 1), found[2][0], _cut(found)
    elif (found := re.fullmatch(r"(\d+) (\w+)", phrase)) and weekday(found[2].removesuffix("s")) is not None:
        count, unit, rest = int(found[1]), "w", found[2]
    rest = re.sub(r" (of|in)$", "", rest)
    if not 1 <= count <= LONGEST_STRIDE:
        raise ValueError(f"the interval must be from 1 to {LONGEST_STRIDE}")
    if not unit and re.fullmatch(r"2nd [a-z]+", rest) and weekday(rest[4:]) is not None:
        raise ValueError(f'it is ambiguous, so say "other {rest[4:]}" or "{rest} of the month"')
    if unit == "y" or any(map(month, rest.split())):
        return Cron(f"{_day_of_year(rest)} *", count, "year")
    if unit == "m" or (not unit and re.search(rf"{ORDINAL}|last", rest)):
        day, day_of_week = _day_of_month(rest)
        if 12 % count == 0:
            return Cron(f"{day} {_each(count)} {day_of_week}")
        return Cron(f"{day} * {day_of_week}", count, "month")
    if unit == "d" and count % 7 == 0 and not rest:
        count, unit = count // 7, "w"
    if unit != "w" and not rest:
        return Cron("* * *", count)
    if unit == "d" and count > 1:
        raise ValueError("an interval of days cannot keep to days of the week")
    chosen = {(day + next_day) % 7 for day in _weekdays(rest)} if rest else {0}
    return Cron(f"* * {_weekday_field(chosen)}", count, "week")


def _weekdays(phrase: str) -> set[int]:
    """Such as "mon, wed and fri", "monday to thursday" and "except sundays". Monday is 0."""
    if found := re.fullmatch(r"(.*?),? ?\b(?:except|but not|but) (.+)", phrase):
        days = (_weekdays(found[1]) if found[1] else _WORKDAYS | _WEEKEND) - _weekdays(found[2])
        if not days:
            raise ValueError("it leaves no day")
        return days
    days = set()
    ranges = re.sub(r" ?(-|\b(to|through|thru)\b) ?", "-", phrase.removeprefix("from "))
    for item in re.split(r",? and |[,/] ?| ", ranges):
        ends = [weekday(name.removesuffix("s")) for name in item.split("-")]
        if item.removesuffix("s") in ("weekday", "weekend"):
            days |= _WORKDAYS if item.startswith("weekday") else _WEEKEND
        elif (first := ends[0]) is None or (last := ends[-1]) is None or ends[2:]:
            raise words.unreadable(phrase, _KNOWN, f"{item!r} is not a day of the week")
        else:
            days |= {(first + each) % 7 for each in range((last - first) % 7 + 1)}
    return days


def _day_of_month(phrase: str) -> tuple[str, str]:
    """Cron's day of the month and day of the week, for "1st and 15th", "last" or "2nd tuesday"."""
    if phrase == "last weekday":
        return "LW", "*"
    if (found := re.fullmatch(rf"(?:{ORDINAL}|last) (\w+)", phrase)) and (
        day := weekday(found[2])
    ) is not None:
        return "*", f"{(day + 1) % 7}{f'#{found[1]}' if found[1] else 'L'}"
    items = re.split(r",? and |, ?| ", re.sub(ORDINAL, r"\1", phrase.removeprefix("day ")) or "1")
    if not all(item.isdecimal() or item == "last" for item in items):
        raise words.unreadable(phrase, _KNOWN, f"{phrase!r} is not a day of the month")
    return ",".join("L" if item == "last" else str(int(item)) for item in items), "*"


def _day_of_year(phrase: str) -> str:
    """Cron's day of the month and month, for "march 5" or "5th of march"."""
    tokens = [each for each in re.sub(ORDINAL, r"\1", phrase).split() if each not in ("of", "in")]
    days = [int(each) for each in tokens if each.isdecimal()]
    months = [month(each) for each in tokens if not each.isdecimal()]
    if days[1:] or months[1:] or None in months or (days and not months):
        raise words.unreadable(phrase, _KNOWN, f"{phrase!r} is not a day of the year")
    return f"{days[0] if days else 1} {months[0] if months else 1}"


def _weekday_field(days: set[int]) -> str:
    return "1-5" if days == _WORKDAYS else "*" if len(days) == 7 else _listed({(day + 1) % 7 for day in days})


def _each(step: int) -> str:
    return "*" if step == 1 else f"*/{step}"


def _listed(numbers: Iterable[int]) -> str:
    return ",".join(map(str, sorted(numbers)))


def _cut(found: re.Match[str]) -> str:
    """The phrase without what was found in it."""
    return " ".join(f"{found.string[: found.start()]} {found.string[found.end() :]}".split()).strip(", ")
