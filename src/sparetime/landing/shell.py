"""Runs a task's commands on a merged result, with no more rights than the task's agent has."""

import asyncio
import threading
import uuid
from contextlib import suppress

from sparetime.claude.binary import child_env, find_claude
from sparetime.claude.confinement.shell import Ran, run_confined
from sparetime.errors import Conflict
from sparetime.landing.trial import Clone
from sparetime.machine import Machine
from sparetime.model.task import Task
from sparetime.processes import MARK, end_marked
from sparetime.queue.memory import granted
from sparetime.sandbox.bounds import Bounds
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

    async def _until_stopped(self, bounds: Bounds, command: str, seconds: float) -> Ran:
        claude, unconfined = find_claude(bounds.env), not bounds.sandboxed
        running = asyncio.ensure_future(
            run_confined(
                bounds, command, claude=claude, env=bounds.env, timeout=seconds, unconfined=unconfined
            )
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
        home, config = self._machine.home, self._machine.config
        return Bounds(
            capabilities=granted(task, config.levels) - {"git_push"},
            root=clone.root,
            cwd=clone.cwd,
            branch=task.workspace.branch,
            project=clone.project,
            scratch=home.workspace(task.id) / "scratch",
            private=(home.data, home.config_file),
            readable=clone.readable,
            allowed_domains=config.allowed_domains,
            server_ports=self._store.own_ports(self._machine.host),
            env=child_env(self._machine.env, config.billing) | {MARK: f"landing-{uuid.uuid4()}/"},
        )
