"""Routes for the queue as a whole: the plan's usage, the digest, holds, rules and the log."""

from typing import Annotated

from fastapi import Path, Query

from sparetime.queue.schedules import due_time
from sparetime.queue.views import record_json
from sparetime.web.api import bodies, queue_shapes, shapes
from sparetime.web.api.caller import Unlimited
from sparetime.web.api.routing import Json, api_router

router = api_router()


@router.get("/usage", response_model=queue_shapes.Usage)
def get_usage(caller: Unlimited, days: Annotated[float, Query(gt=0, le=3660)] = 7) -> Json:
    return caller.queue.overview.usage(days)


@router.get("/digest", response_model=queue_shapes.Digest)
def get_digest(caller: Unlimited, since: Annotated[float | None, Query(ge=0, le=1e11)] = None) -> Json:
    """What happened since the digest was last marked as seen, and all that waits for the operator."""
    return caller.queue.overview.digest(since, mark_seen=False)


@router.post("/digest/seen", response_model=queue_shapes.Digest)
def mark_digest_seen(caller: Unlimited) -> Json:
    """Replies with the digest that was marked."""
    return caller.queue.overview.digest()


@router.post("/pause", response_model=queue_shapes.Status)
def pause(caller: Unlimited) -> Json:
    """Holds the whole queue. Running agents stop after their current tool call."""
    caller.queue.pausing.pause(caller.actor)
    return caller.queue.overview.status()


@router.post("/resume", response_model=queue_shapes.Status)
def resume(caller: Unlimited, body: bodies.Resuming | None = None) -> Json:
    caller.queue.pausing.resume(caller.actor, bool(body and body.force))
    return caller.queue.overview.status()


@router.post("/start-all", response_model=queue_shapes.Status)
def start_all(caller: Unlimited) -> Json:
    """Runs every spare task that is ready now, even on the capacity kept for the user."""
    caller.queue.steering.start_all(caller.actor)
    return caller.queue.overview.status()


@router.post("/spend", response_model=queue_shapes.Status)
def spend(caller: Unlimited, body: bodies.Spending) -> Json:
    """Lets spare work take that much more of the week, whatever the reserve."""
    until = due_time(body.until, caller.queue.now(), body.zone, "until")
    caller.queue.capacity.spend(body.percent, until, caller.actor, body.zone)
    return caller.queue.overview.status(zone=body.zone)


@router.post("/usage/check", response_model=shapes.Ok)
def check_usage(caller: Unlimited) -> Json:
    """Asks the runner for a fresh reading, which may take one minimal request. The stream tells of it."""
    caller.queue.capacity.readings().request()
    return {"ok": True}


@router.get("/rules", response_model=list[queue_shapes.Rule])
def list_rules(caller: Unlimited) -> list[Json]:
    """What the operator has answered with "always"."""
    return [record_json(rule) for rule in caller.queue.store.rules.all()]


@router.delete("/rules/{id}", response_model=shapes.Ok)
def revoke_rule(caller: Unlimited, id: Annotated[int, Path(ge=0, le=2**62)]) -> Json:
    caller.queue.store.rules.revoke(id, caller.actor)
    return {"ok": True}


@router.get("/logs", response_model=queue_shapes.Log)
def get_logs(
    caller: Unlimited,
    date: Annotated[str, Query(description="A day in `zone`, such as 2027-01-31. Default: today.")] = "",
    task: Annotated[str, Query(description="With no date, all of this task's lines.")] = "",
    limit: Annotated[int, Query(ge=1, le=10_000)] = 1000,
    zone: Annotated[bodies.Zone, Query()] = None,
) -> Json:
    lines = caller.queue.log.of_day(date, caller.id(task) if task else None, zone)
    return {"lines": [record_json(line) for line in lines[-limit:]], "total": len(lines)}
