"""Routes for what a task changed, and for landing it."""

from typing import Annotated

from fastapi import Body
from msgspec.structs import asdict

from sparetime.errors import Invalid
from sparetime.model.merge_style import MergeStyle
from sparetime.model.review import MergeRequest
from sparetime.store.tables.task_lists import Filter
from sparetime.web.api import bodies, review_shapes, shapes
from sparetime.web.api.caller import Who
from sparetime.web.api.routing import Json, api_router

MAX_DIFF_BYTES = 5_000_000

router = api_router()


@router.get("/review", response_model=shapes.ReviewLine)
def list_in_review(caller: Who) -> Json:
    """The tasks whose work awaits review, in the order in which they would land: parents first."""
    caller.queue.watch.catch_up_if_quick()
    tips = {task.id: task.workspace.tip for task in caller.queue.merges.in_review(caller.project)}
    found = caller.queue.summaries.page(Filter(ids=list(tips)), len(tips) + 1)
    rows = {int(row.id): asdict(row) for row in found}
    return {"tasks": [rows[id] | {"tip": tip} for id, tip in tips.items() if id in rows]}


@router.get("/tasks/{id}/diff", response_model=review_shapes.Diff)
def get_diff(caller: Who, id: str) -> Json:
    """What would land on the base now. The patch is cut after 5,000,000 bytes; the list of files is whole."""
    with caller.queue.diffs.of(caller.task(id)) as diff:
        patch, files = diff.patch(max_bytes=MAX_DIFF_BYTES), [change._asdict() for change in diff.changes()]
        return {"files": files, "diff": patch.text, "truncated": patch.cut, **diff.facts()}


@router.post("/tasks/{id}/merge", response_model=shapes.MergedTask)
def merge(caller: Who, id: str, body: Annotated[bodies.Merging | None, Body()] = None) -> Json:
    """Waits for the check, if the base has moved. If the task cannot land, a 409 says why."""
    body = body or bodies.Merging()
    outcome = caller.queue.merges.merge(caller.id(id), _request(body, body.tip), caller.actor)
    return caller.queue.views.task(outcome.task) | {"commit": outcome.commit, "into": outcome.into}


@router.post("/merges", response_model=review_shapes.QueuedMerges, status_code=202)
def merge_many(caller: Who, body: bodies.Merges) -> Json:
    """Returns at once. The runner lands the tasks in order: follow each one's `landing`."""
    if bool(body.ids) == body.all:
        raise Invalid("Give either ids, or all.")
    merges = caller.queue.merges
    ids = [task.id for task in merges.ready(caller.project)] if body.all else list(map(caller.id, body.ids))
    tips = {caller.id(key): tip for key, tip in body.tips.items()}
    requests = {id: _request(body, tips.get(id)) for id in ids}
    return {"ids": [str(task.id) for task in merges.request(requests, caller.actor)]}


@router.post("/tasks/{id}/update", response_model=shapes.Task)
def update(caller: Who, id: str) -> Json:
    """Starts a run that merges the base into the task. Its agent settles any conflict and mends the check."""
    return caller.queue.views.task(caller.queue.review.update(caller.id(id), caller.actor))


@router.post("/tasks/{id}/undo", response_model=shapes.Task)
def undo(caller: Who, id: str) -> Json:
    """Reverts a merged task with a new commit, and puts its work back on its branch."""
    return caller.queue.views.task(caller.queue.review.undo(caller.id(id), caller.actor))


@router.post("/tasks/{id}/discard", response_model=shapes.Task)
def discard(caller: Who, id: str) -> Json:
    """Deletes the task's branch and workspace. The task stays, as cancelled."""
    return caller.queue.views.task(caller.queue.review.discard(caller.id(id), caller.actor))


@router.post("/tasks/{id}/pr", response_model=review_shapes.PullRequest)
def open_pull_request(caller: Who, id: str) -> Json:
    return {"url": caller.queue.review.pull_request(caller.id(id), caller.actor)}


def _request(body: bodies.HowToMerge, tip: str | None) -> MergeRequest:
    return MergeRequest(MergeStyle(body.style) if body.style else None, body.check, tip)
