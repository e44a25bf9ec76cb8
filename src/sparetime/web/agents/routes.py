"""The control API and the plugin's routes, in the words of task-queue-mcp and its CloudCLI plugin."""

import json
import time
from collections.abc import Awaitable, Callable, Iterator
from itertools import chain
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.responses import StreamingResponse
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from sparetime import __version__
from sparetime.agent_tasks import mcp_tools, projection
from sparetime.agent_tasks.actions import TaskActions
from sparetime.agent_tasks.callers import THE_OPERATOR
from sparetime.agent_tasks.previews import previews
from sparetime.agent_tasks.projection import as_json
from sparetime.core import Queue
from sparetime.errors import Invalid, NotFound, SparetimeError, Unavailable
from sparetime.model.agent_status import FINAL, KNOWN
from sparetime.model.handoff import Document
from sparetime.model.task import Task
from sparetime.store.tables.agent_lists import AgentLists, Selection

SECRET_HEADER = "x-task-queue-secret"
MAX_BODY_BYTES = 65_536
MAX_LIMIT = 1000
UNAUTHORIZED = {"ok": False, "error": "unauthorized"}
ACTIONS: dict[str, type[mcp_tools.Tool]] = {
    "approve": mcp_tools.ApproveTask,
    "cancel": mcp_tools.CancelTask,
    "status": mcp_tools.SetTaskStatus,
    "quarantine": mcp_tools.QuarantineTask,
    "restore": mcp_tools.RestoreTask,
    "park": mcp_tools.ParkTask,
    "unpark": mcp_tools.UnparkTask,
    "amend": mcp_tools.AmendTask,
}

Handler = Callable[[Request, Document], Response]


def reply(status: int, body: Any) -> Response:
    return Response(as_json(body).encode(errors="replace"), status, media_type="application/json")


def refusal(status: int, error: object) -> Response:
    return reply(status, {"ok": False, "error": str(error)})


def bare_app() -> FastAPI:
    """For a port that serves nothing else."""

    async def unknown(*_: object) -> Response:
        return reply(404, {"error": "not found"})

    async def broken(*_: object) -> Response:
        return reply(500, {"error": "internal server error"})

    return FastAPI(openapi_url=None, exception_handlers={404: unknown, 405: unknown, 500: broken})


class Routes:
    def __init__(self, queue: Queue, admits: Callable[[Request], bool]) -> None:
        self._queue = queue
        self._actions = TaskActions(queue, THE_OPERATOR)
        self._admits = admits
        self._began = time.monotonic()

    def add_to(self, app: FastAPI) -> None:
        app.add_route("/health", self.health)
        app.add_route("/queue/summary", self._guarded(self.summary))
        app.add_route("/tasks", self._guarded(self.tasks))
        app.add_route("/tasks/{id}", self._guarded(self.task))
        app.add_route("/tasks/{id}/start", self._guarded(self.start), ["POST"])
        app.add_route("/tasks/{id}/{action}", self._guarded(self.control), ["POST"])

    async def health(self, _: Request) -> Response:
        return reply(
            200, {"status": "ok", "uptime": int(time.monotonic() - self._began), "version": __version__}
        )

    def summary(self, *_: object) -> Response:
        counted = AgentLists(self._queue.store.db).counts(Selection())
        active = sum(count for status, count in counted.items() if status not in FINAL)
        return reply(200, {"ok": True, "counts": counted, "active": active, "total": sum(counted.values())})

    def tasks(self, request: Request, _: Document) -> Response:
        """Oldest first. With `limit`, only that many of the newest."""
        query = request.query_params
        status, limit = query.get("status"), query.get("limit")
        if status and status not in KNOWN:
            return reply(200, {"tasks": []})
        selection = Selection(
            agent=query.get("agent"),
            type=query.get("type"),
            statuses=[status] if status else [],
            quarantined=query.get("quarantined") in ("1", "true"),
        )
        if limit is None:
            rest = AgentLists(self._queue.store.db).batches(selection)
            first = next(rest, [])  # before the status is sent, so that a fault can still be the answer
            return StreamingResponse(self._in_parts(chain([first], rest)), media_type="application/json")
        if not (limit.isdecimal() and len(limit) < 9 and 1 <= int(limit) <= MAX_LIMIT):
            raise Invalid(f"limit must be a number from 1 to {MAX_LIMIT}.")
        tasks = AgentLists(self._queue.store.db).newest(selection, int(limit))
        return reply(200, {"tasks": projection.project_all(self._queue.store, tasks[::-1])})

    def task(self, request: Request, _: Document) -> Response:
        if not (task := self._listed(request)):
            return reply(404, {"error": "not found"})
        document = projection.project(self._queue.store, task)
        return reply(
            200,
            {
                "task": document,
                "previews": previews(self._queue.machine.env, document["payload"]["context_refs"]),
            },
        )

    def start(self, request: Request, body: Document) -> Response:
        if not (task := self._listed(request)):
            return reply(404, {"error": "task not found"})
        if (mode := body.get("mode") or "review") not in ("review", "auto"):
            raise Invalid('mode must be "review" or "auto".')
        self._actions.start(task.uuid, review=mode == "review")
        return reply(200, {"ok": True})

    def control(self, request: Request, body: Document) -> Response:
        if not (tool := ACTIONS.get(request.path_params["action"])):
            return reply(404, {"error": "not found"})
        return reply(
            200, tool.read(body | {"task_id": request.path_params["id"], "actor": None}).call(self._actions)
        )

    def _listed(self, request: Request) -> Task | None:
        task = self._queue.store.tasks.find(request.path_params["id"])
        return task if task and not (task.archived or task.quarantined) else None

    def _in_parts(self, parts: Iterator[list[Task]]) -> Iterator[bytes]:
        """So that a long queue takes no more memory than a short one."""
        yield b'{"tasks": ['
        for index, tasks in enumerate(parts):
            items = as_json(projection.project_all(self._queue.store, tasks))[1:-1]
            yield f"{', ' if index else ''}{items}".encode(errors="replace")
        yield b"]}"

    def _guarded(self, handler: Handler) -> Callable[[Request], Awaitable[Response]]:
        async def handle(request: Request) -> Response:
            if not self._admits(request):
                return reply(401, UNAUTHORIZED)
            try:
                if (body := await _body(request)) is None:
                    return refusal(413, f"The body is over the limit of {MAX_BODY_BYTES:,} bytes.")
                return await run_in_threadpool(handler, request, body)
            except ClientDisconnect:
                return refusal(400, "The request was cut short.")
            except NotFound as error:
                return refusal(404, error)
            except SparetimeError as error:
                return refusal(503 if isinstance(error, Unavailable) else 400, error)

        return handle


async def _body(request: Request) -> Document | None:
    """None if it is too long. Whatever is not a JSON object counts as an empty one."""
    data = b""
    async for chunk in request.stream():
        if len(data := data + chunk) > MAX_BODY_BYTES:
            return None
    try:
        body = json.loads(data)
    except (ValueError, RecursionError):
        return {}
    return body if isinstance(body, dict) else {}
