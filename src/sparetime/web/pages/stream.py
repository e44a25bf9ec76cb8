"""A document's one stream. It is a WebSocket, because a browser allows only six HTTP connections an origin.

The document says which views it wants, under a rising number. Each frame carries the last number heard, so
the document knows when it has seen all that happened before it spoke.
"""

import asyncio
from contextlib import suppress
from typing import Annotated, Any

from msgspec import Raw
from msgspec.json import encode
from pydantic import BaseModel, Field, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.websockets import WebSocket, WebSocketDisconnect

from sparetime.errors import Forbidden, SparetimeError
from sparetime.pages.watch import Change, Watch
from sparetime.web.pages.routes import rows_json
from sparetime.web.pages.tenant import tenant_of

MOST_VIEWS = 2000
REFUSED = 1008

View = Annotated[str, Field(pattern=r"^(app|all|[0-9]{1,18})$")]


class Wish(BaseModel):
    number: Annotated[int, Field(ge=0, le=2**53)] = 0
    views: Annotated[dict[str, View], Field(max_length=MOST_VIEWS)] = {}


class Stream:
    def __init__(self, socket: WebSocket, woken: asyncio.Event) -> None:
        self._socket = socket
        self._woken = woken
        self._wish = Wish()

    async def run(self) -> None:
        listening = asyncio.create_task(self._listen())
        listening.add_done_callback(lambda _: self._woken.set())
        watch, answered = Watch(), 0
        try:
            while await self._woken.wait() and not listening.done():
                self._woken.clear()
                wish = self._wish
                news = await run_in_threadpool(watch.news, tenant_of(self._socket).calls(), wish.views)
                if news or wish.number != answered:
                    answered = wish.number
                    frame = {
                        "number": answered,
                        "changes": {name: _told(each) for name, each in news.items()},
                    }
                    await self._socket.send_text(encode(frame).decode())
            listening.result()
        finally:
            listening.cancel()

    async def _listen(self) -> None:
        while (message := await self._socket.receive())["type"] == "websocket.receive":
            self._wish = Wish.model_validate_json(message.get("text") or "")
            self._woken.set()


async def serve(socket: WebSocket) -> None:
    if not tenant_of(socket).is_page(socket.query_params.get("key", "")):
        await socket.close(REFUSED)
        return
    await socket.accept()
    # Starlette and uvicorn raise RuntimeError for a frame to a document that has just left.
    with suppress(WebSocketDisconnect, RuntimeError), socket.app.state.wakeup.subscribe() as woken:
        try:
            await Stream(socket, woken).run()
        except ValidationError:
            await socket.close(REFUSED, f"A document may watch {MOST_VIEWS} tasks and scopes at most.")
        except SparetimeError as error:
            await socket.close(REFUSED, ascii(str(error))[1:-1][:120])


def _told(change: Change | Forbidden) -> dict[str, Any]:
    if isinstance(change, Forbidden):
        return {"refused": str(change)}
    return {"full": change.full, "rows": Raw(rows_json(change.rows)), "gone": change.gone}
