"""What the API says of the whole queue, the plan and the projects."""

from typing import Literal

from sparetime.web.api.shapes import Counts, Shape, State, Task


class Window(Shape):
    used: float
    resets_at: float | None


class KeptWindow(Window):
    reserve: float | None


class Plan(Shape):
    billing: Literal["plan", "api"]
    budget_left_usd: float | None
    read_at: float | None
    five_hour: KeptWindow | None
    """Null while its usage is unknown."""
    seven_day: KeptWindow | None


class Hold(Shape):
    kind: str
    scope: str
    model: str
    detail: str
    since: float
    until: float | None


class Host(Shape):
    name: str
    up: bool
    slots: int
    running: int
    seen_at: float


class Status(Plan):
    counts: Counts
    state: Literal["burning", "chilling", "held"]
    reason: str
    next_start: float | None
    spare_slots: int
    spare_waiting: bool
    """Some task waits for nothing but spare capacity."""
    holds: list[Hold]
    host: str
    runner_up: bool
    hosts: list[Host]
    sandbox_problem: str | None


class Reading(Shape):
    at: float
    source: str
    five_hour: float | None
    five_hour_reset: float | None
    seven_day: float | None
    seven_day_reset: float | None
    by_user: float
    """The share of the week that the user used since the reading before."""
    by_agents: float


class ExpectedUse(Shape):
    start: float
    end: float
    share: float


class Usage(Plan):
    models: dict[str, Window]
    history: list[Reading]
    forecast: list[ExpectedUse]


class Digest(Shape):
    since: float | None
    done: list[Task]
    failed: list[Task]
    needs_you: list[Task]
    counts: Counts
    week_used_by_agents: float
    week_used_by_you: float
    tokens: int
    cost_usd: float


class Rule(Shape):
    id: str
    project: str
    tool: str
    signature: str
    created_at: float


class LogLine(Shape):
    at: float
    task_id: str | None
    level: Literal["INFO", "WARNING", "ERROR"]
    kind: str
    text: str


class Log(Shape):
    lines: list[LogLine]
    """The last ones, oldest first."""
    total: int


class Occurrence(Shape):
    at: float
    kind: Literal["due", "repeat", "five_hour_reset", "seven_day_reset"]
    title: str
    task_id: str | None
    state: State | None
    every: str | None
    repeat: str | None
    """`every` in words."""
    folded: bool
    """Its series comes too often to list, so this stands for all of that day's occurrences."""


class Calendar(Shape):
    occurrences: list[Occurrence]
    truncated: bool


class Folders(Shape):
    path: str
    parent: str | None
    folders: list[str]
    truncated: bool


class Child(Shape):
    name: str
    path: str
    type: Literal["folder", "file", "closed"]
    """Closed: it leads outside the root, is private, or is not a plain file."""
    size: int | None


class FileList(Shape):
    root: str
    path: str
    entries: list[Child]
    truncated: bool


class FileContent(Shape):
    path: str
    size: int
    kind: Literal["text", "image", "binary", "too_large"]
    text: str | None


class Proposal(Shape):
    project: str
    name: str
    text: str
    task_id: str | None
    at: float
