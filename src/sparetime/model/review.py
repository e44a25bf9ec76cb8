"""What is known of a task's work between its run and its landing."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from sparetime.model.merge_style import MergeStyle


class LandingStep(StrEnum):
    QUEUED = "queued"  # a merge was asked for, and a runner will take it up
    CHECKING = "checking"  # its check is running on the merged result
    MERGING = "merging"  # it is being merged; never stored, as the task's lock says so
    UPDATING = "updating"  # its base is being merged into it


class ProblemKind(StrEnum):
    """Why a task did not land."""

    CONFLICT = "conflict"  # it conflicts with its base
    CHECK = "check"  # its check fails on the merged result
    MARKERS = "markers"  # its files have conflict markers
    PARENT = "parent"  # a task that it depends on has not landed
    REFUSED = "refused"  # anything else, such as an edit of the user's that is in the way


_FOUND_BY_MERGING = {
    ProblemKind.CHECK: "fails its check once merged",
    ProblemKind.MARKERS: "has conflict markers",
}


class Problem(NamedTuple):
    kind: ProblemKind
    text: str
    """What happened, and what to do next."""
    output: str = ""
    """The end of what a failing check printed."""

    @property
    def is_mended_by_update(self) -> bool:
        return self.kind in (ProblemKind.CONFLICT, ProblemKind.CHECK, ProblemKind.MARKERS)


class MergeRequest(NamedTuple):
    style: MergeStyle | None = None
    """None is the project's default."""
    check: bool = True
    tip: str | None = None
    """The commit that was reviewed. If the task's work has changed since, it does not land."""


class Outlook(NamedTuple):
    """What stands between a task that awaits review and its base."""

    conflicts: Sequence[str] = ()
    """The files in which it conflicts with its base."""
    conflicts_with: Sequence[int | str] = ()
    """The other tasks in review that it conflicts with."""
    waits_for: Sequence[int | str] = ()
    """The tasks that it depends on whose work has not landed."""

    def in_words(self, base: str) -> str:
        """Such as "conflicts with main in a.py; waits for task 3 to land", or nothing."""
        more = f" and {len(self.conflicts) - 3} more" if len(self.conflicts) > 3 else ""
        said = (
            self.conflicts and f"conflicts with {base} in {', '.join(self.conflicts[:3])}{more}",
            self.conflicts_with and f"conflicts with {tasks_named(self.conflicts_with)}",
            self.waits_for and f"waits for {tasks_named(self.waits_for)} to land",
        )
        return "; ".join(str(part) for part in said if part)


class ReviewRecord(NamedTuple):
    outlook: Outlook = Outlook()
    problem: Problem | None = None
    """Why the last attempt to merge it failed."""
    step: LandingStep | None = None

    @property
    def needs_update(self) -> bool:
        return bool(self.outlook.conflicts or (self.problem and self.problem.is_mended_by_update))

    def in_words(self, base: str) -> str:
        found = _FOUND_BY_MERGING.get(self.problem.kind) if self.problem else None
        return "; ".join(filter(None, (self.outlook.in_words(base), found)))


def tasks_named(ids: Sequence[int | str]) -> str:
    return f"task{'s' * (len(ids) > 1)} {', '.join(map(str, ids))}"
