"""What the API says of the whole queue, the plan and the projects."""

from typing import Literal

from sparetime.web.api.base_shape import Shape
from sparetime.web.api.shapes import Counts, State, Task


class Window(Shape):
    name: str
    title: str
    length: float
    model: str
    """The family of models that it limits, or empty for all."""
    used: float
    resets_at: float | None
    current: bool
    """False once the reading is stale, or the window has reset since."""
    reserve: float | None
    usual: float | None
    """What the user is expected to use of it before the reset."""


class Estimate(Shape):
    usd: float
    seconds: float
    share: float | None
    guess: bool


class Tonight(Shape):
    done: int | None
    """Null until the plan has been read."""
    tasks: int
    until: float
    cost: Estimate
    summary: str
    why: str


class Allowance(Shape):
    share: float
    left: float
    until: float


class Hold(Shape):
    kind: str
    scope: str
    model: str
    detail: str
    since: float
    until: float | None


class Plan(Shape):
    billing: Literal["plan", "api"]
    budget_left_usd: float | None
    read_at: float | None
    windows: list[Window]
    """Those that the plan has."""
    five_hour: Window | None
    """Null while its usage is unknown, or if the plan has none."""
    seven_day: Window | None
    week_usd: float | None
    """What agents could do with a whole week, at API prices."""
    holds: list[Hold]
    tonight: Tonight
    allowance: Allowance | None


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
    host: str
    runner_up: bool
    hosts: list[Host]
    sandbox_problem: str | None


class Reading(Shape):
    at: float
    source: str
    windows: dict[str, float]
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


class PastHour(Shape):
    start: float
    you: float
    agents: float
    expected: float


class Usage(Plan):
    models: dict[str, Window]
    history: list[Reading]
    past: list[PastHour]
    forecast: list[ExpectedUse]


class Digest(Shape):
    since: float | None
    done: list[Task]
    failed: list[Task]
    chores: list[Task]
    """Those of `done` and `failed` that a standing chore made."""
    week_expired_unused: float
    """In weeks: what was left when the week reset."""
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
