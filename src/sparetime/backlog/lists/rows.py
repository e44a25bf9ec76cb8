"""A row of a CSV or YAML list, as a task. Every value arrives as text, in the way that someone typed it."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any

from sparetime.backlog.item import Item, at_line
from sparetime.model.task import names

_YES = frozenset({"true", "yes", "y", "1", "x", "on", "\u2713", "\u2714"})
_NO = frozenset({"false", "no", "n", "0", "off"})
_PRIORITIES = {
    "urgent": 1,
    "critical": 1,
    "highest": 1,
    "high": 2,
    "normal": 3,
    "medium": 3,
    "low": 4,
    "lowest": 5,
}
_FINISHED = frozenset({"done", "complete", "completed", "finished", "closed", "cancelled", "canceled"})
# What a spreadsheet or a person puts in a cell that has no value.
_NOTHING = frozenset({"", "-", "\u2013", "\u2014", "~", "n/a", "#n/a", "na", "null"})


def _flag(text: str) -> bool:
    if text.lower() not in _YES | _NO:
        raise ValueError("yes or no")
    return text.lower() in _YES


def _whole(text: str) -> int:
    if not (found := re.fullmatch(r"\+?(\d{1,9})(?:[.,]0{1,2})?", text)):
        raise ValueError("a whole number in plain digits, such as 2")
    return int(found[1])


def _priority(text: str) -> int:
    try:
        return _PRIORITIES.get(text.lower()) or _whole(text.lower().removeprefix("p"))
    except ValueError:
        raise ValueError("1 to 5, or urgent, high, normal or low") from None


def _dollars(text: str) -> float:
    """Three digits after the mark could be thousands or thousandths, so they are refused."""
    if not (found := re.fullmatch(r"\$?\s?(\d{1,7}(?:[.,]\d\d?)?|0?\.\d+)\s?(?:\$|USD)?", text)):
        raise ValueError("dollars and cents with no thousands mark, such as 2.50")
    return float(found[1].replace(",", "."))


def _names(text: str) -> list[str]:
    return names(re.sub(r"[;\n]", ",", text))


# How each setting is read, by its name in a `Draft`. The queue checks the values.
SETTINGS: Mapping[str, Callable[[str], Any]] = {
    **dict.fromkeys(("dir", "level", "start", "due", "by", "every", "mode", "model", "effort"), str),
    **dict.fromkeys(("check", "base", "host"), str),
    **dict.fromkeys(("tags", "depends_on", "add_caps", "remove_caps"), _names),
    **dict.fromkeys(("in_place", "dry_run", "second_opinion"), _flag),
    **dict.fromkeys(("max_minutes", "retries"), _whole),
    "priority": _priority,
    "max_usd": _dollars,
}
TEXTS = ("title", "prompt")
COLUMNS = (*TEXTS, "id", "done", "status", *SETTINGS)
_SYNONYMS = {
    **dict.fromkeys(("task", "summary", "name"), "title"),
    **dict.fromkeys(("description", "details", "body"), "prompt"),
    **dict.fromkeys(("tag", "label", "labels"), "tags"),
    **dict.fromkeys(("folder", "directory"), "dir"),
    "after": "depends_on",
    "deadline": "by",
    "due_date": "due",
    "allow": "add_caps",
    "deny": "remove_caps",
}
_BY_LETTERS = {name.replace("_", ""): _SYNONYMS.get(name, name) for name in (*COLUMNS, *_SYNONYMS)}


@lru_cache(maxsize=256)
def column_named(heading: str) -> str | None:
    """`Max USD`, `--max-usd` and `maxUsd` are all `max_usd`."""
    return _BY_LETTERS.get(_letters(heading))


def misspelt(heading: str) -> str | None:
    """The column that an unknown heading was probably meant to be."""
    from difflib import get_close_matches

    close = get_close_matches(_letters(heading), _BY_LETTERS, n=1, cutoff=0.8)
    return _BY_LETTERS[close[0]] if close else None


def is_finished(row: Mapping[str, str]) -> bool:
    said = row.get("done", "").strip().lower(), row.get("status", "").strip().lower()
    return said[0] in _YES or not _FINISHED.isdisjoint(said)


def item_of(line: int, row: Mapping[str, str], titled: bool = False) -> Item:
    """With `titled`, the title is a part of the request, as in a tracker's export, and opens the prompt."""
    title, prompt = (row.get(name, "").strip() for name in TEXTS)
    if not title and not prompt:
        raise at_line(line, "This task has no prompt. Say what should be done, or delete it.")
    settings: dict[str, Any] = {"title": title} if title and prompt else {}
    for name, written in row.items():
        if name in SETTINGS and (text := written.strip()).lower() not in _NOTHING:
            try:
                settings[name] = SETTINGS[name](text)
            except ValueError as error:
                raise at_line(line, f"{name} must be {error}, not {text[:40]!r}.") from None
    whole = f"{title}\n\n{prompt}" if titled and title and prompt else prompt or title
    return Item(f"Line {line}", whole, settings, row.get("id", "").strip() or None)


def is_titled(headings: Iterable[str]) -> bool:
    """A `prompt` says everything. A `description` only adds to its title."""
    return "prompt" not in map(_letters, headings)


def _letters(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading[:80].lower())
