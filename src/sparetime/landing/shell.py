"""Runs commands on a merged result, with no more rights than the task's agent has."""

import asyncio
import threading
import uuid
from collections.abc import Callable, Coroutine, Iterator
from contextlib import AsyncExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sparetime.claude.binary import child_env
from sparetime.claude.confinement.shell import Ran, Shell, open_shell
from sparetime.claude.confinement.task_bounds import bounds_of
from sparetime.errors import Conflict
from sparetime.machine import Machine
from sparetime.model.task import Task
from sparetime.processes import MARK, end_marked
from sparetime.queue.workspaces import Workspaces
from sparetime.sandbox.bounds import Bounds
from sparetime.store.store import Store


class Stopped(Exception):
    """The runner is stopping. The merges that were asked for wait for the next one."""


@dataclass(frozen=True)
class TaskShell:
    """An open shell, for callers that have no event loop."""

    shell: Shell
    finish: Callable[[Coroutine[Any, Any, Ran]], Ran]
    is_confined: bool
    refuse_unless_allowed: Callable[[str], None]

    def run(self, command: str, seconds: float, script: str = "") -> Ran:
        """`script` is what runs, if that is not the command as the operator knows it."""
        if not self.is_confined:
            self.refuse_unless_allowed(command)
        return self.finish(self.shell.run(script or command, timeout=seconds))


class ConfinedShells:
    """Their commands are cut short once `stopping` is set."""

    def __init__(
        self, store: Store, machine: Machine, workspaces: Workspaces, stopping: threading.Event | None = None
    ) -> None:
        self._store = store
        self._machine = machine
        self._workspaces = workspaces
        self._stopping = stopping or threading.Event()

    @contextmanager
    def open(self, task: Task, readable: Path) -> Iterator[TaskShell]:
        """In the place of the task's workspace. All that its commands start ends with the block."""
        bounds, stack = self._bounds(task, readable), AsyncExitStack()
        with asyncio.Runner() as loop:
            try:
                yield TaskShell(
                    loop.run(stack.enter_async_context(open_shell(bounds, unconfined=not bounds.sandboxed))),
                    lambda running: loop.run(self._until_stopped(running)),
                    bool(bounds.sandboxed),
                    lambda command: self._refuse_unless_allowed(task, command),
                )
            finally:
                loop.run(stack.aclose())
                end_marked(bounds.env[MARK])

    async def _until_stopped(self, work: Coroutine[Any, Any, Ran]) -> Ran:
        running = asyncio.create_task(work)
        try:
            while not (await asyncio.wait([running], timeout=0.2))[0]:
                if self._stopping.is_set():
                    raise Stopped
            return running.result()
        finally:
            running.cancel()

    def _refuse_unless_allowed(self, task: Task, command: str) -> None:
        """With no sandbox, only what the operator has allowed runs: in this project, or for this task."""
        allowed = (ask.text for ask in self._store.asks.of_task(task.id) if ask.allowed)
        if (
            not self._store.rules.allow(task.project, "Bash", command)
            and self._store.db.mask(command) not in allowed
        ):
            raise Conflict(
                f"This machine has no sandbox in which to run `{command}` on the result of task {task.id}. "
                f"`sparetime update {task.id}` asks you first, and `merge --no-check` does without."
            )

    def _bounds(self, task: Task, readable: Path) -> Bounds:
        env = child_env(self._machine.env, self._machine.config.billing) | {MARK: f"landing-{uuid.uuid4()}/"}
        in_checkout = task._replace(workspace=task.workspace._replace(mirrored=0))
        own = bounds_of(in_checkout, self._store, self._machine, self._workspaces, env)
        return replace(own, capabilities=own.capabilities - {"git_push"}, readable=(*own.readable, readable))
