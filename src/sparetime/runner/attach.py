"""Hands a task's conversation to an interactive Claude Code, and takes it back afterwards."""

import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from sparetime.claude.binary import child_env, find_claude, resume_command
from sparetime.claude.reserved import RESERVED
from sparetime.core import Queue
from sparetime.errors import Conflict
from sparetime.model.actor import OPERATOR
from sparetime.model.states import State
from sparetime.model.task import Key, Task
from sparetime.model.transitions import Transition


def attach(queue: Queue, key: Key) -> int:
    """The task is claimed meanwhile, so no runner touches it. Returns Claude Code's exit code."""
    claude, began = find_claude(queue.machine.env), queue.now()
    task = _claim(queue, key)
    try:
        with _outlasting_signals():
            workspace = queue.workspaces.open(queue.survey.before_run(task), RESERVED)
            command = resume_command(claude, str(task.conversation.session_id))
            env = child_env(queue.machine.env, queue.machine.config.billing)
            code = subprocess.call(command, cwd=workspace.cwd if workspace else task.dir, env=env)
            queue.workspaces.save(queue.store.tasks.get(task.id), by_hand=True)
            if task.state != State.PENDING and not queue.store.asks.waiting(task.id):
                queue.workspaces.close(task)
            return code
    finally:
        _hand_back(queue, task, began)


def _claim(queue: Queue, key: Key) -> Task:
    """Returns the task as it was before."""
    with queue.store.write():
        task = queue.store.tasks.get(key)
        if task.claimed_by:
            raise Conflict(f"Task {task.id} is claimed. `sparetime done`, `fail` or `stall` ends the claim.")
        if task.state == State.RUNNING:
            raise Conflict(f"Task {task.id} is running. Use `sparetime send`, or cancel it and attach then.")
        if task.host != queue.machine.host and task.conversation.resumable:
            raise Conflict(f"The conversation of task {task.id} is on {task.host}. Attach there.")
        if not task.conversation.resumable:
            raise Conflict(f"Task {task.id} has no conversation yet. Run it first.")
        queue.store.tasks.transition(task.id, Transition.ATTACH, OPERATOR, claimed_by=str(OPERATOR))
        return task


def _hand_back(queue: Queue, before: Task, began: float) -> None:
    """To the state that it had."""
    with queue.store.write():
        why = {name: getattr(before, name) for name in ("stop_reason", "imported_reason", "detail")}
        if before.merged and not queue.store.tasks.get(before.id).merged:
            why = {}
        queue.store.tasks.transition(
            before.id, Transition.DETACH, OPERATOR, "", None, state=before.state, **why
        )
        if any(message.created_at >= began for message in queue.store.messages.undelivered(before.id)):
            queue.steering.reopen(before.id)


@contextmanager
def _outlasting_signals() -> Iterator[None]:
    """They are meant for Claude Code, whose end we must see. A handler, unlike SIG_IGN, is not inherited."""
    signals = (signal.SIGINT, signal.SIGHUP, signal.SIGTERM)
    handlers = {each: signal.signal(each, lambda *_: None) for each in signals}
    try:
        yield
    finally:
        for each, handler in handlers.items():
            signal.signal(each, handler)
