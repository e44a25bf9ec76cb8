"""One task of many, as a list or an issue describes it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from sparetime.errors import Invalid

MAX_ITEMS = 10_000


class Item(NamedTuple):
    place: str  # for messages, such as "Line 12" or "Issue 7"
    prompt: str
    settings: Mapping[str, Any] = {}  # by the names of a `Draft`
    label: str | None = None  # what the other items call it in `depends_on`
    section: str = ""  # the headings that it stands under
    issue: str | None = None  # the address of the issue that it came from
    identity: str | None = None  # what makes it the same item again, if that is not its prompt


def at_line(number: int, problem: object) -> Invalid:
    return Invalid(f"Line {number}: {problem}")


def too_many() -> Invalid:
    return Invalid(f"There are more than {MAX_ITEMS:,} tasks, which is the limit. Add them in parts.")
