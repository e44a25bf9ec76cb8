"""What the API says of tasks. `queue/views.py` makes these; the models describe them."""

from typing import Any, Literal

from pydantic import ConfigDict, Field

from sparetime.web.api.base_shape import Shape
from sparetime.web.api.review_shapes import Checks, ChecksInBrief, Landing, LandingSummary, Opinion, Verdict

State = Literal["proposed", "pending", "running", "done", "unfinished", "failed", "cancelled"]
Start = Literal["spare", "now", "manual"]
Mode = Literal["auto", "ask", "plan"]
Effort = Literal["low", "medium", "high", "xhigh", "max"]
AskKind = Literal["permission", "question", "plan"]


class Problem(Shape):
    detail: str


class Ok(Shape):
    ok: Literal[True]


class AskSummary(Shape):
    id: str
    kind: AskKind
    summary: str


class Ask(AskSummary):
    task_id: str
    tool: str | None
    reason: str
    text: str
    """The exact command, diff, question or plan."""
    input: dict[str, Any]
    created_at: float
    decision: Literal["allow", "always", "deny", "withdrawn"] | None
    answer: str | None


class Report(Shape):
    outcome: str
    summary: str
    learned: list[str]
    attention: list[str]


class Common(Shape):
    id: str
    uuid: str
    state: State
    reason: str | None
    detail: str | None
    waiting_for: str | None
    title: str
    dir: str
    repo: str | None
    host: str
    level: str
    priority: int
    line_rank: int
    """Pending tasks stand in line by this, lowest first: `now` tasks, then by priority, then paused ones."""
    position: float
    """The place in line among the tasks of one rank."""
    start: Start
    mode: Mode
    model: str | None
    branch: str | None
    session_id: str | None
    every: str | None
    chore: str | None
    """The standing chore that made it."""
    verdict: Verdict | None
    """Of its second opinion."""
    tags: list[str]
    source: str | None
    agent: str | None
    type: str | None
    claimed_by: str | None
    archived: bool
    quarantined: bool
    terminal: bool
    dry_run: bool
    awaits_review: bool
    """It has stopped with changes that are not merged, discarded or in a pull request."""
    files_changed: int
    lines_added: int
    lines_removed: int
    cost_usd: float
    due_at: float | None
    not_before: float | None
    created_at: float
    updated_at: float
    started_at: float | None
    finished_at: float | None
    prompt: str
    result: str | None


class TaskRow(Common):
    """A task in a list. Its prompt and result are cut to 300 characters."""

    ask: AskSummary | None
    checks: ChecksInBrief
    landing: LandingSummary


class Task(Common):
    second_opinion: bool
    opinion: Opinion | None
    issue: str | None
    """The address of the GitHub issue that it resolves."""
    ask: Ask | None
    report: Report | None
    approved: bool
    landing: Landing
    repeat: str | None
    """`every` in words, such as "At 09:00 on Monday through Friday"."""
    zone: str | None
    finish_by: float | None
    """The zone on whose wall clock it repeats."""
    effort: Effort | None
    check: str | None
    checks: Checks
    went_without: list[Ask]
    """Calls that nobody answered for. Answering with `allow` resumes the task."""
    add_caps: list[str]
    remove_caps: list[str]
    depends_on: list[str]
    max_minutes: int
    max_usd: float | None
    retries: int | None
    in_place: bool
    base: str | None
    tip: str | None
    attempts: int
    seconds_used: float
    tokens: int


class AddedTask(Task):
    edits_left_out: bool
    """The checkout has uncommitted edits, which the task will not see."""


class TaskPage(Shape):
    tasks: list[TaskRow]
    next: str | None
    """Pass it as `after` for the next page. Null on the last."""
    cursor: str
    """Start the stream here to have every change since this page."""


class ReviewRow(TaskRow):
    tip: str | None
    """The commit that the row describes."""


class ReviewLine(Shape):
    tasks: list[ReviewRow]


class Counts(Shape):
    proposed: int
    pending: int
    running: int
    done: int
    unfinished: int
    failed: int
    cancelled: int


class Level(Shape):
    name: str
    capabilities: list[str]


class NamedAgent(Shape):
    name: str
    dir: str | None
    level: str


class Choices(Shape):
    projects: list[str]
    agents: list[str]
    types: list[str]
    tags: list[str]
    levels: list[Level]
    capabilities: dict[str, str]
    """What each allows, in words."""
    named_agents: list[NamedAgent]
    """Those in the config."""
    project: str | None
    """The one folder that this caller is limited to."""


class Event(Shape):
    id: str
    task_id: str | None
    at: float
    actor: str
    kind: str
    state: State | None
    note: str
    data: dict[str, Any]


class EntryData(Shape):
    """Which fields are present depends on the entry's kind."""

    model_config = ConfigDict(extra="allow")

    text: str = ""
    uuid: str = ""
    context: str = ""
    id: str = ""
    name: str = ""
    input: dict[str, Any] = Field(default={})
    is_error: bool = False
    refused: bool = False
    """The call was never made."""
    answers: dict[str, str] = Field(default={})
    """What the operator answered, by question."""
    command: str = ""
    exit_code: int = 0
    cause: str = ""
    timed_out: bool = False
    trigger: str = ""
    pre_tokens: int = 0
    parent: str = ""
    """The tool call that started the subagent that did this."""


class Entry(Shape):
    id: str
    task_id: str
    at: float
    kind: Literal[
        "prompt", "text", "thinking", "tool", "tool_result", "check", "setup", "notice", "error", "compact"
    ]
    data: EntryData


class Transcript(Shape):
    entries: list[Entry]
    """Oldest first."""
    more: bool
    """There are earlier ones, or with `after`, later ones."""


class Message(Shape):
    id: str
    task_id: str
    uuid: str | None
    kind: Literal["follow-up", "check", "answer"]
    author: str
    created_at: float
    delivered_at: float | None
    withdrawn: bool
    text: str


class Relative(Shape):
    id: str
    title: str | None
    state: State | None
    """Null once it has been removed."""


class Dependencies(Shape):
    parents: list[Relative]
    children: list[Relative]


class Context(Shape):
    context: str


class MergedTask(Task):
    commit: str
    into: str


class Ready(Shape):
    """The first message of a stream."""

    type: Literal["ready"]
    cursor: str
    resumed: bool
    """If not, the stream begins now, and whatever is on show must be loaded again."""


class Change(Shape):
    type: Literal["change"]
    event: Event
    task: TaskRow | None
    """The task as it is now. Null if it is removed, or the event concerns the whole queue."""


class Said(Shape):
    type: Literal["entry"]
    entry: Entry


class PartialReply(Shape):
    """What an agent has written so far of its next entry. Empty once that is whole."""

    type: Literal["partial"]
    task_id: str
    text: str


class NewStatus(Shape):
    """`status` or `usage` would now say something else."""

    type: Literal["status"]
