"""One run while it is under way: what its steps share, and what makes it stop."""

import asyncio
import threading
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from mcp.server import Server

from sparetime.claude.binary import child_env
from sparetime.claude.confinement.task_bounds import bounds_of, while_planning
from sparetime.claude.endings import CANCELLED, Ending
from sparetime.claude.start_lock import StartLock
from sparetime.machine import Machine
from sparetime.model.actor import RUNNER
from sparetime.model.run import Run
from sparetime.model.states import StopReason
from sparetime.model.task import Task
from sparetime.model.transitions import Transition
from sparetime.processes import MARK
from sparetime.queue.memory import Memory
from sparetime.queue.workspaces import Workspaces
from sparetime.sandbox.bounds import Bounds
from sparetime.scheduling.admission import Admission
from sparetime.scheduling.outlook import Capacity
from sparetime.store.store import Store
from sparetime.wakeup import Wakeup, wait_for_wakeup

T = TypeVar("T")

SHUTDOWN = Ending(Transition.PAUSE, StopReason.SHUTDOWN, "The runner was stopped.")


@dataclass(frozen=True, kw_only=True)
class RunnerContext:
    """What all the runs of one runner share."""

    store: Store
    machine: Machine
    workspaces: Workspaces
    memory: Memory
    admission: Admission
    capacity: Capacity
    tools: Callable[[Task, int], Server[Any]]  # makes the MCP server for a task's run
    disk: Callable[["LiveRun"], Ending | None]  # says whether a run must stop for lack of room
    mark: str  # begins the mark of every process that it starts; see processes.py
    patient: bool  # someone may answer an ask soon, so it is worth a short wait
    wakeup: Wakeup = field(default_factory=Wakeup)
    stopping: threading.Event = field(default_factory=threading.Event)
    start_lock: StartLock = field(default_factory=StartLock)

    def env(self, name: int | str) -> dict[str, str]:
        return child_env(self.machine.env, self.machine.config.billing) | {MARK: f"{self.mark}{name}/"}


class LiveRun:
    def __init__(self, runner: RunnerContext, run_id: int) -> None:
        self.runner = runner
        self.store = runner.store
        self.machine = runner.machine
        self.run: Run = self.store.runs.own(run_id)
        self.task: Task = self.store.tasks.get(self.run.task_id)
        self.env = runner.env(run_id)
        self.home = self.machine.home.workspace(self.task.id)
        # The monotonic clock stands still while a laptop sleeps, so sleep spends no budget.
        self._began = time.monotonic()

    @property
    def seconds_used(self) -> float:
        return self.task.seconds_used + time.monotonic() - self._began

    def excuse(self, seconds: float) -> None:
        """Takes a wait for the operator off the time budget."""
        self._began += seconds

    def update(self, **fields: object) -> None:
        with self.store.runs.owning(self.run.id):
            self.store.tasks.update(self.task.id, seconds_used=self.seconds_used, **fields)

    def reload(self) -> Task:
        """Reads the task again. Its time goes on from what this step has counted."""
        self.task = self.store.tasks.get(self.task.id)._replace(seconds_used=self.task.seconds_used)
        return self.task

    def spend(self, tokens: int, usd: float, **fields: object) -> None:
        """Adds to what the task and this run have cost."""
        with self.store.runs.owning(self.run.id) as run:
            task = self.store.tasks.get(run.task_id)
            self.update(tokens=task.tokens + tokens, cost_usd=round(task.cost_usd + usd, 6), **fields)
            self.store.runs.update(run.id, tokens=run.tokens + tokens, cost_usd=run.cost_usd + usd)

    def note(self, kind: str, /, **data: object) -> None:
        with self.store.runs.owning(self.run.id):
            self.store.transcript.append(self.task.id, kind, **data)

    def tell(self, note: str) -> None:
        """Puts a note in the task's history, unless it is there from an earlier run."""
        if self.store.db.mask(note) not in (event.note for event in self.store.history.of_task(self.task.id)):
            self.store.history.record(self.task.id, RUNNER, "note", note)

    def bounds(self, planning: bool) -> Bounds:
        bounds = bounds_of(self.task, self.store, self.machine, self.runner.workspaces, self.env)
        return while_planning(bounds) if planning else bounds

    def must_stop(self) -> Ending | None:
        """Why the run should be interrupted now."""
        stop = self.store.runs.own(self.run.id).stop
        if stop:
            return (
                CANCELLED
                if stop == Transition.CANCEL
                else Ending(Transition.PAUSE, StopReason.QUARANTINE, "It was quarantined.")
            )
        if self.seconds_used > self.task.max_minutes * 60:
            return Ending(
                Transition.STALL,
                StopReason.TIMEOUT,
                f"It used up its time budget of {self.task.max_minutes} min.",
            )
        return SHUTDOWN if self.runner.stopping.is_set() else self.runner.disk(self)

    def should_pause(self, model: str | None = None) -> Ending | None:
        """Why the run should stop before its next request to the model."""
        pause = self.runner.admission.reason_to_pause(self.run, model or self.task.model)
        return Ending(Transition.PAUSE, *pause) if pause else self.must_stop()

    async def watch(self, work: Awaitable[T], check: Callable[[], Ending | None]) -> T | Ending:
        """Awaits `work`, unless `check`, asked at every wake-up and each second, gives an ending first."""
        job = asyncio.ensure_future(work)
        with self.runner.wakeup.subscribe() as woken:
            job.add_done_callback(lambda _: woken.set())
            try:
                while not job.done():
                    if ending := check():
                        return ending
                    await wait_for_wakeup(woken, 0.5)
                return job.result()
            finally:
                job.cancel()
                await asyncio.gather(job, return_exceptions=True)
