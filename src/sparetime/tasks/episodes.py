"""Joins a task to its project's .agent/ folder: the context that it gets, and the memory that it leaves."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from sparetime.context.compiler import Assignment, ParentResult, Request, compile_context
from sparetime.context.memory import Episode, Report, remember
from sparetime.errors import SparetimeError
from sparetime.sandbox.levels import capabilities
from sparetime.tasks.handoffs import Handoffs
from sparetime.tasks.records import RUNNER, Task, names

if TYPE_CHECKING:
    from sparetime.tasks.queue import Queue


def granted(queue: "Queue", task: Task) -> frozenset[str]:
    changes = names(task.add_caps), names(task.remove_caps)
    return capabilities(queue.config.levels, task.level, *changes, dry_run=bool(task.dry_run))


def context_of(queue: "Queue", task: Task) -> str:
    """The compiled context, which ends with the task's prompt."""
    parents = [parent for parent in queue.dependencies.parents(task.id) if parent.met and parent.title]
    handoff = Handoffs(queue.db).get(task.id)
    summary = handoff.document.get("summary", task.title)
    targets = queue.db.column("SELECT target FROM page_tasks WHERE task_id = :id", id=task.id)
    aimed_at = [target for target in targets if target != task.dir]
    assignment = Assignment(
        task_id=str(task.id),
        level=task.level,
        capabilities=granted(queue, task),
        prompt=task.prompt,
        dry_run=bool(task.dry_run),
        branch=task.branch,
        check=task.check_command,
        parents=tuple(ParentResult(str(each.id), each.title or "", each.result or "") for each in parents),
        request=Request(task.uuid, task.source, task.agent, summary) if task.source else None,
        references=(*handoff.payload.get("context_refs", ()), *aimed_at),
        amendments=tuple(each["text"] for each in handoff.payload.get("amendments", ())),
    )
    return compile_context(Path(task.dir), assignment, queue.now())


def report_of(task: Task) -> Report | None:
    """What the agent reported, or else its last message."""
    if task.report:
        said = json.loads(task.report)
        return Report(said["outcome"], said["summary"], tuple(said["learned"]), tuple(said["attention"]))
    return Report("done" if task.state == "done" else "partial", task.result) if task.result else None


def remember_outcome(queue: "Queue", task: Task, key: str, files: tuple[str, ...] = ()) -> None:
    """Writes the episode, briefing and proposals. A dry run leaves not even these in the project."""
    if task.dry_run:
        return
    episode = Episode(
        task_id=str(task.id),
        title=task.title,
        status=task.state,
        stall_reason=task.reason if task.state == "unfinished" else None,
        stall_detail=task.detail,
        duration_minutes=round(task.seconds_used / 60, 1) if task.seconds_used else None,
        level=task.level,
        tokens_used=task.tokens or None,
        files_changed=files,
        commits=(task.tip,) if task.tip and task.files_changed else (),
    )
    try:
        remember(
            Path(task.dir), episode, report_of(task), granted(queue, task), queue.now(), f"{task.uuid}-{key}"
        )
    except (SparetimeError, OSError) as error:
        queue.history.record(task.id, RUNNER, "note", f"The project's memory was not updated: {error}")
