"""The live feed as server-sent events."""

import time
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from typing import Annotated

from fastapi import Header, Query, Request
from fastapi.responses import StreamingResponse
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from sparetime.errors import SparetimeError
from sparetime.web.api import shapes
from sparetime.web.api.caller import Who
from sparetime.web.api.feed import Cursor, Feed, Item, follow
from sparetime.web.api.present import Present
from sparetime.web.api.routing import Json, api_router, encode

KEEP_ALIVE_SECONDS = 12

router = api_router()


class EventStream(StreamingResponse):
    media_type = "text/event-stream"


@router.get(
    "/stream",
    response_class=EventStream,
    responses={
        200: {"model": shapes.Ready | shapes.Change | shapes.Said | shapes.PartialReply | shapes.NewStatus}
    },
)
def stream(
    caller: Who,
    request: Request,
    entries: Annotated[
        list[str],
        Query(
            default_factory=list, max_length=100, description="The tasks whose transcripts to send, or `all`."
        ),
    ],
    after: Annotated[str, Query(description="A message's id, or a page's cursor. Default: now.")] = "",
    present: Annotated[bool, Query(description="Also send `partial` and `status` messages.")] = False,
    last_event_id: Annotated[str, Header(description="Outranks `after`.")] = "",
) -> EventStream:
    """Each message has an `id` to resume from, and one line of JSON as its `data`."""
    queue = caller.queue
    latest, given = Cursor.latest(queue.store), last_event_id or after
    cursor = Cursor.parse(queue.store, given) if given else latest
    # A cursor from the future belongs to another database.
    resumed = bool(given) and cursor.event <= latest.event
    chosen = [task.id for key in entries if (task := queue.store.tasks.find(key))]
    start = cursor if resumed else latest
    feed = Feed(queue.store, queue.summaries, start, "all" if "all" in entries else chosen, caller.project)
    messages = _messages(request, feed, resumed, Present(caller) if present else None)
    return EventStream(messages, headers={"X-Accel-Buffering": "no"})


async def _messages(
    request: Request, feed: Feed, resumed: bool, present: Present | None
) -> AsyncIterator[str]:
    yield "retry: 1000\n" + _message(
        feed.cursor, {"type": "ready", "cursor": str(feed.cursor), "resumed": resumed}
    )
    spoke = time.monotonic()
    # At a logout, or with the store down, the stream ends; the client's next try is told why.
    with suppress(SparetimeError, HTTPException):
        async with aclosing(follow(feed, request.app.state.wakeup)) as batches:
            async for batch in batches:
                request.app.state.authenticate(request)
                if present:
                    batch += [Item(feed.cursor, each) for each in await run_in_threadpool(present.news)]
                if batch or time.monotonic() - spoke > KEEP_ALIVE_SECONDS:
                    yield "".join(_message(*item) for item in batch) or ":\n\n"
                    spoke = time.monotonic()


def _message(cursor: Cursor, data: Json) -> str:
    return f"id: {cursor}\ndata: {encode(data)}\n\n"
