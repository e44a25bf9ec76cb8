"""The words that due times and repeats share: numbers, days, months, zones and times of day.

A phrase is read by taking these out of it one kind after another. Whatever cannot be read raises
`ValueError`, with the reason in words.
"""

import re
from collections.abc import Iterable
from datetime import time, tzinfo
from typing import NamedTuple

from sparetime.scheduling.zones import zone_named

LONGEST_PHRASE = 200
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
PARTS_OF_DAY = {"morning": time(9), "afternoon": time(15), "evening": time(18), "night": time(2)}
"""What each stands for when no hour is given."""
DAWN = 6
"""An hour before this one still belongs to the night of the day before."""

ORDINAL = r"(\d{1,2})(?:st|nd|rd|th)"
CLOCK = (
    r"(?<![\w:./#-])(?:(?:half|quarter|\d\d?) (?:past|to) )?"
    r"(?:noon|midnight|\d\d?(?:[:.]\d\d){0,2}(?: ?(?:[ap]m?|o'?clock))?)(?![\w:./-])"
)

_CARDINALS = "one two three four five six seven eight nine ten eleven twelve"
_SPELLINGS = {
    **{word: str(number) for number, word in enumerate(_CARDINALS.split(), start=1)},
    "fifteen": "15",
    "twenty": "20",
    "thirty": "30",
    "forty": "40",
    "fifty": "50",
    "first": "1st",
    "third": "3rd",
    "fourth": "4th",
    "fifth": "5th",
    **dict.fromkeys(("tmrw", "tmr", "tmw"), "tomorrow"),
    "tonite": "tonight",
    "midday": "noon",
    "weds": "wednesday",
    "&": "and",
    "@": "at",
}


class Timed(NamedTuple):
    """A phrase with its times of day taken out."""

    rest: str
    times: list[time]
    part: str | None  # a key of PARTS_OF_DAY, if it names one


def tidy(text: str) -> str:
    """Lower case and single spaces, with numbers in digits and each word in its usual spelling."""
    if len(text) > LONGEST_PHRASE:
        raise ValueError(f"it is over the limit of {LONGEST_PHRASE} characters")
    plain = text.lower().translate({0xFEFF: "", 0x2019: "'", 0x2013: "-"})
    words = re.sub(r"([ap])\.m\b\.?", r"\1m", plain).strip().removesuffix(".").split()
    phrase = " ".join(_SPELLINGS.get(word, word) for word in words)
    if not phrase:
        raise ValueError("it is empty")
    phrase = re.sub(r"\b12(:00)? (noon|midnight)", r"\2", phrase)
    return re.sub(r"\b([2-5])0 ([1-9])(?= (min|sec|hour|day))", r"\1\2", phrase)  # "forty five minutes"


def split_zone(phrase: str) -> tuple[str, tzinfo | None]:
    """Takes a zone's name off the end. Short forms such as EST name several zones, so they are not read."""
    found = re.fullmatch(r"(.+?),? (?:in )?\(?(utc|gmt|[a-z]{2,}(?:/[a-z][\w+-]+){1,2})\)?", phrase)
    if not found or weekday(found[2].partition("/")[0]) is not None:
        return phrase, None
    return found[1], zone_named(found[2].upper() if "/" not in found[2] else found[2])


def split_times(phrase: str) -> Timed:
    """A bare number is an hour only where it can be nothing else: in "march 5" it is not."""
    named = re.search(rf"(?:\b(?:in the|at) )?\b({'|'.join(PARTS_OF_DAY)})s?\b", phrase)
    part = named[1] if named else None
    for found in re.finditer(
        rf"(?P<at>\b(?:at|around) )?{CLOCK}(?:(?:,| and|, and) (?:at )?{CLOCK})*", phrase
    ):
        before, after = phrase[: found.start()], phrase[found.end() :]
        if found["at"] or _is_plainly_a_time(found[0]) or _stands_as_a_time(before, after):
            clocks = re.findall(CLOCK, found[0])
            times = [clock(each, part or _part_implied(each, clocks[-1])) for each in clocks]
            return Timed(_without(named, f"{before} {after}"), times, part)
    return Timed(_without(named, phrase), [PARTS_OF_DAY[part]] if part else [], part)


