"""Any task, in the shape of an agent task."""

import json
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, date, datetime
from typing import Any

from sparetime.model.agent_status import UNSET, agent_status
from sparetime.model.handoff import Document, Handoff
from sparetime.model.history import Event
from sparetime.model.states import FINISHED, Approval, State, StopReason
from sparetime.model.task import Start, Task
from sparetime.queue.drafts import title_of
from sparetime.store.store import Store
from sparetime.store.tables.handoffs import Handoffs

FOR_GOOD = 36_500
ACTIONS = ("quarantine", "restore", "amend")


def project(store: Store, task: Task) -> Document:
    return project_all(store, [task])[0]


def project_all(store: Store, tasks: Sequence[Task]) -> list[Document]:
    ids = [task.id for task in tasks]
    handoffs = Handoffs(store.db).of(ids)
    changes = defaultdict(list)
    for event in store.history.of_tasks(ids, [*ACTIONS, "stopping"]):
        changes[event.task_id].append(event)
    return [_document(task, handoffs[task.id], changes[task.id]) for task in tasks]


def file_name(document: Document) -> str:
    return f"{document['created']:%Y%m%d-%H%M%S}-{document['id'][:8]}.yml"


def entry(at: float, status: str, actor: str, note: str) -> Document:
    return {"timestamp": moment(at), "status": status, "actor": actor, "note": note}


def arrival_entries(at: float, source: str, status: str, why: str | None) -> list[Document]:
    return [entry(at, "submitted", source, "queued"), entry(at, status, "sparetime", why or "")]


def moment(at: float) -> datetime:
    return datetime.fromtimestamp(at, UTC)


def as_json(value: Any) -> str:
    return json.dumps(value, default=_iso, ensure_ascii=False)


def _iso(when: date) -> str:
    return when.isoformat()


def _status_after(event: Event) -> str:
    """An event keeps the one word that was shown beside the state, which tells some statuses apart."""
    state, word = State(str(event.state)), event.data.get("reason")
    approval = word if word in (Approval.SUBMITTED, Approval.ROUTING_FAILED) else Approval.AWAITED
    return agent_status(state, Approval(approval), StopReason.MANUAL if word == StopReason.MANUAL else None)


def _document(task: Task, handoff: Handoff, changes: list[Event]) -> Document:
    kept, status = handoff.document, task.agent_status
    history = _history(task, kept, changes)
    summary = kept.get("summary", "")
    # A task needs a prompt, so one that came with no description has its summary there.
    described = "description" not in handoff.payload or task.prompt != summary
    document = {
        "id": kept.get("id", task.uuid),
        "created": moment(task.created_at),
        "source_agent": task.source or UNSET["source"],
        "target_agent": task.agent or UNSET["agent"],
        "task_type": task.type or UNSET["type"],
        "risk_level": kept.get("risk_level", "low"),
        "requires_approval": kept.get("requires_approval", False),
        "workflow_mode": kept.get("workflow_mode", "semi-auto" if task.start == Start.MANUAL else "auto"),
        "status": status,
        "summary": summary if title_of(summary) == task.title else task.title,
        "ttl_days": handoff.ttl_days or FOR_GOOD,
        "payload": {"description": "", "context_refs": [], "priority": ""}
        | handoff.payload
        | ({"description": task.prompt} if described else {})
        | {"priority": {1: "urgent", 2: "high"}.get(task.priority, "normal")},
        "result": _result(task, kept.get("result", {}), changes),
        "history": history,
        "alert_state": kept.get("alert_state")
        or {"first_alerted_at": None, "last_alerted_at": None, "alert_count": 0},
        "retry_policy": kept.get("retry_policy") or {"next_retry_at": None, "retry_count": 0},
    }
    if status == "parked":
        before = (each["status"] for each in reversed(history) if each["status"] != "parked")
        document["parked_from"] = next(before, kept.get("parked_from", "pending-approval"))
    return document | {key: value for key, value in kept.items() if key not in (*document, "parked_from")}


def _history(task: Task, kept: Document, changes: list[Event]) -> list[Document]:
    history = list(kept.get("history", ()))
    status = kept.get("status", "submitted")
    for change in changes:
        before = status
        if change.kind == "add" and "history" not in kept:
            status = _status_after(change)
            history += arrival_entries(task.created_at, _name(task, change.actor), status, None)
        elif change.kind in ACTIONS:
            history.append(_entry_of(task, change, status) | {"action": change.kind})
        elif change.state and change.kind not in ("add", "pause", "answer"):
            status = _status_after(change)
            if change.kind == "override":
                history.append(_entry_of(task, change, status) | {"override": True})
            elif status != before:
                history.append(_entry_of(task, _on_behalf(change, changes), status))
    return history


def _result(task: Task, kept: Document, changes: list[Event]) -> Document:
    result = {"output": None, "completed_by": None, "completed_at": None} | kept
    moves = [change for change in changes if change.state and change.kind != "add"]
    if not moves:
        return result | ({"output": task.result} if task.result else {})
    if task.state not in FINISHED:
        return result | {"output": None, "completed_by": None, "completed_at": None}
    return result | {
        "output": task.result or (task.detail if task.attempts else None),
        "completed_by": _name(task, _on_behalf(moves[-1], changes).actor),
        "completed_at": moment(moves[-1].at),
    }


def _on_behalf(change: Event, changes: list[Event]) -> Event:
    """The runner cancels a running task only because someone asked it to stop."""
    asked = [each for each in changes if each.kind == "stopping" and each.at <= change.at]
    if asked and (change.kind, change.actor) == ("cancel", "runner"):
        return change._replace(actor=asked[-1].actor, note=asked[-1].note)
    return change


def _entry_of(task: Task, change: Event, status: str) -> Document:
    return entry(change.at, status, _name(task, change.actor), change.note)


def _name(task: Task, actor: str) -> str:
    return task.agent or "sparetime" if actor == "runner" else actor.removeprefix("agent:")
