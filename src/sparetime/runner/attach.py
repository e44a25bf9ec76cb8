"""Hands a task's conversation to an interactive Claude Code, and takes it back afterwards."""

import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sparetime.claude.binary import child_env, find_claude
from sparetime.errors import Conflict
from sparetime.tasks.queue import Queue
from sparetime.tasks.records import OPERATOR, Task
from sparetime.tasks.review import NO_WORK
from sparetime.tasks.table import Key


def attach(queue: Queue, key: Key) -> int:
    """The task is claimed meanwhile, so no runner touches it. Returns Claude Code's exit code."""
    claude, began = find_claude(queue.env), queue.now()
    task = _claim(queue, key)
    try:
        with _outlasting_signals():
            workspace = queue.workspaces.open(task)
            command = [str(claude), "--resume", str(task.session_id)]
            env = child_env(queue.env, queue.config.billing)
            code = subprocess.call(command, cwd=workspace.cwd if workspace else task.dir, env=env)
            queue.workspaces.save(queue.tasks.get(task.id))
            if task.state != "pending" and not queue.asks.waiting(task.id):
                queue.workspaces.close(task)
            return code
    finally:
        _hand_back(queue, task, began)


def _claim(queue: Queue, key: Key) -> Task:
    """Returns the task as it was before."""
    with queue.db.write():
        task = queue.tasks.get(key)
        if task.claimed_by:
            raise Conflict(f"Task {task.id} is claimed. `sparetime done`, `fail` or `stall` ends the claim.")
        if task.state == "running":
            raise Conflict(f"Task {task.id} is running. Use `sparetime send`, or cancel it and attach then.")
        if task.host != queue.host and task.resumable:
            raise Conflict(f"The conversation of task {task.id} is on {task.host}. Attach there.")
        if not task.resumable:
            raise Conflict(f"Task {task.id} has no conversation yet. Run it first.")
        queue.tasks.move(task.id, "attach", OPERATOR, claimed_by=str(OPERATOR))
        return task


def _hand_back(queue: Queue, before: Task, began: float) -> None:
    """To the state that it had. A merged task stays merged, unless there is new work to review."""
    with queue.db.write():
        fields: dict[str, Any] = {"reason": before.reason, "detail": before.detail}
        if before.merged:
            landed = {name: getattr(before, name) for name in NO_WORK}
            fields = {} if queue.tasks.get(before.id).files_changed else fields | landed
        queue.tasks.move(before.id, "detach", OPERATOR, state=before.state, **fields)
        if any(message.created_at >= began for message in queue.messages.undelivered(before.id)):
            queue.reopen(before.id)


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
