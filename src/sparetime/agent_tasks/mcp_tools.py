"""The MCP tools, a class each. A model reads its docstring, and gives its fields as arguments."""

import os
import re
from abc import abstractmethod
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field

from sparetime.agent_tasks import projection, rules, shape
from sparetime.agent_tasks.actions import TaskActions
from sparetime.agent_tasks.shape import PRIORITIES, Folded, Name, NoNul, Note, Priority, Shape, Summary
from sparetime.agent_tasks.submissions import receipt, submit, submit_in_order
from sparetime.errors import Forbidden, Invalid
from sparetime.model.handoff import Document
from sparetime.model.input_limits import check_fields
from sparetime.model.task import UUID, Task, names
from sparetime.queue.drafts import Draft, checked_text, existing_folder
from sparetime.store.tables.agent_lists import AgentLists, Selection

MAX_LISTED = 200
MAX_STEPS = 50
TaskId = Annotated[str, Field(coerce_numbers_to_str=True)]  # a receipt gives its number too
Ignored = Annotated[str | None, Field(description="Not needed: the queue knows who you are.")]
Lines = Annotated[list[Annotated[str, Field(max_length=4000), NoNul]], Field(max_length=50)]


class Tool(Shape):
    @classmethod
    def read(cls, given: Mapping[str, Any]) -> Self:
        check_fields([("arguments", given)])
        return super().read(given)

    @abstractmethod
    def call(self, actions: TaskActions) -> Any: ...


class SubmitTask(Tool):
    """Hand a task to another agent. The reply says whether it waits for the operator's approval."""

    source_agent: Ignored = None
    target_agent: Name = Field(description='The agent that should do it, or "auto" for your own project.')
    task_type: shape.TaskType
    summary: Summary = Field(description="One line.")
    description: str = Field(description="Everything that the agent needs to know.")
    risk_level: shape.Risk = "low"
    requires_approval: bool = False
    priority: Priority = "normal"
    context_refs: shape.Refs | None = Field([], description="Absolute paths of files to read.")
    ttl_days: shape.Days = Field(30, description="How long it stays listed once it is finished.")
    workflow_mode: shape.Workflow = Field(
        "semi-auto", description="auto starts by itself; semi-auto waits for Start."
    )
    originating_task_id: TaskId | None = Field(None, description="The id of the task that led to this one.")

    def call(self, actions: TaskActions) -> Document:
        payload: Document = {"context_refs": self.context_refs or []}
        if parent := self.originating_task_id:
            known = re.fullmatch(UUID, parent, re.IGNORECASE)
            payload["originating_task_id"] = parent if known else actions.get(parent).uuid
        if not (described := self.description.strip()):
            payload["description"] = self.description
        target = rules.target_named(actions.queue.machine, self.target_agent)
        draft = rules.draft_for(
            actions.queue.store,
            actions.queue.machine,
            actions.caller,
            target,
            self.description if described else self.summary,
        )
        start = "spare" if self.workflow_mode == "auto" else "manual"
        draft = draft._replace(title=self.summary, priority=PRIORITIES[self.priority], start=start)
        said = self.model_dump(
            include={"risk_level", "requires_approval", "workflow_mode", "summary", "ttl_days"}
        )
        added = submit(
            actions.queue, actions.caller, draft, said | {"payload": payload}, target, self.task_type
        )
        return receipt(actions.queue, added)


class Step(Shape):
    prompt: str = Field(description="What to do in this step, and how to tell that it is done.")
    title: Summary | None = None


