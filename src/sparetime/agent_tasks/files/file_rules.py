"""What a file in the watched folder may bring about. It only says who wrote it, so it is trusted least."""

from sparetime.agent_tasks import projection, rules
from sparetime.agent_tasks.actions import TaskActions
from sparetime.agent_tasks.arrivals import Arrival
from sparetime.agent_tasks.callers import Caller
from sparetime.agent_tasks.files import agent_files
from sparetime.agent_tasks.files.agent_files import OURS, Payload, TaskFile, Written
from sparetime.agent_tasks.shape import ANYONE
from sparetime.agent_tasks.submissions import runnable
from sparetime.core import Queue
from sparetime.errors import Conflict, Forbidden, NotFound
from sparetime.model.actor import Actor, Role
from sparetime.model.agent_status import FINAL, agent_status
from sparetime.model.handoff import Document
from sparetime.model.states import AT_REST, Approval, State
from sparetime.model.task import Task
from sparetime.store.tables.handoffs import Handoffs

WORKERS_STATUSES = ("in-progress", "completed", "failed")


def writer(document: Document) -> Caller:
    return Caller(Actor(Role.AGENT, document["source_agent"]), proven=False)


def gated(queue: Queue, document: Document, old: bool) -> Arrival:
    """A file cannot approve itself, so whatever is open passes through the rules.

    Another system may have seen to an `old` file, so that one does not start by itself.
    """
    status, arrival = document["status"], agent_files.arrival(queue.machine, document)
    draft, target = arrival.draft, arrival.columns["agent"]
    asked = document["requires_approval"] or status in ("pending-approval", "routing-failed")
    approval = rules.needs_approval(
        queue.store, queue.machine, writer(document), draft, target, asked, document["risk_level"]
    )
    if approval and arrival.columns["state"] in AT_REST:  # or else a follow-up or a retry would run it
        arrival.columns["approval"] = Approval.AWAITED
    if status in FINAL:
        return arrival
    arrival = arrival._replace(handoff=arrival.handoff._replace(approval=approval))
    if (old and status != "submitted") or (not approval and status in ("in-progress", "parked")):
        return arrival
    if document["workflow_mode"] == "auto" and not old and status != "in-progress":
        draft = runnable(draft._replace(start="spare"))
    state = State.PROPOSED if approval else State.PENDING
    kept = arrival.handoff.document | {"status": agent_status(state)}
    if kept["status"] != status:
        decided = projection.entry(queue.now(), kept["status"], "sparetime", approval or "")
        kept["history"] = [*kept["history"], decided]
    columns = arrival.columns | {"state": state, "stop_reason": None, "detail": approval, "claimed_by": None}
    columns["approval"] = Approval.AWAITED if approval else Approval.GIVEN
    return arrival._replace(draft=draft, columns=columns, handoff=arrival.handoff._replace(document=kept))


def absorb(queue: Queue, task: Task, document: Document) -> str | None:
    """Takes in an edit: the file's own keys, and a change of status that the task's agent could make.

    Returns why its new status does not count, if it has one and it does not.
    """
    with queue.store.write():
        _keep_own_keys(queue, task, document)
        ours, status = projection.project(queue.store, queue.store.tasks.get(task.id)), document["status"]
        last = document["history"][-1] if document["history"] else {}
        is_ours = last in ours["history"]
        if status == ours["status"] or (is_ours and last["status"] == status):  # the file is only behind
            return None
        if status not in WORKERS_STATUSES:
            return f"A file may set only {', '.join(WORKERS_STATUSES)}."
        actions = TaskActions(queue, Caller(Actor(Role.AGENT, task.agent or ANYONE), proven=False))
        note, output = "" if is_ours else last.get("note", ""), document["result"]["output"]
        if not isinstance(output, str | None):
            output = projection.as_json(output)
        try:
            if status == "completed" and ours["status"] != "in-progress":
                actions.update(task.uuid, "in-progress")
            actions.update(task.uuid, status, note, output)
        except (Conflict, Forbidden, NotFound) as error:
            return str(error)
    return None


def _keep_own_keys(queue: Queue, task: Task, document: Document) -> None:
    handoffs = Handoffs(queue.store.db)
    handoff = handoffs.get(task.id)
    kept = handoff.document | _unknown(document, TaskFile, OURS, "parked_from")
    kept["payload"] = handoff.payload | _unknown(document["payload"], Payload)
    handoffs.save(task.id, handoff._replace(document=kept))


def _unknown(written: Document, shape: type[Written], *ours: str) -> Document:
    return {key: value for key, value in written.items() if key not in (*shape.model_fields, *ours)}
