"""A run, which is one stretch in which a runner has a task, and the runner itself."""

from typing import NamedTuple

STOP_WAIT_SECONDS = 20
"""How long a caller waits for a run that it has asked to stop."""


class Run(NamedTuple):
    id: int
    task_id: int
    runner: str
    host: str
    login: str
    folder: str | None
    spare: int  # it runs on spare capacity, and must step aside when that is gone
    stop: str | None  # what the operator asked of it: cancel or pause
    started_at: float
    ended_at: float | None
    outcome: str | None  # the value of a `Transition`
    reason: str | None  # the value of a `StopReason`
    tokens: int
    cost_usd: float


class Runner(NamedTuple):
    name: str
    host: str
    login: str
    slots: int
    serving: int  # it takes any task and stays up, unlike `run --once` and `add --wait`
    seen_at: float
