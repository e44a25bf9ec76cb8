"""Routes that page a task's diff by file, so that no reply is larger than one file's patch."""

from contextlib import suppress
from typing import Annotated

from fastapi import Query

from sparetime.errors import NotFound
from sparetime.landing.diffs import Diff
from sparetime.web.api import bodies, review_shapes
from sparetime.web.api.base_shape import Shape
from sparetime.web.api.caller import Who
from sparetime.web.api.routing import Json, api_router

MAX_FILES = 1000
MAX_PATCH_BYTES = 2_000_000

router = api_router()


class ChangedFiles(Shape):
    files: list[review_shapes.FileChange]
    """The first 1,000."""
    total: int
    tip: str | None
    """The commit that this shows. Pass it to merge, to land nothing else."""
    reviewed: str | None
    """The tip that had been read when the last follow-up was sent."""
    since: str | None
    """The same, if only what changed after it is listed."""
    adopted: list[str]
    """Untracked files of yours that the task started from, and that land with it."""


class FilePatch(Shape):
    patch: str
    too_large: bool
    """It is over 2,000,000 bytes, so `patch` is empty."""


@router.get("/tasks/{id}/changes", response_model=ChangedFiles)
def list_changes(caller: Who, id: str, whole: bool = False) -> Json:
    """The files that changed since the work was last reviewed, or with `whole`, all that would land."""
    task, diffs = caller.task(id), caller.queue.diffs
    reviewed = diffs.last_reviewed(task)
    if reviewed and not whole:
        with suppress(NotFound), diffs.of(task, reviewed) as diff:  # git may have pruned that commit
            return _listing(diff) | {"reviewed": reviewed, "since": reviewed}
        reviewed = None
    with diffs.of(task) as diff:
        return _listing(diff) | {"reviewed": reviewed, "since": None}


@router.get("/tasks/{id}/patch", response_model=FilePatch)
def get_patch(
    caller: Who,
    id: str,
    path: Annotated[
        list[bodies.Text], Query(default_factory=list, max_length=2, description="Both, if renamed.")
    ],
    since: Annotated[str, Query(description="As `changes` gave it.")] = "",
    context: Annotated[int, Query(ge=0, le=MAX_PATCH_BYTES, description="Lines around each change.")] = 3,
) -> Json:
    with caller.queue.diffs.of(caller.task(id), since or None) as diff:
        patch = diff.patch(path, MAX_PATCH_BYTES, context)
    return {"patch": "" if patch.cut else patch.text, "too_large": patch.cut}


def _listing(diff: Diff) -> Json:
    changes, facts = diff.changes(), diff.facts()
    files = [change._asdict() for change in changes[:MAX_FILES]]
    return {"files": files, "total": len(changes), "tip": facts["tip"], "adopted": facts["adopted"]}
