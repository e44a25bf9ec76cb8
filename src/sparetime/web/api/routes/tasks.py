"""Routes that add, read, edit and remove one task. `{id}` is its id, uuid or session id."""

from typing import Annotated

from fastapi import Header, Query

from sparetime.errors import Forbidden
from sparetime.model.actor import operator_only
from sparetime.queue.defaults import with_defaults
from sparetime.queue.views import record_json
from sparetime.store.tables.task_lists import Filter
from sparetime.web.api import bodies, shapes
from sparetime.web.api.caller import Caller, Who
from sparetime.web.api.routing import Json, api_router
from sparetime.web.api.run_policy import due_of

MAX_ENTRIES = 1000

EntryId = Annotated[int | None, Query(ge=0, le=2**62)]
IdempotencyKey = Annotated[str, Header(max_length=200, pattern=r"^[ -~]*$")]

router = api_router()


@router.post("/tasks", response_model=shapes.AddedTask, status_code=201)
def add_task(caller: Who, body: bodies.NewTask, idempotency_key: IdempotencyKey = "") -> Json:
    """A repeat with the same Idempotency-Key adds nothing, and gives the task that the first one added."""
    given = idempotency_key or body.idempotency_key
    key = given and f"{caller.project or ''}:{given}"
    added = caller.queue.intake.add(
        with_defaults(settings_of(caller, body), caller.queue.machine.config)[0], caller.actor, key
    )
    return caller.queue.views.task(caller.task(added.task.id)) | {"edits_left_out": added.edits_left_out}


@router.get("/tasks/{id}", response_model=shapes.Task)
def get_task(caller: Who, id: str) -> Json:
    return caller.queue.views.task(caller.task(id))


@router.patch("/tasks/{id}", response_model=shapes.Task)
def edit_task(caller: Who, id: str, body: bodies.Changes) -> Json:
    return caller.queue.views.task(
        caller.queue.intake.edit(caller.id(id), settings_of(caller, body), caller.actor)
    )


@router.delete("/tasks/{id}", response_model=shapes.Ok)
def remove_task(caller: Who, id: str) -> Json:
    """Deletes the task and its transcript, stopping its agent first. Its branch stays."""
    caller.queue.archive.remove(caller.id(id), caller.actor)
    return {"ok": True}


@router.get("/tasks/{id}/transcript", response_model=shapes.Transcript)
def get_transcript(
    caller: Who,
    id: str,
    limit: Annotated[int, Query(ge=1, le=MAX_ENTRIES)] = 100,
    before: EntryId = None,
    after: EntryId = None,
) -> Json:
    """The last entries, the last ones before an entry, or the first ones after it."""
    transcript, task_id = caller.queue.store.transcript, caller.id(id)
    if after is None:
        found = transcript.tail(task_id, limit + 1, before)
        shown = found[-limit:]
    else:
        found = transcript.of_task(task_id, after, limit + 1)
        shown = found[:limit]
    return {"entries": [record_json(entry) for entry in shown], "more": len(found) > limit}


@router.get("/tasks/{id}/messages", response_model=list[shapes.Message])
def get_messages(caller: Who, id: str) -> list[Json]:
    messages = caller.queue.store.messages.of_task(caller.id(id))
    return [record_json(message) | {"withdrawn": bool(message.withdrawn)} for message in messages]


@router.get("/tasks/{id}/history", response_model=list[shapes.Event])
def get_history(caller: Who, id: str) -> list[Json]:
    return [record_json(event) for event in caller.queue.store.history.of_task(caller.id(id))]


@router.get("/tasks/{id}/dependencies", response_model=shapes.Dependencies)
def get_dependencies(caller: Who, id: str) -> Json:
    """A relative that is removed, or outside the caller's project, has only its id."""
    queue, task_id = caller.queue, caller.id(id)
    parents = [parent.id for parent in queue.store.dependencies.parents(task_id)]
    children = queue.store.dependencies.children(task_id)
    wanted = caller.narrow(Filter(ids=parents + children, archived=None, terminal=None))
    seen = {row.id: (row.title, row.state) for row in queue.listing.page(wanted, None, whole=False)}

    def relative(id: int) -> Json:
        title, state = seen.get(id, (None, None))
        return {"id": str(id), "title": title, "state": state}

    return {"parents": list(map(relative, parents)), "children": list(map(relative, children))}


@router.get("/tasks/{id}/context", response_model=shapes.Context)
def get_context(caller: Who, id: str) -> Json:
    """The context that the task would start with now."""
    return {"context": caller.queue.memory.context_of(caller.task(id))}


def settings_of(caller: Caller, body: bodies.Settings) -> Json:
    """In the names of a `Draft`. Agents and pages have doors of their own, which hold them to their level."""
    operator_only(caller.actor, "set a task's settings here")
    settings = body.given()
    settings.pop("idempotency_key", None)
    if policy := settings.pop("run_policy", None):
        settings["due"] = settings.get("due") or due_of(policy, caller.queue.capacity, caller.queue.now())
    if "dir" in settings:
        settings["dir"] = caller.folder(settings["dir"])
    if caller.project:
        if settings.get("session_id"):
            raise Forbidden("This view may not continue a conversation by its id. Use the dashboard.")
        for parent in body.depends_on:
            caller.task(parent)
    return settings
