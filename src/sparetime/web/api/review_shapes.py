"""The shapes of what review shows: a task's diff, its checks, its second opinion and its landing."""

from typing import Literal

from sparetime.web.api.base_shape import Shape


class LandingProblemSummary(Shape):
    kind: Literal["conflict", "check", "markers", "parent", "refused"]
    """An update mends the first three."""
    text: str


class LandingProblem(LandingProblemSummary):
    output: str
    """The end of what a failing check printed."""


class LandingOutlook(Shape):
    state: Literal["none", "review", "pull_request", "merged", "undone", "discarded"]
    """What has become of its latest work. Unlike `reason`, `merged` holds while a follow-up waits or runs."""
    step: Literal["queued", "checking", "merging", "updating"] | None
    conflicts: list[str]
    """The files in which it conflicts with its base."""
    conflicts_with: list[str]
    """The other tasks in review that it conflicts with."""
    waits_for: list[str]
    """The tasks that it depends on whose work has not landed."""


class LandingSummary(LandingOutlook):
    problem: LandingProblemSummary | None
    """Why the last attempt to merge it failed."""


class Landing(LandingOutlook):
    problem: LandingProblem | None
    into: str | None
    commit: str | None
    """The commit of its latest merge."""
    url: str | None
    """Its pull request."""


CheckStatus = Literal["pending", "running", "passed", "failed", "unchecked"]


class ChecksInBrief(Shape):
    status: CheckStatus
    """`passed` is about the very work that is saved. `unchecked` also covers work that changed since."""
    warnings: int
    went_without: int


class RunningCommand(Shape):
    kind: Literal["setup", "base", "check", "hook"]
    command: str
    since: float
    output: str
    """Its last lines."""


class ReviewWarning(Shape):
    kind: Literal[
        "credential", "test_deleted", "test_skipped", "check_changed", "filter_changed", "rewritten"
    ]
    path: str
    line: int | None
    text: str


class Checks(Shape):
    status: CheckStatus
    cause: str | None
    """The line that says why it failed, or why a proposed check was dropped."""
    proposed: bool
    """The check was guessed from the project's files."""
    base_failure: str | None
    """Why the check fails without the task's changes, if it does."""
    running: RunningCommand | None
    warnings: list[ReviewWarning]
    """What a reviewer should read first."""
    kept_files: list[str]
    """Files that the agent wrote and git ignores. They do not land."""
    kept_in: str | None


Verdict = Literal["passed", "mending", "mended", "open", "none"]


class Finding(Shape):
    path: str
    line: int
    """In the changed file."""
    end_line: int
    text: str
    mended: bool


class Opinion(Shape):
    verdict: Verdict
    headline: str
    summary: str
    findings: list[Finding]
    outdated: bool
    """The work has changed since."""
    cost_usd: float


class QueuedMerges(Shape):
    ids: list[str]
    """In the order in which they will be tried."""


class FileChange(Shape):
    path: str
    status: Literal["added", "modified", "deleted", "renamed"]
    added: int
    removed: int
    binary: bool
    old_path: str | None
    generated: bool
    """A lock file or the like, or the base's `.gitattributes` marks it `linguist-generated` or `-diff`."""


class Diff(Shape):
    files: list[FileChange]
    diff: str
    tip: str | None
    """The commit that this shows. Pass it to merge, to land nothing else."""
    base: str | None
    conflicts: list[str]
    """If there are any, the diff is of the task's own changes, as it has no result yet."""
    waits_for: list[str]
    adopted: list[str]
    """Untracked files of yours that the task started from, and that land with it."""
    truncated: bool


class PullRequest(Shape):
    url: str
