"""What an export says of a task beyond the agent-task shape, so that importing it loses no setting."""

from typing import Any

from pydantic import ConfigDict, Field

from sparetime.agent_tasks.arrivals import Arrival, Arrivals, stopped_for
from sparetime.agent_tasks.files.agent_files import OURS, Id, usual_draft
from sparetime.agent_tasks.shape import Name, Note, Shape
from sparetime.machine import Machine
from sparetime.model.agent_status import UNSET
from sparetime.model.handoff import Document
from sparetime.model.states import AT_REST, FINISHED, Approval, State
from sparetime.model.task import Task, names
from sparetime.queue.drafts import Draft
from sparetime.scheduling.series import MAX_SKIPS
from sparetime.store.store import Store

AS_THEY_ARE = (
    *("dir", "level", "priority", "model", "effort"),
    *("max_minutes", "max_usd", "retries", "every", "zone", "skips"),
)
INTERRUPTED = {"reason": "interrupted", "detail": "It was under way when it was exported. Retry it to go on."}


class Stall(Shape):
    reason: Name
    detail: Note | None = None


class Settings(Shape):
    """The names are those of a draft, then of columns."""

    model_config = ConfigDict(extra="forbid")

    dir: str = ""
    level: str = ""
    add_caps: list[str] = Field(default_factory=list)
    remove_caps: list[str] = Field(default_factory=list)
    priority: int = 3
    start: str = ""
    due: float | None = None
    tags: list[str] = Field(default_factory=list)
    depends_on: list[Id] = Field(default_factory=list)
    mode: str = ""
    model: str | None = None
    effort: str | None = None
    check: str | None = None
    max_minutes: int = 0
    max_usd: float | None = None
    retries: int | None = None
    base: str | None = None
    in_place: bool = False
    dry_run: bool = False
    second_opinion: bool = False
    session_id: str | None = None
    every: str | None = None
    zone: str | None = None

    skips: str = Field(default="", pattern=r"^(\d{1,11}(,\d{1,11})*)?$", max_length=12 * MAX_SKIPS)
    may_ask: bool = True
    approved: bool = True  # said only where the status cannot
    cost_usd: float = Field(default=0, ge=0, le=1e9)
    unset: list[str] = Field(default_factory=list)  # where the shape shows a name that the task does not have
    stalled: Stall | None = None


def settings_of(
    store: Store, machine: Machine, arrivals: Arrivals, task: Task, document: Document
) -> Document:
    """Only what importing the document would not arrive at by itself."""
    usual = arrivals.place(task.dir)[0]
    parents = (store.tasks.find(parent.id) for parent in store.dependencies.parents(task.id))
    actual = {
        **{name: getattr(task, name) for name in AS_THEY_ARE},
        "start": str(task.start),
        "mode": str(task.mode),
        **{name: names(getattr(task, name)) for name in ("add_caps", "remove_caps", "tags")},
        "due": task.due_at,
        "depends_on": sorted(parent.uuid for parent in parents if parent),
        "check": None if task.check_command == usual["check_command"] else task.check_command or "",
        "base": None
        if task.workspace.base == usual["base"] or task.state in FINISHED
        else task.workspace.base,
        "in_place": task.in_place and bool(usual["base"]),
        "dry_run": bool(task.dry_run),
        "second_opinion": bool(task.second_opinion),
        "session_id": task.conversation.session_id if task.conversation.resumable else None,
        "may_ask": bool(task.may_ask),
        "approved": task.approval == Approval.GIVEN or task.state == State.PROPOSED,
        "cost_usd": task.cost_usd,
        "unset": [name for name in ("source", "type") if not getattr(task, name)],
        "stalled": _stall(task),
    }
    draft = usual_draft(machine, document)
    draft = draft._replace(dir=arrivals.place(draft.dir)[0]["dir"])
    given = Settings().model_dump() | {name: value for name, value in draft._asdict().items() if value}
    return {name: value for name, value in actual.items() if value != given[name]}


def with_settings(arrival: Arrival, document: Document) -> Arrival:
    """Only `import` takes these. In the watched folder they would let any writer choose a level."""
    if not document.get(OURS):
        return arrival
    settings = Settings.read(document[OURS])
    said: dict[str, Any] = {name: getattr(settings, name) for name in settings.model_fields_set}
    columns: dict[str, Any] = {name: None for name in settings.unset if name in UNSET}
    columns |= {name: said[name] for name in ("may_ask", "cost_usd", "skips") if name in said}
    if settings.stalled and document["status"] in ("in-progress", "parked"):
        columns |= {"state": State.UNFINISHED, "claimed_by": None, "detail": settings.stalled.detail}
        columns |= stopped_for(settings.stalled.reason)
    if arrival.columns["state"] in AT_REST and not settings.approved:
        columns["approval"] = Approval.AWAITED
    draft = arrival.draft._replace(**{name: value for name, value in said.items() if name in Draft._fields})
    return arrival._replace(draft=draft, columns=arrival.columns | columns)


def _stall(task: Task) -> Document | None:
    if task.state == State.UNFINISHED and (task.agent_status != "parked" or task.detail):
        return {"reason": task.reason, "detail": task.detail}
    return INTERRUPTED if task.agent_status == "in-progress" and not task.claimed_by else None
