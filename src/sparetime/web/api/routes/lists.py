"""Routes for many tasks at once: pages, counts, the calendar, and what the menus offer."""

from typing import Annotated, Literal

from fastapi import Query, Response
from msgspec.json import encode
from pydantic import BaseModel, ConfigDict, Field

from sparetime.queue.views import record_json
from sparetime.sandbox.levels import CAPABILITIES
from sparetime.store.tables.task_lists import Filter
from sparetime.web.api import bodies, queue_shapes, shapes
from sparetime.web.api.agenda import agenda
from sparetime.web.api.caller import Caller, Who
from sparetime.web.api.feed import Cursor
from sparetime.web.api.routing import Json, api_router

MAX_PAGE = 1000
MARKS = {"true": True, "false": False, "any": None}

Mark = Literal["true", "false", "any"]
Time = Annotated[float, Field(ge=0, le=1e11)]

router = api_router()


class Wanted(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)

    state: list[shapes.State] = []
    project: str = ""
    """A folder. Tasks in folders below it count too."""
    agent: str = ""
    """`-` for the tasks that have none. The same goes for `type`."""
    type: str = ""
    tag: str = ""
    text: str = Field("", max_length=1000)
    """Words that must all be in the id, title, tags, prompt or result. `#12` is task 12."""
    needs: Literal["answer", "review"] | None = None
    """An open ask, or changes that are not merged, discarded or in a pull request."""
    archived: Mark = "false"
    quarantined: Mark = "any"
    terminal: Mark = "false"

    def filter(self, caller: Caller) -> Filter:
        named = {name: getattr(self, name) for name in ("project", "agent", "type", "tag", "text", "needs")}
        named |= {name: MARKS[getattr(self, name)] for name in ("archived", "quarantined", "terminal")}
        return caller.narrow(Filter(states=list(dict.fromkeys(self.state)), **named))


class Page(Wanted):
    order: Literal["newest", "queue"] = "newest"
    """`queue` gives the pending tasks, in the order of the line."""
    limit: int = Field(50, ge=1, le=MAX_PAGE)
    after: str = ""
    """The `next` of the page before."""


class Span(Wanted):
    start: Time
    end: Time
    zone: bodies.Zone = None


@router.get("/tasks", response_model=shapes.TaskPage)
def list_tasks(caller: Who, page: Annotated[Page, Query()]) -> Response:
    cursor, in_line = Cursor.latest(caller.queue.store), page.order == "queue"
    rows = caller.queue.summaries.page(page.filter(caller), page.limit + 1, page.after, in_line)
    keys = ("line_rank", "position", "id") if in_line else ("id",)
    following = "_".join(str(getattr(rows[-2], key)) for key in keys) if len(rows) > page.limit else None
    # msgspec is far faster than the router's encoding, and safe here: a row holds only text from the store.
    reply = encode({"tasks": rows[: page.limit], "next": following, "cursor": str(cursor)})
    return Response(reply, media_type="application/json")


@router.get("/counts", response_model=shapes.Counts)
def count_tasks(caller: Who, wanted: Annotated[Wanted, Query()]) -> Json:
    """How many tasks of each state the same filter lists."""
    return caller.queue.listing.counts(wanted.filter(caller))


@router.get("/calendar", response_model=queue_shapes.Calendar)
def get_calendar(caller: Who, span: Annotated[Span, Query()]) -> Json:
    queue = caller.queue
    found, cut = agenda(queue.store, queue.capacity, span.filter(caller), span.start, span.end, span.zone)
    return {"occurrences": [record_json(each) for each in found], "truncated": cut}


@router.get("/choices", response_model=shapes.Choices)
def get_choices(caller: Who) -> Json:
    """For the filter menus and the task form."""
    config = caller.queue.machine.config
    return {
        **caller.queue.listing.choices(caller.project),
        "levels": [{"name": name, "capabilities": sorted(may)} for name, may in config.levels.items()],
        "capabilities": CAPABILITIES,
        "named_agents": [
            {"name": name, "dir": agent.dir and str(agent.dir), "level": agent.level}
            for name, agent in config.agents.items()
            if caller.sees(str(agent.dir))
        ],
        "project": caller.project,
    }


@router.get("/status", response_model=queue_shapes.Status)
def get_status(caller: Who, zone: Annotated[bodies.Zone, Query()] = None) -> Json:
    return caller.queue.overview.status(caller.project, zone)
