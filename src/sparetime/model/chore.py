"""Standing chores: which a project has, and what each has done there."""

from enum import StrEnum
from typing import NamedTuple


class Standing(NamedTuple):
    """A chore that the user has added to a project."""

    host: str
    dir: str
    name: str
    added_at: float
    queued_at: float | None  # when its latest task was made, which may have been removed since


class Fate(StrEnum):
    """What became of one task of a chore."""

    UNDER_WAY = "under way"  # it is in line, or running
    IN_REVIEW = "awaiting review"  # its work waits for the user, here or in a pull request, or it is stuck
    MERGED = "merged"
    DISCARDED = "discarded"  # the user threw its work away, undid it, or archived it unmerged
    NOTHING = "no change"  # it found nothing to do, or stopped before it had changed anything


class Attempt(NamedTuple):
    task_id: int
    fate: Fate
    at: float  # when it ended, or else when it was made
    result: str | None