class QueueTask(Tool):
    """Queue work for later in the current project. It runs unattended, on spare plan capacity."""

    prompt: str = Field(description="What to do, complete enough to act on with nobody watching.")
    tasks: list[Step] = Field(
        [],
        max_length=MAX_STEPS,
        description="For a large goal: its steps, in order. Each becomes a task that is given `prompt` as the"
        " goal, starts from the result of the one before, and is reviewed by itself.",
    )
    title: Summary | None = None
    continue_conversation: bool = Field(False, description="Resume this conversation, with all its context.")
    session_id: str | None = Field(None, description="The id of this conversation, if you know it.")
    due: str | None = Field(None, max_length=200, description='Not before this time, such as "tomorrow 9am".')
    priority: Priority = "normal"
    now: bool = Field(
        False, description="Do not wait for spare capacity. This needs the operator's approval."
    )
    level: Name | None = Field(None, description="Yours by default. A higher one needs approval.")
    dir: Annotated[str, Field(max_length=4096)] | None = Field(
        None, description="Another project. This needs approval."
    )

    def call(self, actions: TaskActions) -> Document:
        caller = actions.caller
        draft = rules.own_draft(actions.queue.store, actions.queue.machine, caller, self.prompt)
        if self.dir:
            draft = draft._replace(dir=os.path.join(draft.dir, os.path.expanduser(self.dir)), in_place=False)
        elif not os.path.isdir(draft.dir):
            raise Invalid("The queue does not know which project you are in. Pass its path as dir.")
        if not caller.task_id:
            draft = rules.with_project_defaults(actions.queue.machine, draft)
        if self.level:
            draft = draft._replace(level=self.level.lower())
        draft = draft._replace(
            dir=str(existing_folder(draft.dir)),
            title=self.title,
            due=self.due,
            priority=PRIORITIES[self.priority],
            start="now" if self.now else "spare",
            session_id=self._conversation(actions),
            depends_on=[str(caller.task_id)] if caller.task_id else [],
        )
        added = submit_in_order(actions.queue, caller, self._steps(draft) or [draft])
        receipts = [receipt(actions.queue, each) for each in added]
        return receipts[0] | ({"tasks": receipts} if self.tasks else {})

    def _steps(self, goal: Draft) -> list[Draft]:
        """Only the first can continue the caller's conversation."""
        return [
            goal._replace(
                prompt=f"{checked_text(step.prompt, 'prompt')}\n\nThis is step {number} of {len(self.tasks)}."
                f" Do this step alone. The goal of them all:\n\n{self.prompt}",
                title=step.title,
                session_id=goal.session_id if number == 1 else None,
            )
            for number, step in enumerate(self.tasks, 1)
        ]

    def _conversation(self, actions: TaskActions) -> str | None:
        if not self.continue_conversation:
            return None
        if actions.caller.task_id:
            raise Forbidden("A task's conversation stays its own. Say all that is needed in the prompt.")
        session_id = self.session_id or actions.caller.session_id or ""
        if not re.fullmatch(UUID, session_id, re.IGNORECASE):
            raise Invalid(
                "This conversation has no id that can be resumed. Say all that is needed in the prompt."
            )
        return session_id.lower()


class ListTasks(Tool):
    """List tasks, newest first."""

    target_agent: str | None = None
    source_agent: str | None = None
    status: str | None = Field(None, description="One status, or several with commas.")
    task_type: str | None = None
    include_archived: bool = False
    quarantined: bool = Field(False, description="List the quarantined tasks in place of the others.")
    limit: int = Field(20, description=f"1 to {MAX_LISTED}.")

    def call(self, actions: TaskActions) -> list[Document]:
        selection = Selection(
            agent=self.target_agent,
            source=self.source_agent,
            type=self.task_type,
            statuses=names(self.status or ""),
            archived=None if self.include_archived else False,
            quarantined=self.quarantined,
        )
        tasks = AgentLists(actions.queue.store.db).newest(selection, max(1, min(self.limit, MAX_LISTED)))
        return projection.project_all(actions.queue.store, tasks)


class GetTask(Tool):
    """Get one task in full, even if it is archived or quarantined."""

    task_id: TaskId

    def call(self, actions: TaskActions) -> Document:
        return projection.project(actions.queue.store, actions.get(self.task_id))


