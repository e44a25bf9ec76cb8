"""A task, and who can act on one.

Records are named tuples, not dataclasses: importing those would take a fifth of `sparetime add`'s time.
"""

from typing import NamedTuple

# In the order that listings show them.
STATES = ("proposed", "pending", "running", "done", "unfinished", "failed", "cancelled")
FINISHED = frozenset({"done", "failed", "cancelled"})
OPEN = frozenset(STATES) - FINISHED

STARTS = ("spare", "now", "manual")
MODES = ("auto", "ask", "plan")
EFFORTS = ("low", "medium", "high", "xhigh", "max")
ANY_HOST = "any"


class Actor(NamedTuple):
    role: str
    """operator, runner, agent or page. The role alone decides which moves are allowed."""
    name: str = ""

    def __str__(self) -> str:
        return f"{self.role}:{self.name}" if self.name else self.role


OPERATOR = Actor("operator")
RUNNER = Actor("runner")


class Task(NamedTuple):
    id: int
    uuid: str
    state: str
    reason: str | None  # one word on why it is in this state
    detail: str | None  # the same in a sentence
    title: str
    dir: str
    host: str
    priority: int  # 1 runs first
    start: str
    due_at: float | None
    every: str | None  # a cron expression; only the next occurrence of a series carries it
    zone: str | None
    tags: str
    source: str | None  # the agent that asked for it
    agent: str | None  # the agent that it is for
    type: str | None
    archived: int
    quarantined: int
    terminal: int  # a conversation that the user began in Claude Code itself

    position: float  # its place in line within its priority
    resuming: int  # it was paused, and goes ahead of new tasks
    not_before: float | None  # the due time or a back-off, until that has passed
    blockers: int  # dependencies that are not done
    folder: str | None  # the folder that it needs to itself, if it works in place
    claimed_by: str | None  # who has it, when no runner does

    level: str
    add_caps: str
    remove_caps: str
    mode: str
    may_ask: int  # if not, what lies beyond the level is refused
    plan_approved: int
    model: str | None
    effort: str | None
    check_command: str | None
    dry_run: int
    max_minutes: int
    max_usd: float | None
    retries: int | None  # None retries passing faults only

    repo: str | None
    base: str | None
    branch: str | None
    remote: str | None  # where another host can clone the repository
    mirrored: int  # its host works from a clone of that remote, and pushes the branch there
    start_commit: str | None  # where its diff begins
    tip: str | None  # its saved result
    set_up: int  # the setup command has run in the present workspace
    files_changed: int
    lines_added: int
    lines_removed: int

    session_id: str | None
    resumable: int  # Claude Code has this conversation on disk
    briefed: int  # the conversation has had the context and the prompt
    mid_turn: int  # the agent has not finished with what it was last told
    attempts: int  # failed runs since the operator last touched it
    failed_checks: int
    refusal: str | None  # the last tool call that was refused, by anyone but the operator
    seconds_used: float
    tokens: int
    cost_usd: float
    session_usd: float  # Claude Code's running total for this conversation

    created_at: float
    updated_at: float
    started_at: float | None
    finished_at: float | None

    report: str | None  # the agent's report, as JSON
    result: str | None
    prompt: str

    @property
    def project(self) -> str:
        return self.repo or self.dir

    @property
    def in_place(self) -> bool:
        return not self.branch and not self.dry_run

    @property
    def merged(self) -> bool:
        """All of its work has landed. A follow-up makes that untrue again."""
        return self.reason == "merged"

    @property
    def planning(self) -> bool:
        return self.mode == "plan" and not self.plan_approved


def branch_name(task_id: int) -> str:
    return f"sparetime/{task_id}"


def names(joined: str) -> list[str]:
    """The items of a comma-separated list, as stored or as typed."""
    return [name for part in joined.split(",") if (name := part.strip())]
