"""Hands a task's conversation to an interactive Claude Code, and takes it back afterwards."""

import signal
import subprocess
from typing import Any

from sparetime.agent.binary import child_env, find_claude
from sparetime.errors import Conflict
from sparetime.tasks.queue import Queue
from sparetime.tasks.records import OPERATOR
from sparetime.tasks.table import Key


def attach(queue: Queue, key: Key) -> int:
    """The task is claimed meanwhile, so no runner touches it. Returns Claude Code's exit code."""
    claude, began = find_claude(queue.env), queue.now()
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
    # These are for Claude Code, whose end we must see. A handler, unlike SIG_IGN, is not inherited.
    handlers = {
        each: signal.signal(each, lambda *_: None) for each in (signal.SIGINT, signal.SIGHUP, signal.SIGTERM)
    }
    try:
        workspace = queue.workspaces.open(task)
        command = [str(claude), "--resume", str(task.session_id)]
        env = child_env(queue.env, queue.config.billing)
        code = subprocess.call(command, cwd=workspace.cwd if workspace else task.dir, env=env)
        queue.workspaces.save(queue.tasks.get(task.id))
        if task.state != "pending" and not queue.asks.waiting(task.id):
            queue.workspaces.close(task)
        return code
    finally:
        for each, handler in handlers.items():
            signal.signal(each, handler)
        now = queue.tasks.get(task.id)
        if task.reason == "merged" and not now.files_changed:
            work = ("start_commit", "tip", "files_changed", "lines_added", "lines_removed")
            queue.tasks.update(task.id, **{name: getattr(task, name) for name in work})
        why: dict[str, Any] = (
            {}
            if task.reason == "merged" and now.files_changed
            else {"reason": task.reason, "detail": task.detail}
        )
        with queue.db.write():
            queue.tasks.move(task.id, "detach", OPERATOR, state=task.state, **why)
            if any(message.created_at >= began for message in queue.messages.undelivered(task.id)):
                queue.reopen(task.id)
