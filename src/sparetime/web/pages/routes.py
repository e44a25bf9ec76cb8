"""The routes behind the page runtime. Pages call `fused.tasks`, never these."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Annotated, Any, Literal
from urllib.parse import urlencode

from fastapi import Depends, Query, Request, Response
from fastapi.responses import StreamingResponse
from msgspec.json import encode
from pydantic import BaseModel, ConfigDict, Field

from sparetime.pages.calls import Calls, Spec
from sparetime.pages.rows import Row
from sparetime.web.api.bodies import Names, Zone
from sparetime.web.api.routing import Json, api_router
from sparetime.web.http.problems import Unauthorized
from sparetime.web.pages.tenant import bearer, tenant_of

# A long list is sent as it is made, so that it is never in memory whole.
ROWS_PER_WRITE = 1000

Scope = Literal["app", "all"]
Name = Annotated[str, Field(max_length=4096)]

router = api_router("/_sparetime")


def authenticate(request: Request) -> Calls:
    tenant = tenant_of(request)
    if not tenant.is_page(bearer(request)):
        raise Unauthorized("This page's key is void. Open the URL that `sparetime page FILE` prints.")
    return tenant.calls()


async def _calls(request: Request) -> Calls:
    calls: Calls = request.state.caller
    return calls


Page = Annotated[Calls, Depends(_calls)]


class Body(BaseModel):
    """Fields that are not named are ignored, so a page cannot slip in a level or a mode."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False)

    def given(self, *names: str) -> dict[str, Any]:
        return self.model_dump(include=set(names), exclude_none=True)


class Keyed(Body):
    key: Name
    scope: Scope | None = None


class Tuning(Body):
    model: Annotated[str, Field(pattern=r"^[A-Za-z0-9._-]{0,64}$")] | None = None
    effort: Name | None = None


class New(Tuning):
    prompt: str
    page: Name = ""
    target: Name | None = None
    title: str | None = None
    permission_mode: Name | None = None
    due: Name | float | None = None
    zone: Zone = None
    queue: bool = True
    backend: Literal["claude", ""] | None = None
    priority: int | None = None
    depends_on: Names | None = None
    retries: int | None = None
    max_usd: float | None = None
    max_minutes: int | None = None


class Sending(Keyed, Tuning):
    text: str


class Retuning(Keyed, Tuning):
    pass


class Reading(Keyed):
    message_id: Name | None = None


class Switch(Body):
    enabled: bool


class Wanted(BaseModel):
    scope: Scope = "app"
    status: Names = []
    archived: bool = False
    limit: Annotated[int, Field(ge=1, le=10_000)] | None = None
    before: Annotated[int, Field(ge=1, le=2**62)] | None = None


@router.get("/list")
def list_(calls: Page, wanted: Annotated[Wanted, Query()]) -> Response:
    rows = calls.listed(wanted.scope, wanted.status, wanted.archived, wanted.limit, wanted.before)
    if len(first := list(islice(rows, ROWS_PER_WRITE))) < ROWS_PER_WRITE:
        return _json(rows_json(first))
    return StreamingResponse(_in_parts(first, rows), media_type="application/json")


@router.get("/get")
def get(calls: Page, key: Name, scope: Scope | None = None) -> Response:
    row = calls.get(key, scope)
    return _json(row.json if row else b"null")


@router.post("/create")
def create(calls: Page, body: New) -> Response:
    settings = body.given(
        "title", "model", "effort", "priority", "depends_on", "retries", "max_usd", "max_minutes"
    )
    mode = body.permission_mode or "default"
    return _json(
        calls.create(
            Spec(body.prompt, body.page, body.target, mode, body.due, body.zone, body.queue, settings)
        ).json
    )


@router.post("/send")
def send(calls: Page, body: Sending) -> Json:
    settings = {name: value for name, value in body.given("model", "effort").items() if value}
    row = calls.send(body.key, body.text, settings)
    return {"queued": row.status not in ("in_progress", "done") or bool(row.position), "key": row.key}


@router.post("/cancel")
def cancel(calls: Page, body: Keyed) -> None:
    calls.cancel(body.key)


@router.post("/archive")
def archive(calls: Page, body: Keyed) -> None:
    calls.archive(body.key)


@router.post("/unarchive")
def unarchive(calls: Page, body: Keyed) -> None:
    calls.unarchive(body.key)


@router.post("/delete")
def delete(calls: Page, body: Keyed) -> None:
    calls.delete(body.key)


@router.post("/read")
def mark_read(calls: Page, body: Reading) -> None:
    calls.mark_read(body.key, body.message_id)


@router.get("/messages")
def messages(calls: Page, key: Name) -> Response:
    return _json(encode(calls.messages(key)))


@router.get("/transcript")
def transcript(calls: Page, key: Name, scope: Scope = "app") -> list[Json]:
    return calls.transcript(key, scope)


@router.get("/export")
def export(calls: Page, key: Name, scope: Scope = "app", format: Literal["md", "json"] = "md") -> str:
    return calls.export(key, scope, format)


@router.post("/settings")
def settings(calls: Page, body: Retuning) -> None:
    calls.change_settings(body.key, body.scope or "app", body.given("model", "effort"))


@router.get("/queue")
def get_queue(calls: Page) -> bool:
    return calls.queue.store.line.one_per_folder()


@router.post("/queue")
def set_queue(calls: Page, body: Switch) -> bool:
    return calls.set_queue(body.enabled)


@router.get("/ui")
def ui(
    calls: Page,
    request: Request,
    view: Literal["list", "board", "cards", "calendar"] = "list",
    scope: Scope = "app",
    task: Name = "",
) -> str:
    query = {"embed": 1, "project": calls.folder(scope), "view": view, "peek": task}
    given = {name: value for name, value in query.items() if value}
    return f"{tenant_of(request).frame_origin}/tasks?{urlencode(given)}"


def rows_json(rows: Iterable[Row]) -> bytes:
    return b"[%b]" % b",".join([row.json for row in rows])


def _in_parts(first: list[Row], rest: Iterator[Row]) -> Iterator[bytes]:
    yield rows_json(first)[:-1]
    while rows := [row.json for row in islice(rest, ROWS_PER_WRITE)]:
        yield b",".join([b"", *rows])
    yield b"]"


def _json(body: bytes) -> Response:
    return Response(body, media_type="application/json")
