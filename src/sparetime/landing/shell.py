"""Runs a task's commands on a merged result, with no more rights than the task's agent has."""

import asyncio
import threading
import uuid
from contextlib import suppress
from dataclasses import replace

from sparetime.claude.binary import child_env
from sparetime.claude.confinement.shell import Ran, run_confined
from sparetime.claude.confinement.task_bounds import bounds_of
from sparetime.errors import Conflict
from sparetime.landing.trial import Clone
from sparetime.machine import Machine
from sparetime.model.task import Task
from sparetime.processes import MARK, end_marked
from sparetime.queue.workspaces import Workspaces
from sparetime.sandbox.bounds import Bounds
from sparetime.sandbox.dependencies import put_away
from sparetime.store.store import Store


class Stopped(Exception):
    """The runner is stopping. The merges that were asked for wait for the next one."""


class ConfinedShell:
    def __init__(self, store: Store, machine: Machine, stopping: threading.Event | None = None) -> None:
        self._store = store
        self._machine = machine
        self._stopping = stopping or threading.Event()

    def __call__(self, task: Task, clone: Clone, command: str) -> Ran:
        bounds = self._bounds(task, clone)
        if not bounds.sandboxed and not self._may_run_unconfined(task, command):
            raise Conflict(
                f"This machine has no sandbox in which to run `{command}` on the result of task {task.id}. "
                f"`sparetime update {task.id}` asks you first, and `merge --no-check` does without."
            )
        try:
            return asyncio.run(self._until_stopped(bounds, command, task.max_minutes * 60))
        finally:
            end_marked(bounds.env[MARK])
            put_away(bounds.root, bounds.scratch)

    async def _until_stopped(self, bounds: Bounds, command: str, seconds: float) -> Ran:
        running = asyncio.ensure_future(
            run_confined(bounds, command, timeout=seconds, unconfined=not bounds.sandboxed)
        )
        while not self._stopping.is_set():
            with suppress(TimeoutError):
                return await asyncio.wait_for(asyncio.shield(running), 0.2)
        raise Stopped

    def _may_run_unconfined(self, task: Task, command: str) -> bool:
        """Only what the operator has allowed: in this project for good, or for this task's own run."""
        allowed = (ask.text for ask in self._store.asks.of_task(task.id) if ask.allowed)
        return self._store.rules.allow(task.project, "Bash", command) or command in allowed

    def _bounds(self, task: Task, clone: Clone) -> Bounds:
        env = child_env(self._machine.env, self._machine.config.billing) | {MARK: f"landing-{uuid.uuid4()}/"}
        own = bounds_of(task, self._store, self._machine, Workspaces(self._store, self._machine), env)
        return replace(own, capabilities=own.capabilities - {"git_push"}, **clone._asdict())