class Change(Tool):
    """A tool that changes one task. The control API takes the same arguments."""

    task_id: TaskId
    actor: Ignored = None
    note: Note = ""

    @abstractmethod
    def apply(self, actions: TaskActions, note: str) -> Task: ...

    def call(self, actions: TaskActions) -> Document:
        return {"ok": True, "task_id": self.apply(actions, self.note).uuid}


class UpdateTask(Change):
    """Claim an approved task that is addressed to you (in-progress), then say how it went."""

    status: Annotated[Literal["in-progress", "completed", "failed"], Folded]
    output: shape.Output | None = Field(None, description="The result, for whoever asked.")

    def apply(self, actions: TaskActions, note: str) -> Task:
        return actions.update(self.task_id, self.status, note, self.output)


class SetTaskStatus(Change):
    """For the operator: approve or cancel a task, or with allow_override and a note, set any open status."""

    status: Annotated[str, Folded]
    allow_override: bool = False

    def apply(self, actions: TaskActions, note: str) -> Task:
        return actions.set_status(self.task_id, self.status, note, self.allow_override)


class ApproveTask(Change):
    def apply(self, actions: TaskActions, note: str) -> Task:
        return actions.approve(self.task_id, note)


class CancelTask(Change):
    """Cancel an open task that you submitted."""

    def apply(self, actions: TaskActions, note: str) -> Task:
        return actions.cancel(self.task_id, note)


class QuarantineTask(Change):
    """For the operator: stop a task, and keep every agent from it until it is restored."""

    def apply(self, actions: TaskActions, note: str) -> Task:
        return actions.quarantine(self.task_id, note)


class RestoreTask(Change):
    """For the operator: release a task from quarantine."""

    def apply(self, actions: TaskActions, note: str) -> Task:
        return actions.restore(self.task_id, note)


class ParkTask(Change):
    """Set aside an approved task that is from you or for you. Nothing takes it until it is unparked."""

    def apply(self, actions: TaskActions, note: str) -> Task:
        return actions.park(self.task_id, note)


class UnparkTask(Change):
    """Give a task that you parked the status that it had."""

    status: str | None = Field(None, description="For the operator: another open status.")

    def apply(self, actions: TaskActions, note: str) -> Task:
        return actions.unpark(self.task_id, self.status, note)


class AmendTask(Tool):
    """Add a correction to an open task that you submitted. If it needed approval, it needs it again."""

    task_id: TaskId
    amendment: shape.Amendment
    actor: Ignored = None
    reason: Note = ""

    def call(self, actions: TaskActions) -> Document:
        outcome = actions.amend(self.task_id, self.amendment, self.reason)
        return {"ok": True, "task_id": actions.get(self.task_id).uuid, **outcome}


class Report(Tool):
    """Report how the task went. Call it once, as your last action."""

    outcome: Literal["done", "partial", "failed"] = Field(description="Say done only if all of it is.")
    summary: Annotated[str, Field(max_length=50_000), NoNul] = Field(
        description="What you did, for the user."
    )
    learned: Lines = Field([], description="Lasting facts about the project, proposed for its memory.")
    attention: Lines = Field([], description="What the user should look at or decide.")

    def call(self, actions: TaskActions) -> Document:
        actions.report(self.outcome, self.summary, learned=self.learned, attention=self.attention)
        return {"ok": True}


_FOR_AGENTS: dict[str, type[Tool]] = {
    "queue_task": QueueTask,
    "submit_task": SubmitTask,
    "list_tasks": ListTasks,
    "get_task": GetTask,
    "update_task": UpdateTask,
    "cancel_task": CancelTask,
    "park_task": ParkTask,
    "unpark_task": UnparkTask,
    "amend_task": AmendTask,
}
FOR_RUNS: dict[str, type[Tool]] = {"report": Report} | _FOR_AGENTS
TOOLS: dict[str, type[Tool]] = _FOR_AGENTS | {
    "set_task_status": SetTaskStatus,
    "quarantine_task": QuarantineTask,
    "restore_task": RestoreTask,
}
