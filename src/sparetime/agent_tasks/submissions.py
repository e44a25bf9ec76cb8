"""New tasks from agents. The rules decide at once whether each is approved."""

import os
import uuid
from collections.abc import Sequence

from sparetime.agent_tasks import rules
from sparetime.agent_tasks.arrivals import Arrival, Arrivals
from sparetime.agent_tasks.callers import Caller
from sparetime.agent_tasks.projection import arrival_entries, file_name, project
from sparetime.core import Queue
from sparetime.model.agent_status import agent_status
from sparetime.model.handoff import Document, Handoff
from sparetime.model.states import State
from sparetime.model.task import Task
from sparetime.queue.drafts import Draft
from sparetime.queue.intake import Added
from sparetime.queue.placing import refuse_folder_of_repositories


def submit(
    queue: Queue,
    caller: Caller,
    draft: Draft,
    document: Document,
    target: str | None = None,
    type: str | None = None,
) -> Added:
    """`document` has what only an agent task says, such as its risk and its context refs."""
    return _enter(queue, caller, draft, _judged(queue, caller, draft, document, target, type))


def submit_in_order(queue: Queue, caller: Caller, drafts: Sequence[Draft]) -> list[Added]:
    """All of them or none. Each depends on the one before it."""
    arrivals = [_judged(queue, caller, draft, {}, None, None) for draft in drafts]
    added: list[Added] = []
    with queue.store.write():
        for draft, arrival in zip(drafts, arrivals, strict=True):
            after = [str(added[-1].task.id)] if added else draft.depends_on
            added.append(_enter(queue, caller, draft._replace(depends_on=after), arrival))
    return added


def _judged(
    queue: Queue, caller: Caller, draft: Draft, document: Document, target: str | None, type: str | None
) -> Arrival:
    now = queue.now()
    run = queue.store.tasks.get(caller.task_id) if caller.task_id else None
    asked, risk = document.get("requires_approval", False), document.get("risk_level", "low")
    approval = rules.needs_approval(queue.store, queue.machine, caller, draft, target, asked, risk)
    state = State.PROPOSED if approval else State.PENDING
    history = arrival_entries(now, caller.name, agent_status(state), approval)
    document = document | {"status": agent_status(state), "history": history}
    columns = {"uuid": str(uuid.uuid4()), "created_at": now, "state": state, "detail": approval}
    columns |= {"source": caller.name, "agent": target, "type": type}
    if run:
        document["payload"] = {"originating_task_id": run.uuid} | document.get("payload", {})
        columns["may_ask"] = run.may_ask
    handoff = Handoff(document, document.get("ttl_days"), approval, caller.task_id)
    arrival = Arrivals(queue.store, queue.machine).checked(Arrival(runnable(draft), handoff, columns))
    if not draft.in_place and not target:  # the user chose the folder of a named agent
        refuse_folder_of_repositories(arrival.columns, queue.machine.config)
    return arrival


def _enter(queue: Queue, caller: Caller, draft: Draft, arrival: Arrival) -> Added:
    arrivals, handoff, approval = (
        Arrivals(queue.store, queue.machine),
        arrival.handoff,
        arrival.handoff.approval,
    )
    with queue.store.write():
        depth = rules.depth_of_child(queue.store, caller.task_id) if caller.task_id else 0
        if draft.session_id and not approval:
            queue.intake.take_over(draft.session_id, caller.actor)
        talking = queue.store.tasks.find(draft.session_id or "")
        task = arrivals.enter(arrival._replace(handoff=handoff._replace(depth=depth)), caller.actor)
        queue.store.dependencies.set(task.id, [queue.store.tasks.get(key) for key in draft.depends_on])
        if talking and approval:  # the conversation stays the other task's until this one runs
            queue.store.tasks.name(talking.id, task.conversation.session_id or "")
    return Added(task, arrival.edits_left_out)


def receipt(queue: Queue, added: Added) -> Document:
    """What the submitter is told."""
    task = added.task
    document = project(queue.store, task)
    told = {"ok": True, "task_id": task.uuid, "filename": file_name(document), "number": task.id}
    told |= {"status": document["status"], "waiting_for": _waiting_for(queue, task)}
    if added.edits_left_out:
        told["warning"] = (
            f"It works on a branch from {task.workspace.base}, and will not see uncommitted edits."
        )
    return told


def runnable(draft: Draft) -> Draft:
    """A task for an agent with no folder here waits for that agent to claim it."""
    return draft if os.path.isdir(draft.dir) else draft._replace(start="manual")


def _waiting_for(queue: Queue, task: Task) -> str | None:
    if task.state == State.PROPOSED:
        return f"The operator's approval: `sparetime approve {task.id}`. {task.detail}"
    if not os.path.isdir(task.dir):
        nobody = f"{task.agent or 'An agent'} to claim it, as it has no folder to run in."
        return f"{nobody} {rules.roster(queue.machine)}".strip()
    return queue.listing.waiting_for(task)
