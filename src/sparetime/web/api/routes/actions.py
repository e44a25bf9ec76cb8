"""Routes that move a task on, or mark it. Each replies with the task as it then is."""

from typing import Annotated

from fastapi import Body

from sparetime.errors import Invalid
from sparetime.model.states import StopReason
from sparetime.model.transitions import Transition
from sparetime.web.api import bodies, shapes
from sparetime.web.api.caller import Who
from sparetime.web.api.routing import Json, api_router

Note = Annotated[bodies.Note, Body(default_factory=bodies.Note)]

router = api_router()


@router.post("/tasks/{id}/approve", response_model=shapes.Task)
def approve(caller: Who, id: str, body: Note) -> Json:
    return caller.queue.views.task(caller.queue.steering.approve(caller.id(id), caller.actor, body.note))


@router.post("/tasks/{id}/start", response_model=shapes.Task)
def start(caller: Who, id: str, body: bodies.Starting | None = None) -> Json:
    """Runs a pending task as soon as a slot is free, without waiting for spare capacity or its time."""
    return caller.queue.views.task(
        caller.queue.steering.start(caller.id(id), caller.actor, body.mode if body else None)
    )


@router.post("/tasks/{id}/start-beside", response_model=shapes.Task)
def start_beside(caller: Who, id: str) -> Json:
    """Starts a task even though another is working in its folder."""
    return caller.queue.views.task(caller.queue.steering.start_beside(caller.id(id), caller.actor))


@router.post("/tasks/{id}/reorder", response_model=shapes.Task)
def reorder(caller: Who, id: str, body: bodies.Place | None = None) -> Json:
    """Puts a pending task just ahead of or behind another, whose priority it takes, or else at the front.

    `now` tasks stay ahead of all others.
    """
    before, after = (body.before, body.after) if body else (None, None)
    if before and after:
        raise Invalid("Give either `before` or `after`.")
    beside = caller.id(other) if (other := before or after) else None
    task = caller.queue.steering.reorder(caller.id(id), beside, caller.actor, behind=bool(after))
    return caller.queue.views.task(task)


@router.post("/tasks/{id}/move", response_model=shapes.Task)
def move(caller: Who, id: str, body: bodies.Destination) -> Json:
    """Gives a task to another host, as when its own has gone silent."""
    return caller.queue.views.task(caller.queue.hosts.move(caller.id(id), body.host, caller.actor))


@router.post("/tasks/{id}/send", response_model=shapes.Task)
def send(caller: Who, id: str, body: bodies.FollowUp) -> Json:
    """Reaches a running agent, or resumes a finished conversation."""
    steering = caller.queue.steering
    task = steering.send_once(caller.id(id), body.text, caller.actor, body.idempotency_key, body.reviewed)
    return caller.queue.views.task(task)


@router.post("/tasks/{id}/answer", response_model=shapes.Task)
def answer(caller: Who, id: str, body: bodies.Answer) -> Json:
    ask_id = int(body.ask_id) if body.ask_id else None
    ask = caller.queue.steering.answer(caller.id(id), body.decision, body.text, caller.actor, ask_id)
    return caller.queue.views.task(caller.task(ask.task_id))


@router.post("/tasks/{id}/cancel", response_model=shapes.Task)
def cancel(caller: Who, id: str, body: Note) -> Json:
    """A task with a live agent stays `running` until the agent's processes are gone."""
    return caller.queue.views.task(caller.queue.steering.cancel(caller.id(id), caller.actor, body.note))


@router.post("/tasks/{id}/retry", response_model=shapes.Task)
def retry(caller: Who, id: str) -> Json:
    return caller.queue.views.task(caller.queue.steering.retry(caller.id(id), caller.actor))


@router.post("/tasks/{id}/begin", response_model=shapes.Task)
def begin(caller: Who, id: str, body: Note) -> Json:
    """Claims a pending task for a person or an outside agent. No runner touches it."""
    return caller.queue.views.task(caller.queue.claims.begin(caller.id(id), caller.actor, body.note))


@router.post("/tasks/{id}/done", response_model=shapes.Task)
def done(caller: Who, id: str, body: Note) -> Json:
    """Ends a claim."""
    return caller.queue.views.task(
        caller.queue.claims.conclude(caller.id(id), Transition.FINISH, caller.actor, body.note)
    )


@router.post("/tasks/{id}/fail", response_model=shapes.Task)
def fail(caller: Who, id: str, body: bodies.Failure | None = None) -> Json:
    """Ends a claim."""
    detail = body.detail if body and body.detail else "Failed"
    return caller.queue.views.task(
        caller.queue.claims.conclude(caller.id(id), Transition.FAIL, caller.actor, detail=detail)
    )


@router.post("/tasks/{id}/stall", response_model=shapes.Task)
def stall(caller: Who, id: str, body: bodies.Stall) -> Json:
    """Ends a claim as unfinished. A checkpoint's detail is a question to answer."""
    why: Json = {"stop_reason": StopReason(body.reason), "detail": body.detail or body.reason}
    return caller.queue.views.task(
        caller.queue.claims.conclude(caller.id(id), Transition.STALL, caller.actor, "", **why)
    )


@router.post("/tasks/{id}/park", response_model=shapes.Task)
def park(caller: Who, id: str, body: Note) -> Json:
    """Sets a task that has not started aside, as unfinished. `retry` brings it back."""
    return caller.queue.views.task(caller.queue.claims.park(caller.id(id), caller.actor, body.note))


@router.post("/tasks/{id}/override", response_model=shapes.Task)
def override(caller: Who, id: str, body: bodies.Override) -> Json:
    """Sets the state of an open task by hand. The note is required, and goes in its history."""
    return caller.queue.views.task(
        caller.queue.claims.override(caller.id(id), body.state, body.note, caller.actor)
    )


@router.post("/tasks/{id}/archive", response_model=shapes.Task)
def archive(caller: Who, id: str) -> Json:
    """Hides a task from lists, and cancels it if it is open."""
    return caller.queue.views.task(caller.queue.archive.archive(caller.id(id), caller.actor))


@router.post("/tasks/{id}/unarchive", response_model=shapes.Task)
def unarchive(caller: Who, id: str) -> Json:
    return caller.queue.views.task(caller.queue.archive.unarchive(caller.id(id), caller.actor))


@router.post("/tasks/{id}/quarantine", response_model=shapes.Task)
def quarantine(caller: Who, id: str, body: Note) -> Json:
    """Stops the task's run and keeps anyone from taking it, until it is restored."""
    return caller.queue.views.task(caller.queue.archive.quarantine(caller.id(id), caller.actor, body.note))


@router.post("/tasks/{id}/restore", response_model=shapes.Task)
def restore(caller: Who, id: str, body: Note) -> Json:
    return caller.queue.views.task(caller.queue.archive.restore(caller.id(id), caller.actor, body.note))
