"""Reads a time as people type it, on the wall clock of whoever typed it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date, datetime, time, timedelta, tzinfo

from sparetime.errors import Invalid
from sparetime.scheduling import words
from sparetime.scheduling.words import DAWN, ORDINAL, month, weekday
from sparetime.scheduling.zones import zone_named

AHEAD, BACK = 1, -1
LAST_YEAR = 2999

_NEAR_DAYS = {"day before yesterday": -2, "yesterday": -1, "today": 0, "tomorrow": 1, "day after tomorrow": 2}
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_AMOUNT = r"(\d+(?:\.\d+)?) ?(seconds?|secs?|s|minutes?|mins?|m|hours?|hrs?|h|days?|d|weeks?|w)(?![a-z])"
_ISO = r"\d{4}-\d\d-\d\d[t ]\d[\d:.,]* ?(z|[+-][\d:]+)|\d{4}-?\d\d-?\d\dt[\d:.,z+-]+"
# Other ways to say what the patterns here read.
_REWORDINGS = {
    r"^(by|until|till|before|after|from|since|starting) ": "",
    r"\btonight\b": "this night",
    r"\blast night\b": "yesterday night",
    r"\blast day of\b": "end of",
    r"\bhalf an hour\b": "30 minutes",
    r"\b(a )?couple( of)?\b": "2",
    r"\ba fortnight\b": "2 weeks",
    r"\ban? (?=second|minute|hour|day|week|month|year)": "1 ",
    r"\b(\d+) (\w+) and a half\b": r"\1.5 \2",
    r"\b(\d+) and a half\b": r"\1.5",
    r"\ba (?=quarter (past|to))": "",
}
_KNOWN = (
    *("now", "today", "tonight", "tomorrow", "yesterday", "next", "this", "last", "in", "on", "the", "of"),
    *("minutes", "hours", "days", "weeks", "months", "years", "minute", "hour", "day", "week", "month"),
    *("year", "weekend", "a", "an", "and", "from", "ago", "end", "start"),
)


def parse_due(text: str, now: float, zone: str | None = None) -> float:
    """Unix seconds. A day with no time of day means its start. Without `zone`, it is this machine's."""
    with _explained(text, 'Try "tonight", "in 2h", "friday 18:00" or "2027-03-01 09:00".'):
        return _read(text, now, zone_named(zone), AHEAD)


def parse_past(text: str, now: float, zone: str | None = None) -> float:
    """The same, looking back: "18:00" and "monday" are the latest such."""
    with _explained(text, 'Try "yesterday 18:00", "2h ago", "monday" or "2027-03-01 09:00".'):
        if (at := _read(text, now, zone_named(zone), BACK)) > now:
            raise ValueError("it is still to come")
        return at


@contextmanager
def _explained(text: str, examples: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, OverflowError, OSError) as error:
        reason = error if isinstance(error, ValueError) else "the year is out of range"
        raise Invalid(f"Cannot read {words.quoted(text)} as a time: {reason}. {examples}") from error


def _read(text: str, now: float, zone: tzinfo | None, way: int) -> float:
    phrase, named_zone = words.split_zone(words.tidy(text))
    if way == AHEAD and re.search(r"\b(last(?! day of)|ago)\b", phrase):
        raise ValueError("it lies in the past")
    for pattern, plain in _REWORDINGS.items():
        phrase = re.sub(pattern, plain, phrase)
    at = _moment(phrase.removesuffix(" ago") if way == BACK else phrase, now, named_zone or zone, way)
    if not 1970 <= datetime.fromtimestamp(at, zone).year <= LAST_YEAR:
        raise ValueError("the year is out of range")
    return at


def _moment(phrase: str, now: float, zone: tzinfo | None, way: int) -> float:
    if phrase in ("now", "right now", "asap"):
        return now
    if re.fullmatch(r"[\d.,]+", phrase) and phrase.count(".") < 2:
        raise ValueError("a number needs a unit, as in 9h, or minutes, as in 9:00")
    if re.fullmatch(_ISO, phrase):
        given = datetime.fromisoformat(re.sub(r" (?=[z+-])", "", phrase).upper())
        return given.replace(tzinfo=given.tzinfo or zone).timestamp()
    if re.fullmatch(rf"(in |\+)?({_AMOUNT},? ?(and )?)+(from now|later)?", phrase):
        return now + way * sum(
            float(count) * _SECONDS[unit[0]] for count, unit in re.findall(_AMOUNT, phrase)
        )
    return _on_the_wall_clock(phrase, now, zone, way)


def _on_the_wall_clock(phrase: str, now: float, zone: tzinfo | None, way: int) -> float:
    day, times, part = words.split_times(phrase)
    if times[1:]:
        raise ValueError("it names several times of day")
    hour, day = times[0] if times else time(0), re.sub(r"\b(on|the) ", "", day)
    small_hours = "midnight" in phrase or (part == "night" and hour.hour < DAWN)
    if day == "this":
        day = "" if small_hours else "today"
    # "friday at midnight" and "friday night" come at the end of that day.
    shift = timedelta(days=1 if day and small_hours else 0)
    days = _days(day, datetime.fromtimestamp(now, zone).date(), way)
    moments = [datetime.combine(each + shift, hour, zone).timestamp() for each in days]
    return next((moment for moment in moments if way * (moment - now) > 0), moments[-1])


