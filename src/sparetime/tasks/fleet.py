"""Tasks on other hosts: marking those whose host has gone silent, and moving a task to another."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from sparetime.errors import Conflict, Invalid
from sparetime.tasks import drafts
from sparetime.tasks.moves import operator_only
from sparetime.tasks.records import ANY_HOST, OPERATOR, RUNNER, Actor, Task
from sparetime.tasks.runs import Run
from sparetime.tasks.table import Key

if TYPE_CHECKING:
    from sparetime.tasks.queue import Queue

SILENT = "host_silent"


def reach(host: str, here: str, repo: str | None, remote: str | None = None) -> dict[str, Any]:
    """The columns by which another host finds the project."""
    if host == here:
        return {}
    if repo and not remote and Path(repo).exists():
        from sparetime.workspace.git.remote import remote_url

        remote = remote_url(Path(repo))
    if host == ANY_HOST and not remote:
        raise Invalid("--host any needs a task with its own branch, in a git repository that has a remote.")
    return {"remote": remote, "mirrored": host == ANY_HOST}


def silence(queue: "Queue", run: Run) -> str | None:
    if queue.runners.alive(run.runner):
        return None
    if run.host == queue.host:
        return "Its runner has stopped. It resumes with the next one: `sparetime run`."
    return f"Host {run.host} is silent. It resumes when that is back, or `sparetime move {run.task_id} HOST`."


def mark_silent_hosts(queue: "Queue") -> None:
    for run in queue.runs.live():
        detail = silence(queue, run)
        with queue.db.write():
            task = queue.tasks.get(run.task_id)
            if queue.runs.current(task.id) and bool(detail) != (task.reason == SILENT):
                note = detail or f"Host {run.host} is back."
                queue.tasks.change(task.id, RUNNER, "host", note, reason=detail and SILENT, detail=detail)


def move(queue: "Queue", key: Key, host: str, actor: Actor = OPERATOR) -> Task:
    """A conversation stays on its host, so the new one begins with a summary, and the work that was pushed.

    The old run is ended here, and whatever its host says later is refused.
    """
    operator_only(actor, "move a task")
    task = queue.tasks.get(key)
    host = drafts.columns({"host": host or " "}, queue.config, queue.now())["host"]
    fields = reach(host, "", task.repo, task.remote)
    fields |= {"host": host, "mirrored": task.mirrored or fields["mirrored"]}
    with queue.db.write():
        task, run = queue.tasks.get(task.id), queue.runs.current(task.id)
        if run and queue.runners.alive(run.runner):
            raise Conflict(
                f"Task {task.id} is running on {run.host}. Cancel it first, then move and retry it."
            )
        if host == task.host:
            raise Conflict(f"Task {task.id} is on {host} already.")
        if run:
            queue.runs.end(run.id, "pause", "moved")
            queue.asks.withdraw(task.id)
            queue.tasks.move(task.id, "pause", actor, resuming=True)
        if task.started_at:
            fields |= {"resumable": False, "briefed": False, "set_up": False, "session_usd": 0}
        return queue.tasks.change(task.id, actor, "move", f"From {task.host} to {host}.", **fields)
