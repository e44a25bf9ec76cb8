"""The task files of queue-worker. The folder that one lies in is its state."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from sparetime.agent_tasks.arrivals import Arrival, stopped_for
from sparetime.agent_tasks.files.agent_files import Id, TaskFile, Written, uuid_of
from sparetime.agent_tasks.projection import entry
from sparetime.agent_tasks.shape import Name, Time
from sparetime.errors import Invalid
from sparetime.model.agent_status import agent_status
from sparetime.model.handoff import Document, Handoff
from sparetime.model.states import FINISHED, State, StopReason
from sparetime.model.task import UUID, names
from sparetime.queue.drafts import Draft

FOLDERS = ("pending", "running", "done", "unfinished", "failed")
INTERRUPTED = "It was running in queue-worker. Look at its folder, then retry it."


def _as_list(given: object) -> object:
    """People edit these files by hand, and write `tags: a, b` or `tags: [2026]`."""
    if isinstance(given, list):
        return [str(item) if isinstance(item, int | float) else item for item in given]
    return names(str(given)) if isinstance(given, str | int) else given


Names = Annotated[list[str], BeforeValidator(_as_list)]
Text = Annotated[str, BeforeValidator(str)]


class Budget(Written):
    max_minutes: int = 120


class Caps(Written):
    add: Names = Field(default_factory=list)
    remove: Names = Field(default_factory=list)


class WorkerFile(Written):
    id: Id
    dir: str = Field(pattern="^[/~]")
    prompt: str
    level: str
    created: Time | None = None
    priority: int = 3
    depends_on: Names = Field(default_factory=list)
    tags: Names = Field(default_factory=list)
    dry_run: bool = False
    budget: Budget = Field(default_factory=Budget)
    caps_override: Caps = Field(default_factory=Caps)
    session_id: str = ""
    actual_session_id: str = ""
    eligible_at: Time | None = None
    started_at: Time | None = None
    finished_at: Time | None = None
    stalled_at: Time | None = None
    stall_reason: Name = "uncertain"
    stall_detail: Text | None = None
    checkpoint_content: Text | None = None
    checkpoint_answer: Text | None = None
    resume_context: Text = ""
    duration_minutes: float = Field(0, ge=0, le=1e9)
    tokens_used: int = Field(0, ge=0, le=10**15)
    cost_usd: float = Field(0, ge=0, le=1e9)


def is_one(given: Document) -> bool:
    return "target_agent" not in given and bool(given.keys() & {"prompt", "dir"})


def arrival(given: Document, place: str, modified: float) -> Arrival:
    file = WorkerFile.read(given)
    # With no folder to go by, the status that the runner wrote keeps a finished task from running again.
    if (place := place if place in FOLDERS else given.get("status") or "pending") not in FOLDERS:
        raise Invalid(f"Its status is unknown. Put it in one of the folders {', '.join(FOLDERS)}.")
    state = "unfinished" if place == "running" else place
    created = file.created.timestamp() if file.created else modified
    started = file.started_at.timestamp() if file.started_at else None
    ended = file.finished_at or file.stalled_at
    last = ended.timestamp() if ended else started or created
    detail = INTERRUPTED if place == "running" else file.stall_detail
    reason = {"running": StopReason.INTERRUPTED, "unfinished": file.stall_reason}.get(place)
    columns: dict[str, Any] = {
        "uuid": uuid_of(file.id),
        "state": state,
        **(stopped_for(reason) if reason else {}),
        "detail": None if state == "pending" else detail,
        "created_at": created,
        "updated_at": last,
        "started_at": started,
        "finished_at": last if state in FINISHED else None,
        "seconds_used": file.duration_minutes * 60,
        "tokens": file.tokens_used,
        "cost_usd": file.cost_usd,
    }
    status = agent_status(State(state), stop_reason=columns.get("stop_reason"))
    history = [entry(created, "approved", "operator", f"Added to queue-worker as {file.id}.")]
    history += [entry(started, "in-progress", "queue-worker", "")] if started else []
    history += [entry(last, status, "queue-worker", detail or "")] if state != "pending" else []
    unknown = {
        key: value for key, value in (file.model_extra or {}).items() if key not in TaskFile.model_fields
    }
    document = unknown | {"status": status, "history": history, "queue_worker_id": file.id}
    if state in FINISHED:
        document["result"] = {"completed_by": "queue-worker", "completed_at": history[-1]["timestamp"]}
    if file.checkpoint_answer:
        text = f"The user's answer to your checkpoint: {file.checkpoint_answer}\n\n{file.resume_context}"
        answer = {"timestamp": history[-1]["timestamp"], "actor": "operator", "reason": "checkpoint"}
        document["payload"] = {"amendments": [answer | {"text": text.strip()}]}
    asks = place == "unfinished" and file.stall_reason == "checkpoint" and not file.checkpoint_answer
    question = file.checkpoint_content or file.stall_detail if asks else None
    return Arrival(_draft(file), Handoff(document), columns, (file.id,), question)


def _draft(file: WorkerFile) -> Draft:
    session_id = file.actual_session_id or file.session_id
    return Draft(
        dir=file.dir,
        prompt=file.prompt,
        level=file.level,
        add_caps=file.caps_override.add,
        remove_caps=file.caps_override.remove,
        priority=file.priority,
        due=file.eligible_at.timestamp() if file.eligible_at else None,
        tags=file.tags,
        depends_on=file.depends_on,
        max_minutes=file.budget.max_minutes,
        dry_run=file.dry_run,
        session_id=session_id if re.fullmatch(UUID, session_id, re.IGNORECASE) else None,
    )