def _days(day: str, today: date, way: int) -> list[date]:
    """The dates that `day` can mean, of which the first that lies that way is taken."""
    if not day:
        return [today, today + timedelta(days=way)]
    if day in _NEAR_DAYS:
        return [today + timedelta(days=_NEAR_DAYS[day])]
    if days := _by_weekday(day, today, way):
        return days
    if found := _by_distance(day, today, way) or _in_digits(day) or _by_month(day, today, way):
        return [found]
    raise words.unreadable(day, _KNOWN, "it does not name one day")


def _by_weekday(day: str, today: date, way: int) -> list[date]:
    """Such as "friday", "next friday" and "friday next week". A weekend begins on Saturday."""
    week = re.search(r"\b(this|next|last) week\b", day)
    name = day.replace(week[0], "").removesuffix("of ").strip(", ") if week else day
    which, _, name = name.replace("weekend", "saturday").rpartition(" ")
    if (index := weekday(name)) is None or which not in ("", "this", "coming", "this coming", "next", "last"):
        return []
    ahead = index - today.weekday()
    if week:
        offsets = [ahead + {"last": -7, "this": 0, "next": 7}[week[1]]]
    elif which in ("next", "last"):
        offsets = [ahead % 7 or 7] if which == "next" else [ahead % -7 or -7]
    else:
        offsets = [ahead % (7 * way), ahead % (7 * way) + 7 * way]
    return [today + timedelta(days=offset) for offset in offsets]


def _by_distance(day: str, today: date, way: int) -> date | None:
    """Such as "next week", "in 2 months" and "3 days from monday"."""
    if found := re.fullmatch(r"(next|last) (week|month|year)", day):
        return _later(today, 1 if found[1] == "next" else -1, found[2])
    if found := re.fullmatch(r"(?:in )?(\d+) (day|week|month|year)s?(?: from (\w+))?", day):
        since = today if found[3] in (None, "now") else _days(found[3], today, way)[0]
        return _later(since, way * int(found[1]), found[2])
    return None


def _in_digits(day: str) -> date | None:
    found = re.fullmatch(r"(\d+)([./-])(\d+)(?:\2(\d+))?", day)
    if found is None:
        return None
    first, second, last = int(found[1]), int(found[3]), found[4] or ""
    if len(found[1]) == 4 and last:
        return date(first, second, int(last))
    if len(last) != 4:
        raise ValueError(f"the order of day, month and year in {day} is ambiguous, so write YYYY-MM-DD")
    if first != second and max(first, second) <= 12:
        raise ValueError(f"{day} is ambiguous, as day or month may come first, so write YYYY-MM-DD")
    return date(int(last), min(first, second), max(first, second))


def _by_month(day: str, today: date, way: int) -> date | None:
    """Such as "sat 9 jan", "next april 1", "15th" and "end of next month"."""
    if found := re.fullmatch(rf"(?:{ORDINAL}|start|(end))(?: day)? of (this |next )?month", day):
        first = _later(today.replace(day=1), int(found[3] == "next "), "month")
        number = _month_end(first).day if found[2] else int(found[1] or 1)
        return _first_of([(first.year, first.month, number)], None, way)
    if found := re.fullmatch(ORDINAL, day):
        months = (_later(today, way * count, "month") for count in range(3))
        return _first_of([(each.year, each.month, int(found[1])) for each in months], today, way)
    return _with_month_named(re.findall(r"\d+|[^\W\d]+|[^\s,.]", re.sub(ORDINAL, r"\1", day)), today, way)


def _with_month_named(tokens: list[str], today: date, way: int) -> date | None:
    numbers = sorted(filter(str.isdecimal, tokens), key=len)
    names = [each for each in tokens if each not in (*numbers, "of", "this", "next", "last", "-")]
    months = [month(name) for name in names if weekday(name) is None]
    if len(months) != 1 or not months[0] or list(map(len, numbers)) not in ([1], [2], [1, 4], [2, 4]):
        return None
    way = AHEAD if "next" in tokens else BACK if "last" in tokens else way
    since = today + timedelta(days=way if {"next", "last"} & set(tokens) else 0)
    # February has a 29th in one year out of eight, at least.
    years = [int(numbers[1])] if numbers[1:] else [today.year + way * count for count in range(9)]
    found = _first_of(
        [(year, months[0], int(numbers[0])) for year in years], None if numbers[1:] else since, way
    )
    if any(weekday(name) not in (None, found.weekday()) for name in names):
        raise ValueError(f"{found:%Y-%m-%d} is a {found:%A}")
    return found


def _first_of(dates: list[tuple[int, int, int]], since: date | None, way: int) -> date:
    """The first that exists, and is `since` or lies that way from it."""
    for year_month_day in dates:
        with suppress(ValueError):
            found = date(*year_month_day)
            if since is None or way * (found - since).days >= 0:
                return found
    raise ValueError("there is no such date")


def _later(day: date, count: int, unit: str) -> date:
    if unit in ("day", "week"):
        return day + timedelta(days=count * (7 if unit == "week" else 1))
    years, index = divmod(day.month - 1 + count * (12 if unit == "year" else 1), 12)
    end = _month_end(date(day.year + years, index + 1, 1))
    return end.replace(day=min(day.day, end.day))


def _month_end(first: date) -> date:
    return (first + timedelta(days=31)).replace(day=1) - timedelta(days=1)
