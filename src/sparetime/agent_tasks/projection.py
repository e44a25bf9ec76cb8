"""Any task, in the shape of an agent task."""

import json
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

from sparetime.tasks.drafts import title_of
from sparetime.tasks.handoffs import Document, Handoff, Handoffs
from sparetime.tasks.queue import Queue
from sparetime.tasks.records import FINISHED, Task

STATUSES = {
    "proposed": "pending-approval",
    "pending": "approved",
    "running": "in-progress",
    "unfinished": "in-progress",
    "done": "completed",
    "failed": "failed",
    "cancelled": "cancelled",
}
# Statuses that are a state with a certain reason.
SPECIAL = {
    "submitted": ("proposed", "submitted"),
    "routing-failed": ("proposed", "routing-failed"),
    "parked": ("unfinished", "manual"),
}
# The state and the reason that each status stands for.
MEANINGS: dict[str, tuple[str, str | None]] = {
    **{status: (state, None) for state, status in STATUSES.items() if state != "unfinished"},
    **SPECIAL,
}
KNOWN = tuple(MEANINGS)
TERMINAL = ("completed", "failed", "cancelled")
# What a task that the operator added shows in place of a name.
UNSET = {"source": "operator", "agent": "auto", "type": "build"}
FOR_GOOD = 36_500
ACTIONS = ("quarantine", "restore", "amend")


class Change(NamedTuple):
    at: float
    actor: str
    kind: str
    state: str | None
    note: str
    data: str | None


def status_of(task: Task) -> str:
    """A paused task is in progress: it has a conversation, and nobody else may claim it."""
    paused = task.state == "pending" and task.started_at is not None and (task.resuming or task.attempts)
    return "in-progress" if paused else _status(task.state, task.reason)


def project(queue: Queue, task: Task) -> Document:
    return project_all(queue, [task])[0]


def project_all(queue: Queue, tasks: Sequence[Task]) -> list[Document]:
    ids = [task.id for task in tasks]
    handoffs = Handoffs(queue.db).of(ids)
    changes = defaultdict(list)
    for task_id, *change in queue.db.rows(
        f"SELECT task_id, {', '.join(Change._fields)} FROM events WHERE task_id IN (:ids)"
        " AND (state IS NOT NULL OR kind IN (:kinds)) ORDER BY task_id, id",
        ids=ids,
        kinds=[*ACTIONS, "stopping"],
    ):
        changes[task_id].append(Change._make(change))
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


def _status(state: str, reason: str | None) -> str:
    return next((status for status, pair in SPECIAL.items() if pair == (state, reason)), STATUSES[state])


def _document(task: Task, handoff: Handoff, changes: list[Change]) -> Document:
    kept, status = handoff.document, status_of(task)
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
        "workflow_mode": kept.get("workflow_mode", "semi-auto" if task.start == "manual" else "auto"),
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


def _history(task: Task, kept: Document, changes: list[Change]) -> list[Document]:
    history = list(kept.get("history", ()))
    status = kept.get("status", "submitted")
    for change in changes:
        data = json.loads(change.data) if change.data else {}
        before = status
        if change.kind == "add" and "history" not in kept:
            status = _status(str(change.state), None)
            history += arrival_entries(task.created_at, _name(task, change.actor), status, None)
        elif change.kind in ACTIONS:
            history.append(_entry_of(task, change, status) | {"action": change.kind})
        elif change.state and change.kind not in ("add", "pause", "answer"):
            status = _status(change.state, data.get("reason"))
            if change.kind == "override":
                history.append(_entry_of(task, change, status) | {"override": True})
            elif status != before:
                history.append(_entry_of(task, _on_behalf(change, changes), status))
    return history


def _result(task: Task, kept: Document, changes: list[Change]) -> Document:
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


def _on_behalf(change: Change, changes: list[Change]) -> Change:
    """The runner cancels a running task only because someone asked it to stop."""
    asked = [each for each in changes if each.kind == "stopping" and each.at <= change.at]
    if asked and (change.kind, change.actor) == ("cancel", "runner"):
        return change._replace(actor=asked[-1].actor, note=asked[-1].note)
    return change


def _entry_of(task: Task, change: Change, status: str) -> Document:
    return entry(change.at, status, _name(task, change.actor), change.note)


def _name(task: Task, actor: str) -> str:
    return task.agent or "sparetime" if actor == "runner" else actor.removeprefix("agent:")
