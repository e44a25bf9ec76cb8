"""Reads times as people type them, in the local zone."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from sparetime.errors import Invalid
from sparetime.times import local

AHEAD, BACK = 1, -1
NIGHT = time(2, 0)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
CLOCK = r"noon|midnight|\d{1,2}(?::\d\d){0,2} ?[ap]m|\d{1,2}(?::\d\d){0,2}"

_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_NEAR_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_AMOUNT = r"(\d+(?:\.\d+)?|an?(?= )) ?(seconds?|secs?|s|minutes?|mins?|m|hours?|hrs?|h|days?|d|weeks?|w)"
_CLOCK_LAST = rf"(?P<day>.*?),? ?\b(?P<at>at )?(?<![:./-])(?P<clock>{CLOCK})"
_CLOCK_FIRST = rf"(?P<at>at )?(?P<clock>{CLOCK}),? (?P<day>.+)"
_FILLERS = ("the", "of", "st", "nd", "rd", "th")
_WORDS = (
    *_FILLERS,
    *WEEKDAYS,
    *_MONTHS,
    *("now", "today", "tonight", "tomorrow", "noon", "midnight", "next", "this", "in", "at", "on"),
    *("minutes", "hours", "days", "weeks", "months", "years", "minute", "hour", "day", "week", "month"),
    *("year", "a", "an", "and", "am", "pm"),
)


def parse_due(text: str, now: float) -> float:
    """Unix seconds. A day with no time of day means its start."""
    with _explained(text, 'Try "tonight", "in 2h", "friday 18:00" or "2027-03-01 09:00".'):
        return _in_range(_parse(tidy(text), now, AHEAD))


def parse_past(text: str, now: float) -> float:
    """The same, looking back: "18:00" and "monday" are the latest such."""
    with _explained(text, 'Try "yesterday 18:00", "2h ago", "monday" or "2027-03-01 09:00".'):
        phrase = tidy(text).removeprefix("last ").removesuffix(" ago")
        if (at := _in_range(_parse(phrase, now, BACK))) > now:
            raise ValueError("it is still to come")
        return at


def tidy(text: str) -> str:
    """Lower case, single spaces, and "a.m." as "am"."""
    return re.sub(r"([ap])\.m\.?", r"\1m", " ".join(text.lower().split()))


def weekday(word: str) -> int | None:
    """0 for Monday, from the name or at least its first three letters."""
    return next((index for index, name in enumerate(WEEKDAYS) if name.startswith(word) and word[2:]), None)


def clock(text: str) -> time:
    """A match of CLOCK as a time of day, on the 24-hour clock unless it says am or pm."""
    if text in ("noon", "midnight"):
        return time(12 if text == "noon" else 0)
    hour, minute, second = [*map(int, re.findall(r"\d+", text)), 0, 0][:3]
    twelve = text.endswith("m")
    if not (1 <= hour <= 12 if twelve else hour < 24) or minute > 59 or second > 59:
        raise ValueError(f"{text} is not a time of day")
    return time(hour % 12 + 12 * text.endswith("pm") if twelve else hour, minute, second)


@contextmanager
def _explained(text: str, examples: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, OverflowError, OSError) as error:
        raise Invalid(f"Cannot read {text.strip()!r} as a time: {error}. {examples}") from error


def _in_range(at: float) -> float:
    if not 1970 <= local(at).year < 3000:
        raise ValueError("the year is out of range")
    return at


def _parse(phrase: str, now: float, way: int) -> float:
    if not phrase:
        raise ValueError("it is empty")
    if phrase == "now":
        return now
    if re.fullmatch(r"[\d.,]+", phrase) and phrase.count(".") < 2:
        raise ValueError("a number needs a unit, as in 9h, or minutes, as in 9:00")
    if re.fullmatch(
        r"\d{4}-\d\d-\d\d([t ]\d[\d:.,]* ?(z|[+-][\d:]+))?|\d{4}-?\d\d-?\d\dt[\d:.,z+-]+", phrase
    ):
        return datetime.fromisoformat(re.sub(r" (?=[z+-])", "", phrase).upper()).timestamp()
    if re.fullmatch(rf"(in |\+)?({_AMOUNT},? ?(and )?)+(from now)?", phrase):
        amounts = re.findall(_AMOUNT, phrase)
        return now + way * sum((1 if n[0] == "a" else float(n)) * _UNITS[unit[0]] for n, unit in amounts)

    zone = UTC if phrase.endswith((" utc", " gmt")) else None
    day, hour = _split_clock(phrase[:-4] if zone else phrase)
    if day == "tonight":
        if hour is not None and 6 <= hour.hour <= 12:
            raise ValueError(f"{hour:%H:%M} is not at night, so add pm")
        day, hour = "", hour or NIGHT
    # "friday at midnight" is the end of that day.
    shift = timedelta(days=1 if day and "midnight" in phrase else 0)
    moments = [_moment(choice + shift, hour or time(0), zone) for choice in _days(day, now, zone, way)]
    return next((moment for moment in moments if way * (moment - now) > 0), moments[-1])


def _split_clock(phrase: str) -> tuple[str, time | None]:
    for pattern in (_CLOCK_LAST, _CLOCK_FIRST):
        found = re.fullmatch(pattern, phrase)
        # A bare number is an hour only after "at" or a day's name: in "march 5" it is not.
        if found and (found["at"] or not found["clock"].isdigit() or _is_day_name(found["day"])):
            return found["day"].removeprefix("on "), clock(found["clock"])
    return phrase.removeprefix("on "), None


def _is_day_name(day: str) -> bool:
    last = day.rpartition(" ")[2]
    return last in ("tonight", *_NEAR_DAYS) or weekday(last) is not None


def _days(day: str, now: float, zone: tzinfo | None, way: int) -> list[date]:
    """The dates that `day` can mean, of which the first that lies that way is taken."""
    today = datetime.fromtimestamp(now, zone).date()
    if (index := weekday(day.removeprefix("this ").removeprefix("next "))) is not None:
        nearest = (index - today.weekday()) % (7 * way)
        offsets = [nearest % 7 or 7] if day.startswith("next ") else [nearest, nearest + 7 * way]
    elif day in ("", *_NEAR_DAYS):
        offsets = [_NEAR_DAYS[day]] if day else [0, way]
    else:
        return [_numeric_date(day) or _worded_date(day, today, way)]
    return [today + timedelta(days=offset) for offset in offsets]


def _numeric_date(day: str) -> date | None:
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


def _worded_date(day: str, today: date, way: int) -> date:
    """dateparser makes something of almost any text, so it gets only known words in known shapes."""
    words = re.findall(r"[^\W\d]+", day)
    for word in words:
        if word not in _WORDS and not (word[2:] and any(n.startswith(word) for n in WEEKDAYS + _MONTHS)):
            from difflib import get_close_matches

            close = get_close_matches(word, _WORDS, n=1, cutoff=0.7)
            raise ValueError(f"{word!r} is not a known word" + (f" (is it {close[0]!r}?)" if close else ""))
    relative = re.fullmatch(r"next (week|month|year)|in (\d+|a) (day|week|month|year)s?", day)
    numbers = sorted(len(number) for number in re.findall(r"\d+", day))
    names = [word for word in words if word not in _FILLERS and weekday(word) is None]
    one_month = len(names) == 1 and any(month.startswith(names[0]) for month in _MONTHS if names[0][2:])
    if not relative and not (one_month and numbers in ([1], [2], [1, 4], [2, 4])):
        raise ValueError("it does not name one day")

    import dateparser

    # From a moment just outside today's start, either way includes today.
    base = datetime.combine(today, time(0)) - timedelta(seconds=0 if relative else way)
    parsed = dateparser.parse(
        day,
        languages=["en"],
        settings={
            "RELATIVE_BASE": base,
            "PREFER_DATES_FROM": "future" if way == AHEAD else "past",
            "REQUIRE_PARTS": ["day", "month"],
            "TIMEZONE": "UTC",
        },
    )
    if parsed is None or not (relative or parsed.day in map(int, re.findall(r"\d+", day))):
        raise ValueError("there is no such date")
    if any(weekday(word) not in (None, parsed.weekday()) for word in words):
        raise ValueError(f"{parsed:%Y-%m-%d} is a {parsed:%A}")
    return parsed.date()


def _moment(day: date, hour: time, zone: tzinfo | None) -> float:
    return datetime.combine(day, hour, zone).timestamp()
