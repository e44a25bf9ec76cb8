"""Who is calling, and which tasks they can see."""

from typing import Annotated, NamedTuple

from fastapi import Depends, Request

from sparetime.core import Queue
from sparetime.errors import Forbidden, Invalid, NotFound
from sparetime.model.actor import OPERATOR, Actor
from sparetime.model.task import Key, Task, is_inside
from sparetime.queue.drafts import existing_folder
from sparetime.store.tables.task_lists import Filter
from sparetime.web.api.file_browser import resolved


class Caller(NamedTuple):
    queue: Queue
    actor: Actor = OPERATOR
    project: str | None = None
    """A resolved folder. To this caller, tasks outside it do not exist."""

    def sees(self, folder: str) -> bool:
        return not self.project or is_inside(folder, self.project)

    def task(self, key: Key) -> Task:
        task = self.queue.store.tasks.find(key)
        if not task or not self.sees(task.dir):
            raise NotFound(f"Task {str(key)[:80]} not found. It may have been removed.")
        return task

    def id(self, key: Key) -> int:
        return self.task(key).id

    def folder(self, dir: str) -> str:
        """Where this caller may put a task."""
        if not dir.startswith(("/", "~")):
            raise Invalid(f"The folder {dir[:200]!r} is not a whole path. Begin it with / or ~.")
        if not self.sees(str(resolved(dir))):
            raise Forbidden(f"This view is limited to {self.project}. Choose a folder inside it.")
        return str(existing_folder(dir))

    def narrow(self, filter: Filter) -> Filter:
        """To what both the filter and the caller's project allow."""
        if not self.project or (filter.project and self.sees(filter.project)):
            return filter
        apart = filter.project and not is_inside(self.project, filter.project)
        return filter._replace(project=self.project, ids=[] if apart else filter.ids)


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


async def _unlimited(request: Request) -> Caller:
    if (caller := await _caller(request)).project:
        raise Forbidden(f"This view is limited to {caller.project}. Use the dashboard for the whole queue.")
    return caller


Who = Annotated[Caller, Depends(_caller)]
Unlimited = Annotated[Caller, Depends(_unlimited)]
