"""The YAML files of task-queue-mcp, which are also what `export` writes."""

import re
import uuid
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from sparetime.agent_tasks import rules, shape
from sparetime.agent_tasks.arrivals import Arrival
from sparetime.agent_tasks.projection import FOR_GOOD
from sparetime.agent_tasks.shape import ANYONE, PRIORITIES, Shape, Time
from sparetime.errors import Invalid
from sparetime.machine import Machine
from sparetime.model.actor import Actor, Role
from sparetime.model.agent_status import KNOWN, MEANINGS
from sparetime.model.handoff import Document, Handoff
from sparetime.model.states import FINISHED, Approval, State
from sparetime.model.task import UUID, Task
from sparetime.queue.drafts import Draft

OURS = "sparetime"
"""The key under which an export keeps what this shape has no place for."""

PLACES = ("", "archive", "quarantine")
"""The subfolders that a task's file may lie in."""

# What agents and earlier versions of task-queue-mcp write for a status, and ours of the same meaning.
OTHER_STATUSES = {
    **dict.fromkeys(("working", "running"), "in-progress"),
    **dict.fromkeys(("input-required", "auth-required", "blocked"), "parked"),
    **dict.fromkeys(("complete", "done"), "completed"),
    **dict.fromkeys(("canceled", "rejected"), "cancelled"),
}

# Imported ids that are not UUIDs get one from here, the same on every machine.
NAMESPACE = uuid.UUID("5d1c7a52-6f0b-4b8e-9a53-0c2f4f1e7b90")


def _safe_id(id: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,200}", id) or id.isdigit():
        raise ValueError("it must be a UUID, or letters, digits, - and _, but not digits alone")
    return id


def _our_status(word: Any) -> Any:
    plain = re.sub(r"[ _]", "-", word.strip().lower()) if isinstance(word, str) else None
    return plain if plain in KNOWN else OTHER_STATUSES.get(plain or "", word)


Id = Annotated[str, AfterValidator(_safe_id)]
Respelled = BeforeValidator(_our_status)


class Written(Shape):
    """Part of a file. Unknown keys are kept, and the empty text counts as null."""

    model_config = ConfigDict(extra="allow")

    @model_validator(mode="before")
    @classmethod
    def _without_empty_texts(cls, given: Any) -> Any:
        if isinstance(given, dict) and "" in given.values():
            known = cls.__pydantic_fields__.keys() - {"output"}
            return {key: value for key, value in given.items() if value != "" or key not in known}
        return given


class Amended(Written):
    timestamp: Time | None = None
    actor: str = ""
    reason: str = ""
    text: str


class Payload(Written):
    description: str = ""
    context_refs: shape.Refs = Field(default_factory=list)
    priority: shape.Priority = "normal"
    originating_task_id: str | None = Field(default=None, exclude_if=lambda id: not id)
    amendments: list[Amended] = Field(default_factory=list, exclude_if=lambda each: not each)


class Result(Written):
    output: Any = None
    completed_by: str | None = None
    completed_at: Time | None = None


class Entry(Written):
    timestamp: Time
    status: Annotated[str, Respelled] = ""
    actor: str = ""
    note: str = ""


class TaskFile(Written):
    id: Id
    created: Time
    source_agent: shape.Name
    target_agent: shape.Name
    task_type: shape.Name
    risk_level: shape.Risk = "low"
    requires_approval: bool = False
    workflow_mode: shape.Workflow = "semi-auto"
    status: Annotated[Literal[KNOWN], Respelled]  # type: ignore[valid-type]
    summary: shape.Summary
    ttl_days: shape.Days = 30
    payload: Payload = Field(default_factory=Payload)
    result: Result = Field(default_factory=Result)
    history: list[Entry] = Field(default_factory=list)


def checked(given: Document) -> Document:
    """With its defaults filled in, and its times in UTC."""
    document = TaskFile.read(given).model_dump()
    # `submit_task` takes it beside the summary, so people write it there, and the agent must not miss it.
    if not document["payload"]["description"] and isinstance(document.get("description"), str):
        document["payload"]["description"] = document.pop("description")
    return document


def uuid_of(id: str) -> str:
    return id.lower() if re.fullmatch(UUID, id, re.IGNORECASE) else str(uuid.uuid5(NAMESPACE, id))


def place_of(task: Task) -> str:
    return "quarantine" if task.quarantined else "archive" if task.archived else ""


def usual_draft(machine: Machine, document: Document) -> Draft:
    """What the file alone says of its task. It waits for Start, as another system may have seen to it."""
    payload = document["payload"]
    home = rules.target_named(machine, document["target_agent"]) or document["source_agent"]
    return Draft(
        dir=str(rules.folder_of(machine, home)),
        prompt=payload["description"] if payload["description"].strip() else document["summary"],
        title=document["summary"],
        level=rules.level_of(machine, home),
        priority=PRIORITIES[payload["priority"]],
        start="manual",
    )


def arrival(machine: Machine, document: Document, place: str = "") -> Arrival:
    """The task as its file has it. `place` is the subfolder that it lies in, such as archive."""
    status, created = document["status"], document["created"].timestamp()
    (state, approved, stop_reason), result, payload = (
        MEANINGS[status],
        document["result"],
        document["payload"],
    )
    agent = rules.target_named(machine, document["target_agent"])
    if place == "archive" and state not in FINISHED:
        raise Invalid(f"It is in archive/, but its status is {status}. Move it out, or finish it.")
    times = [each["timestamp"].timestamp() for each in document["history"]]
    began = (
        at for at, each in zip(times, document["history"], strict=True) if each["status"] == "in-progress"
    )
    last = result["completed_at"].timestamp() if result["completed_at"] else max([created, *times])
    columns = {
        "uuid": uuid_of(document["id"]),
        "state": state,
        "stop_reason": stop_reason,
        "approval": Approval.AWAITED if _never_approved(document) else approved,
        "source": document["source_agent"],
        "agent": agent,
        "type": document["task_type"],
        "archived": place == "archive",
        "quarantined": place == "quarantine",
        "claimed_by": str(Actor(Role.AGENT, agent or ANYONE)) if state == State.RUNNING else None,
        "created_at": created,
        "updated_at": last,
        "started_at": next(began, None),
        "finished_at": last if state in FINISHED else None,
        "result": result["output"] if isinstance(result["output"], str) else None,
    }
    kept = {key: value for key, value in document.items() if key != OURS}
    if payload["description"].strip():
        kept["payload"] = {key: value for key, value in payload.items() if key != "description"}
    ttl = None if document["ttl_days"] == FOR_GOOD else document["ttl_days"]
    approval = (
        "It needed approval where it came from." if state == State.PROPOSED or _guarded(document) else None
    )
    # The names that its uuid was made from. An export of a queue-worker task has its first one aside.
    names = {document["id"], str(document.get("queue_worker_id", document["id"]))}
    keys = tuple(name for name in names if name.lower() != columns["uuid"] == uuid_of(name))
    return Arrival(usual_draft(machine, document), Handoff(kept, ttl, approval), columns, keys)


def _never_approved(document: Document) -> bool:
    """It needed approval, and was set aside or ended without having had it."""
    had = {each["status"] for each in document["history"]} | {document.get("parked_from")}
    needed = _guarded(document) or bool(had & {"pending-approval", "routing-failed"})
    stopped = document["status"] in ("parked", "failed", "cancelled")
    return stopped and needed and not had & {"approved", "in-progress"}


def _guarded(document: Document) -> bool:
    return bool(document["requires_approval"] or document["risk_level"] == "high")
