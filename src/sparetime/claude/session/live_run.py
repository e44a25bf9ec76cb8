"""One run while it is under way: what its steps share, and what makes it stop."""

import asyncio
import threading
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from sparetime.claude.binary import child_env
from sparetime.claude.endings import CANCELLED, Ending
from sparetime.claude.start_lock import StartLock
from sparetime.processes import MARK
from sparetime.sandbox.bounds import Bounds
from sparetime.sandbox.levels import LEVELS
from sparetime.tasks.episodes import granted
from sparetime.tasks.queue import Queue
from sparetime.tasks.records import Task
from sparetime.tasks.runs import Run
from sparetime.wakeup import Wakeup, wait_for_wakeup

T = TypeVar("T")

SHUTDOWN = Ending("pause", "shutdown", "The runner was stopped.")


@dataclass(frozen=True, kw_only=True)
class RunnerContext:
    """What all the runs of one runner share."""

    queue: Queue
    mark: str
    patient: bool  # someone may answer an ask soon, so it is worth a short wait
    wakeup: Wakeup = field(default_factory=Wakeup)
    stopping: threading.Event = field(default_factory=threading.Event)
    start_lock: StartLock = field(default_factory=StartLock)

    def env(self, name: int | str) -> dict[str, str]:
        return child_env(self.queue.env, self.queue.config.billing) | {MARK: f"{self.mark}{name}/"}


class LiveRun:
    def __init__(self, runner: RunnerContext, run_id: int) -> None:
        self.runner = runner
        self.queue = runner.queue
        self.run: Run = self.queue.runs.own(run_id)
        self.task: Task = self.queue.tasks.get(self.run.task_id)
        self.env = runner.env(run_id)
        self.home = self.queue.home.workspace(self.task.id)
        # The monotonic clock stands still while a laptop sleeps, so sleep spends no budget.
        self._began = time.monotonic()

    @property
    def seconds_used(self) -> float:
        return self.task.seconds_used + time.monotonic() - self._began

    def excuse(self, seconds: float) -> None:
        """Takes a wait for the operator off the time budget."""
        self._began += seconds

    def update(self, **fields: object) -> None:
        with self.queue.runs.owning(self.run.id):
            self.queue.tasks.update(self.task.id, seconds_used=self.seconds_used, **fields)

    def note(self, kind: str, /, **data: object) -> None:
        with self.queue.runs.owning(self.run.id):
            self.queue.transcript.append(self.task.id, kind, **data)

    def bounds(self, planning: bool) -> Bounds:
        """While planning, a task can change nothing."""
        task, home = self.task, self.queue.home
        workspace = self.queue.workspaces.of(task)
        allowed = granted(self.queue, task)
        if planning:
            allowed = (allowed | {"run_shell_readonly"} if "run_shell" in allowed else allowed) & LEVELS[
                "observer"
            ]
        return Bounds(
            capabilities=allowed,
            root=workspace.root if workspace else Path(task.dir),
            cwd=workspace.cwd if workspace else Path(task.dir),
            branch=task.branch,
            project=self.queue.workspaces.project(task),
            scratch=self.home / "scratch",
            private=(home.data, home.config_file),
            readable=(self.home / "inbox", *(workspace.readable() if workspace else ())),
            allowed_domains=self.queue.config.allowed_domains,
            server_ports=self.queue.own_ports(),
            agents_wrote=self.queue.runs.in_place_above(task.dir) if task.in_place else (),
            env=self.env,
        )

    def must_stop(self) -> Ending | None:
        """Why the run should be interrupted now."""
        stop = self.queue.runs.own(self.run.id).stop
        if stop:
            return CANCELLED if stop == "cancel" else Ending("pause", "quarantine", "It was quarantined.")
        if self.seconds_used > self.task.max_minutes * 60:
            return Ending("stall", "timeout", f"It used up its time budget of {self.task.max_minutes} min.")
        return SHUTDOWN if self.runner.stopping.is_set() else None

    def should_pause(self, model: str | None = None) -> Ending | None:
        """Why the run should stop before its next request to the model."""
        pause = self.queue.admission.reason_to_pause(self.run, model or self.task.model)
        return Ending("pause", *pause) if pause else self.must_stop()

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
