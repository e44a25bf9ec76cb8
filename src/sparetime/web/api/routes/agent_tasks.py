"""What the dashboard shows of a task that an agent or a file brought."""

from typing import Literal

from pydantic import BaseModel

from sparetime.agent_tasks import shape
from sparetime.agent_tasks.actions import TaskActions
from sparetime.agent_tasks.callers import Caller
from sparetime.agent_tasks.previews import previews
from sparetime.agent_tasks.projection import project
from sparetime.core import Queue
from sparetime.model.handoff import Document
from sparetime.model.task import Task
from sparetime.store.tables.handoffs import Handoffs
from sparetime.web.api.base_shape import Shape
from sparetime.web.api.caller import Who
from sparetime.web.api.routing import Json, api_router

router = api_router()


class Reference(Shape):
    path: str
    preview: str | None
    """The first lines. Null for a file that is missing, too large, or outside the agents' shared folders."""


class Amendment(Shape):
    at: float | None
    actor: str
    reason: str
    text: str


class EarlierEvent(Shape):
    at: float
    status: str
    actor: str
    note: str


class Handoff(Shape):
    handed_over: bool
    """False for a task that the operator added. The other fields then hold defaults, and its amendments."""
    status: str
    """What agents see."""
    source: str | None
    target: str | None
    type: str | None
    risk: Literal["low", "medium", "high"]
    requires_approval: bool
    approval: str | None
    """Why it needs, or needed, approval."""
    workflow_mode: str
    ttl_days: int | None
    parent: str | None
    """The id of the task that led to this one."""
    children: list[str]
    """The ids of the tasks that its runs queued."""
    references: list[Reference]
    amendments: list[Amendment]
    earlier: list[EarlierEvent]
    """The history that it had before it was imported."""


class Amending(BaseModel):
    text: shape.Amendment
    reason: shape.Note = ""


@router.get("/tasks/{id}/handoff", response_model=Handoff)
def handoff(caller: Who, id: str) -> Json:
    return _handoff(caller.queue, caller.task(id))


@router.post("/tasks/{id}/amend", response_model=Handoff)
def amend(caller: Who, id: str, body: Amending) -> Json:
    """Adds to an open task's prompt. An agent that is at work on it hears at once."""
    TaskActions(caller.queue, Caller(caller.actor)).amend(str(caller.id(id)), body.text, body.reason)
    return _handoff(caller.queue, caller.task(id))


def _handoff(queue: Queue, task: Task) -> Json:
    handoffs, document = Handoffs(queue.store.db), project(queue.store, task)
    kept, payload = handoffs.get(task.id), document["payload"]
    parent = queue.store.tasks.find(payload.get("originating_task_id", ""))
    imported = kept.document.keys() & {"id", "queue_worker_id"}
    earlier = kept.document.get("history", ()) if imported else ()
    return {
        "handed_over": bool(task.source),
        "status": document["status"],
        "source": task.source,
        "target": task.agent,
        "type": task.type,
        "risk": document["risk_level"],
        "requires_approval": document["requires_approval"],
        "approval": kept.approval,
        "workflow_mode": document["workflow_mode"],
        "ttl_days": kept.ttl_days,
        "parent": str(parent.id) if parent else None,
        "children": [str(child) for child in handoffs.children(task.id)],
        "references": [
            {"path": path, "preview": text}
            for path, text in previews(queue.machine.env, payload["context_refs"]).items()
        ],
        "amendments": [_timed(each, "actor", "reason", "text") for each in payload.get("amendments", ())],
        "earlier": [_timed(each, "status", "actor", "note") for each in earlier],
    }


def _timed(entry: Document, *keys: str) -> Json:
    return {"at": entry["timestamp"] and entry["timestamp"].timestamp(), **{key: entry[key] for key in keys}}
