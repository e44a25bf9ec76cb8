"""Routes for what a task changed."""

from sparetime.web.api import shapes
from sparetime.web.api.caller import Who
from sparetime.web.api.routing import Json, api_router

MAX_DIFF_CHARACTERS = 5_000_000

router = api_router()


@router.get("/tasks/{id}/diff", response_model=shapes.Diff)
def get_diff(caller: Who, id: str) -> Json:
    """The patch is cut after 5,000,000 characters. The list of files is always whole."""
    review, task_id = caller.queue.review, caller.id(id)
    patch = review.diff(task_id)
    return {
        "files": [change._asdict() for change in review.changes(task_id)],
        "diff": patch[:MAX_DIFF_CHARACTERS],
        "truncated": len(patch) > MAX_DIFF_CHARACTERS,
    }


@router.post("/tasks/{id}/merge", response_model=shapes.MergedTask)
def merge(caller: Who, id: str) -> Json:
    """Nothing changes if there is a conflict, or if it would touch uncommitted edits."""
    merged = caller.queue.review.merge(caller.id(id), caller.actor)
    return caller.queue.views.task(caller.task(id)) | merged._asdict()


@router.post("/tasks/{id}/discard", response_model=shapes.Task)
def discard(caller: Who, id: str) -> Json:
    """Deletes the task's branch and workspace. The task stays, as cancelled."""
    return caller.queue.views.task(caller.queue.review.discard(caller.id(id), caller.actor))


@router.post("/tasks/{id}/pr", response_model=shapes.PullRequest)
def open_pull_request(caller: Who, id: str) -> Json:
    return {"url": caller.queue.review.pull_request(caller.id(id), caller.actor)}
