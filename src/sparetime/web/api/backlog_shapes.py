"""What the routes for lists and chores take and give."""

from typing import Literal

from pydantic import Field

from sparetime.web.api.base_shape import Shape
from sparetime.web.api.bodies import Body, Names, Settings


class NewBatch(Settings):
    """The settings apply to each task, unless its row has its own."""

    dir: str
    text: str
    """A Markdown checklist, plain lines, CSV or YAML."""
    also: list[str] = Field([], max_length=100)
    """More projects, each of which gets every task."""
    in_order: bool = False
    """Each task depends on the one before it."""
    preview: bool = False
    """Only say what would be added."""


class BatchItem(Shape):
    place: str
    """Such as "Line 12"."""
    title: str
    dir: str
    level: str
    id: str | None
    """Null in a preview, if it is new."""
    new: bool


class Batch(Shape):
    items: list[BatchItem]
    estimate: str | None
    """What the new ones are expected to take, in words."""
    notes: list[str]


class Defaults(Shape):
    level: str
    model: str | None
    effort: str | None
    max_minutes: int
    max_usd: float | None
    second_opinion: bool


class ChoreNames(Body):
    dir: str
    names: Names


class LastAttempt(Shape):
    id: str
    fate: Literal["under way", "awaiting review", "merged", "discarded", "no change"]


class AddedChore(Shape):
    name: str
    title: str
    dir: str
    waiting_for: str
    last: LastAttempt | None


class SuggestedChore(Shape):
    name: str
    title: str
    about: str


class Chores(Shape):
    added: list[AddedChore]
    suggested: list[SuggestedChore]
    """Those that fit the folder that was asked about, and that it does not have."""
