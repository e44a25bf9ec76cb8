"""A task, with its conversation and its workspace.

Records are named tuples, not dataclasses: importing those would take a fifth of `sparetime add`'s time.
Flags are 0 or 1, as the store has them.
"""

import os
from enum import StrEnum
from typing import NamedTuple

from sparetime.model.states import Approval, Landing, State, StopReason

EFFORTS = ("low", "medium", "high", "xhigh", "max")
ANY_HOST = "any"
BRANCH_PATTERN = "sparetime/{id}"
UUID = r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"

Key = int | str
"""Any name of a task: its id, uuid or session id, `pending:<id>`, or an imported id."""


class Start(StrEnum):
    SPARE = "spare"  # when the plan has capacity that the user will not need
    NOW = "now"  # as soon as a slot is free
    MANUAL = "manual"  # when the operator says so


class Mode(StrEnum):
    AUTO = "auto"  # what the level allows just runs
    ASK = "ask"  # every change asks first
    PLAN = "plan"  # nothing changes until the operator approves a plan


class ConversationRecord(NamedTuple):
    """What is known of a task's conversation with Claude Code."""

    session_id: str | None
    resumable: int  # Claude Code has it on disk
    briefed: int  # it has had the context and the prompt
    mid_turn: int  # the agent has not finished with what it was last told
    plan_approved: int
    session_usd: float  # Claude Code's running total for it
    refusal: str | None  # the last tool call that was refused, by anyone but the operator
    report: str | None  # the agent's report, as JSON


class WorkspaceRecord(NamedTuple):
    """Where a task's work is kept, and how much there is. A task that works in place has no branch."""

    landing: Landing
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
    main_repo: str | None  # the repository of which `repo` is a linked worktree
    base_commit: str | None  # where the base was when the task was added
    pull_request: str | None  # its address
    finished_start: str | None  # while a follow-up is under way, the finished work that a cancel goes back to
    finished_tip: str | None


NO_FINISHED_WORK = {"finished_start": None, "finished_tip": None}


class Landed(NamedTuple):
    """One merge of a task's work. A task with follow-ups can have several."""

    id: int
    task_id: int
    at: float
    target: str  # the branch that it went into, or the folder that a copy was applied to
    landed_commit: str | None  # None for a merge that format 1 stored
    start_commit: str | None  # the work that landed is the diff from here to `tip`
    tip: str | None
    files_changed: int
    lines_added: int
    lines_removed: int

    @property
    def detail(self) -> str:
        return f"Merged into {self.target}."


class Task(NamedTuple):
    state: State
    stop_reason: StopReason | None
    approval: Approval
    start: Start
    mode: Mode

    id: int
    uuid: str
    detail: str | None  # why it is in this state, in a sentence
    imported_reason: str | None  # another system's word for why it stopped, if we have none like it
    agent_status: str  # what agents are told; see model/agent_status.py
    title: str
    dir: str
    host: str
    host_silent: int  # it is running, and its runner has not been heard from
    tags: str
    source: str | None  # the agent that asked for it
    agent: str | None  # the agent that it is for
    type: str | None
    archived: int
    quarantined: int
    origin: str | None  # the list that it came from, and the headings there
    issue: str | None  # the address of the issue that it resolves
    chore: str | None  # the standing chore that made it
    terminal: int  # a conversation that the user began in Claude Code itself

    # Its place in line. See store/tables/line.py.
    priority: int  # 1 runs first
    goes_first: int  # it stands ahead of the other tasks of its priority
    line_rank: int  # its start, priority and `goes_first` as one number; the lowest stands first
    position: float  # its place among the tasks of one rank
    paused: int  # a run of it was cut short, and only a runner may take it up again
    due_at: float | None
    finish_by: float | None  # it stops waiting for spare capacity when it would otherwise miss this
    every: str | None  # the rule of a repeat; only the next occurrence of a series carries it
    zone: str | None  # on whose wall clock the rule is read
    series: int | None  # the id of its series' first occurrence, once there is a second
    skips: str  # the times of the series that were moved or skipped
    not_before: float | None  # the due time or a back-off, until that has passed
    blockers: int  # dependencies that are not done
    folder: str | None  # the folder that it needs to itself, if it works in place
    claimed_by: str | None  # who has it, when it is running and no runner does
    locked_for: str | None  # what is being done to its work, such as "merged"; see queue/locks.py

    # What it may do and spend.
    level: str
    add_caps: str
    remove_caps: str
    may_ask: int  # if not, what lies beyond the level is refused
    model: str | None
    effort: str | None
    check_command: str | None
    check_proposed: int  # it was guessed from the project's files, and is dropped if it proves useless
    second_opinion: int  # a fresh agent reviews its work once the check has passed
    dry_run: int
    max_minutes: int
    max_usd: float | None
    retries: int | None  # None retries passing faults only

    # What it has spent.
    attempts: int  # failed runs since the operator last touched it
    failed_checks: int
    seconds_used: float
    tokens: int
    cost_usd: float

    created_at: float
    updated_at: float
    started_at: float | None
    finished_at: float | None
    result: str | None
    prompt: str

    # The store works these out as it reads, in the same way as for lists.
    reason: str | None  # the one word that users are shown beside the state
    awaits_review: int

    conversation: ConversationRecord
    workspace: WorkspaceRecord

    @property
    def project(self) -> str:
        return self.workspace.repo or self.dir

    @property
    def in_place(self) -> bool:
        return not self.workspace.branch and not self.dry_run

    @property
    def merged(self) -> bool:
        """All of its saved work has landed. That stays true until a follow-up changes something."""
        return self.workspace.landing == Landing.MERGED

    @property
    def planning(self) -> bool:
        return self.mode == Mode.PLAN and not self.conversation.plan_approved

    @property
    def ran_through(self) -> bool:
        """It is done, or is a dry run that is complete."""
        return self.state == State.DONE or self.stop_reason == StopReason.DRY_RUN_COMPLETE


def branch_name(task_id: int, pattern: str = BRANCH_PATTERN, title: str = "") -> str:
    """In the pattern, {id} stands for the task's id and {slug} for the first words of its title."""
    slug = "-".join("".join(char if char.isalnum() else " " for char in title.lower()).split()[:6])
    return pattern.replace("{id}", str(task_id)).replace("{slug}", slug[:40].rstrip("-") or "task")


def checkout_of(repo: str, main_repo: str | None) -> str:
    """A linked worktree may be removed at any time. Its branches live on in the main repository."""
    return main_repo if main_repo and not os.path.exists(f"{repo}/.git") else repo


def names(joined: str) -> list[str]:
    """The items of a comma-separated list, as stored or as typed."""
    return [name for part in joined.split(",") if (name := part.strip())]


def is_inside(folder: str, project: str) -> bool:
    return f"{folder}/".startswith(project.rstrip("/") + "/")
