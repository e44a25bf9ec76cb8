"""The limits that every field from outside must keep, whichever door it comes through.

A field is known by its name alone, so a new one has a limit without anyone giving it one.
"""

from collections.abc import Iterable
from typing import Any

from sparetime.errors import Invalid

MAX_TEXT_BYTES = 10_000_000
MAX_CHARACTERS = 10_000
LONGER = {
    **dict.fromkeys(("prompt", "text", "description", "title"), MAX_TEXT_BYTES),
    **dict.fromkeys(("check", "detail", "note", "output", "summary"), 1_000_000),
}
MAX_LIST = 1000
MAX_DEPTH = 5
MAX_NUMBER = 2**62


def check_fields(fields: Iterable[tuple[str, Any]], depth: int = 1) -> None:
    """Takes no longer than reading the input did, so it comes before any parser."""
    for name, value in fields:
        if isinstance(value, str):
            _check_text(name, value)
        elif isinstance(value, int | float) and not abs(value) <= MAX_NUMBER:  # NaN fails too
            raise Invalid(f"{_field(name)} is too large, or is not a number.")
        elif isinstance(value, list | dict):
            if len(value) > MAX_LIST:
                raise Invalid(f"{_field(name)} has {len(value):,} items, and the limit is {MAX_LIST:,}.")
            if depth > MAX_DEPTH:
                raise Invalid(f"{_field(name)} is nested more than {MAX_DEPTH} deep. Send plain values.")
            check_fields(value.items() if isinstance(value, dict) else ((name, v) for v in value), depth + 1)


def too_long(what: str) -> Invalid:
    limit = MAX_TEXT_BYTES // 1_000_000
    return Invalid(f"The {what} is over the limit of {limit} MB. Put it in a file and name that instead.")


def _check_text(name: str, text: str) -> None:
    if len(text) > (limit := LONGER.get(name, MAX_CHARACTERS)):
        if limit == MAX_TEXT_BYTES:
            raise too_long(name)
        raise Invalid(f"{_field(name)} has {len(text):,} characters, and the limit is {limit:,}. Shorten it.")
    if "\0" in text:
        raise Invalid(f"{_field(name)} holds a NUL byte, so it is not UTF-8 text. Send it as UTF-8.")


def _field(name: str) -> str:
    return f"The field {name[:40]!r}"