def clock(text: str, part: str | None = None) -> time:
    """A match of CLOCK. It is on the 24-hour clock, unless am, pm or a part of the day says otherwise."""
    if near := re.fullmatch(r"(\w+) (past|to) (.+)", text):
        minutes = {"half": 30, "quarter": 15}.get(near[1]) or int(near[1])
        if (hour := clock(near[3], part)).minute or minutes not in range(1, 31):
            raise ValueError(f"{text} is not a time of day")
        return time(*divmod((hour.hour * 60 + (minutes if near[2] == "past" else -minutes)) % 1440, 60))
    if text in ("noon", "midnight"):
        return time(12 if text == "noon" else 0)
    hours, minutes, seconds = [*map(int, re.findall(r"\d+", text)), 0, 0][:3]
    half = re.search(r"([ap])m?$", text)
    if hours not in (range(1, 13) if half else range(24)) or max(minutes, seconds) > 59:
        raise ValueError(f"{text} is not a time of day")
    if half:
        hours = hours % 12 + (12 if half[1] == "p" else 0)
    elif part == "night" and DAWN <= hours <= 12:
        hours = (hours + 12) % 24
    elif part in ("afternoon", "evening") and 1 <= hours < 12:
        hours += 12
    return time(hours, minutes, seconds)


def weekday(word: str) -> int | None:
    """0 for Monday, from the name or at least its first three letters."""
    return _index(word, WEEKDAYS)


def month(word: str) -> int | None:
    """1 for January, from the name or at least its first three letters."""
    index = _index(word, MONTHS)
    return None if index is None else index + 1


def unreadable(phrase: str, known: Iterable[str], otherwise: str) -> ValueError:
    """Names the first word that is not known, and the known one that it most resembles."""
    from difflib import get_close_matches

    known = (*known, *WEEKDAYS, *MONTHS, *PARTS_OF_DAY, "noon", "midnight", "at", "am", "pm")
    for word in re.findall(r"\b[^\W\d]+", phrase):
        stem = word.removesuffix("s")
        if not {word, stem} & set(known) and weekday(stem) is None and month(word) is None:
            close = get_close_matches(word, known, n=1, cutoff=0.7)
            return ValueError(f"{word!r} is not a known word" + (f" (is it {close[0]!r}?)" if close else ""))
    return ValueError(otherwise)


def quoted(text: str) -> str:
    """What was typed, short enough for a message."""
    return repr(text[:60].strip() + "…" * bool(text[60:]))


def _index(word: str, names: tuple[str, ...]) -> int | None:
    word = word.removesuffix(".")
    return next((index for index, name in enumerate(names) if word[2:] and name.startswith(word)), None)


def _is_plainly_a_time(clocks: str) -> bool:
    return bool(
        re.match(r"[\d., ]*(and )?[\d. ]*(:|noon|midnight|[ap]m?\b|o'?clock|half|quarter|past)", clocks)
    )


def _stands_as_a_time(before: str, after: str) -> bool:
    """As in "friday 9", "daily 18.30", "9 tomorrow" and "8 in the evening"."""
    if not after:
        return _names_a_day(before.rstrip(", ").rpartition(" ")[2])
    if re.match(r" (in the |at night)", after):
        return True
    return not before and after.strip(", ").partition(" ")[0] in ("this", "today", "tomorrow", *PARTS_OF_DAY)


def _names_a_day(word: str) -> bool:
    names = ("today", "tomorrow", "yesterday", "day", "weekday", "weekend", *PARTS_OF_DAY)
    return word.removesuffix("s") in names or weekday(word.removesuffix("s")) is not None


def _part_implied(text: str, last: str) -> str | None:
    """In "3 and 6pm", the 3 is in the afternoon too. In "9 and 5pm", the 9 is not."""
    shares_pm = last.endswith("pm") and text.isdigit() and int(text) < clock(last).hour - 12
    return "afternoon" if shares_pm else None


def _without(part: re.Match[str] | None, phrase: str) -> str:
    rest = phrase.replace(part[0], " ", 1) if part else phrase
    return " ".join(rest.split()).strip(", ")
