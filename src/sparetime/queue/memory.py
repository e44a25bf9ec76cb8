"""Joins a task to its project's .agent/ folder: the context that it gets, and the memory that it leaves."""

import json
from pathlib import Path

from sparetime.context.compiler import Assignment, ParentResult, Request, compile_context
from sparetime.context.memory import Episode, Report, remember
from sparetime.errors import SparetimeError
from sparetime.machine import Machine
from sparetime.model.actor import RUNNER
from sparetime.model.states import State
from sparetime.model.task import Task
from sparetime.sandbox.levels import granted
from sparetime.store.store import Store
from sparetime.store.tables.handoffs import Handoffs
from sparetime.store.tables.page_tasks import PageTasks


class Memory:
    def __init__(self, store: Store, machine: Machine) -> None:
        self._store = store
        self._machine = machine

    def context_of(self, task: Task) -> str:
        """The compiled context, which ends with the task's prompt."""
        parents = [
            parent for parent in self._store.dependencies.parents(task.id) if parent.met and parent.title
        ]
        handoff = Handoffs(self._store.db).get(task.id)
        summary = handoff.document.get("summary", task.title)
        origin = PageTasks(self._store.db).get(task.id)
        aimed_at = [origin.target] if origin and origin.target != task.dir else []
        assignment = Assignment(
            task_id=str(task.id),
            level=task.level,
            capabilities=granted(task, self._machine.config.levels),
            prompt=task.prompt,
            origin=task.origin,
            dry_run=bool(task.dry_run),
            branch=task.workspace.branch,
            check=task.check_command,
            parents=tuple(
                ParentResult(str(each.id), each.title or "", each.result or "") for each in parents
            ),
            request=Request(task.uuid, task.source, task.agent, summary) if task.source else None,
            references=(*handoff.payload.get("context_refs", ()), *aimed_at),
            amendments=tuple(each["text"] for each in handoff.payload.get("amendments", ())),
        )
        return compile_context(Path(task.dir), assignment, self._store.now())

    def remember(self, task: Task, key: str, files: tuple[str, ...] = ()) -> None:
        """Writes the episode, briefing and proposals. A dry run leaves not even these in the project."""
        if task.dry_run:
            return
        episode = Episode(
            task_id=str(task.id),
            title=task.title,
            status=task.state,
            stall_reason=(task.imported_reason or task.stop_reason)
            if task.state == State.UNFINISHED
            else None,
            stall_detail=task.detail,
            duration_minutes=round(task.seconds_used / 60, 1) if task.seconds_used else None,
            level=task.level,
            tokens_used=task.tokens or None,
            files_changed=files,
            commits=(task.workspace.tip,) if task.workspace.tip and task.workspace.files_changed else (),
        )
        try:
            remember(
                Path(task.dir),
                episode,
                report_of(task),
                granted(task, self._machine.config.levels),
                self._store.now(),
                f"{task.uuid}-{key}",
            )
        except (SparetimeError, OSError) as error:
            self._store.history.record(
                task.id, RUNNER, "note", f"The project's memory was not updated: {error}"
            )


def report_of(task: Task) -> Report | None:
    """What the agent reported, or else its last message."""
    if task.conversation.report:
        said = json.loads(task.conversation.report)
        return Report(said["outcome"], said["summary"], tuple(said["learned"]), tuple(said["attention"]))
    return Report("done" if task.state == State.DONE else "partial", task.result) if task.result else None
