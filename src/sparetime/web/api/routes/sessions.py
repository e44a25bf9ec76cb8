"""Routes for terminal sessions and unread marks, erasing, and the one-task-per-folder switch."""

from typing import Annotated, Literal

from fastapi import Query

from sparetime.pages import marks
from sparetime.pages.sessions.conversation import conversation, erase
from sparetime.queue.views import record_json
from sparetime.web.api import shapes
from sparetime.web.api.base_shape import Shape
from sparetime.web.api.bodies import Body
from sparetime.web.api.caller import Unlimited, Who
from sparetime.web.api.routes.tasks import MAX_ENTRIES, EntryId
from sparetime.web.api.routing import Json, api_router

router = api_router()
dashboard_only = api_router()


class Unread(Shape):
    unread: dict[str, int]
    """How many prompts are unread, by the task's id."""


class FolderQueue(Body):
    enabled: bool
    """Tasks that work in place take turns in a folder."""


class Erased(shapes.Ok):
    note: str
    """What could not be erased, in a sentence. Mostly empty."""


class Erasure(Body):
    confirm: Literal[True]


@router.get("/tasks/{id}/conversation", response_model=shapes.Transcript)
def get_conversation(
    caller: Who, id: str, limit: Annotated[int, Query(ge=1, le=MAX_ENTRIES)] = 100, before: EntryId = None
) -> Json:
    """The transcript with what was said in a terminal too. Its ids are its own, not those of the stream."""
    entries = conversation(caller.queue.store, caller.queue.machine, caller.task(id))
    earlier = [entry for entry in entries if before is None or entry.id < before]
    return {"entries": [record_json(entry) for entry in earlier[-limit:]], "more": len(earlier) > limit}


@router.get("/unread", response_model=Unread)
def get_unread(caller: Who, id: Annotated[list[str], Query(default_factory=list, max_length=500)]) -> Json:
    ids = [task.id for key in id if (task := caller.queue.store.tasks.find(key)) and caller.sees(task.dir)]
    return {
        "unread": {
            str(each): count
            for each, count in marks.unread_counts(caller.queue.store, caller.queue.admission, ids).items()
        }
    }


@router.post("/tasks/{id}/read", response_model=shapes.Ok)
def mark_read(caller: Who, id: str) -> Json:
    marks.mark_read(caller.queue.store, caller.queue.admission, caller.id(id), caller.actor)
    return {"ok": True}


@router.get("/folder-queue", response_model=FolderQueue)
def get_folder_queue(caller: Who) -> Json:
    return {"enabled": caller.queue.store.line.one_per_folder()}


@dashboard_only.put("/folder-queue", response_model=FolderQueue)
def set_folder_queue(caller: Unlimited, body: FolderQueue) -> Json:
    caller.queue.admission.set_one_per_folder(body.enabled, caller.actor)
    return {"enabled": body.enabled}


@dashboard_only.post("/tasks/{id}/erase", response_model=Erased)
def erase_task(caller: Unlimited, id: str, body: Erasure) -> Json:
    """Removes the task, and destroys Claude Code's own transcript of it. There is no way back."""
    queue = caller.queue
    return {"ok": True, "note": erase(queue.store, queue.machine, queue.archive, caller.id(id), caller.actor)}
