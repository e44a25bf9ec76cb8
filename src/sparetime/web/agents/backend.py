"""The process behind the CloudCLI tab: `python -m sparetime.web.agents.backend`.

The host starts and stops it at will, so it only reads and writes the store. No agent runs here.
"""

import asyncio
import json
import os
import signal
import sys
import threading
from contextlib import suppress
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from urllib.parse import quote, urlsplit

from fastapi import Request, Response
from starlette.types import ASGIApp

from sparetime.agent_tasks import cloudcli
from sparetime.agent_tasks.callers import THE_OPERATOR, holder
from sparetime.core import Queue
from sparetime.errors import Invalid, SparetimeError
from sparetime.home import Home
from sparetime.model.handoff import Document
from sparetime.wakeup import Wakeup
from sparetime.web import api
from sparetime.web.agents.routes import SECRET_HEADER, Routes, bare_app, refusal
from sparetime.web.agents.websocket import Notices, allowed_origins
from sparetime.web.http.guard import Guard
from sparetime.web.http.ports import Port, bind
from sparetime.web.http.problems import Unauthorized
from sparetime.web.http.store_wakeup import store_wakeup

TOKEN_HEADER = f"x-plugin-secret-{cloudcli.SECRET_NAME}"


class PassingOn(Routes):
    """With TASK_QUEUE_API, approving and the like are left to the control API at that address."""

    def control(self, request: Request, body: Document) -> Response:
        env = self._queue.machine.env
        if not (secret := env.get("TASK_QUEUE_API_SECRET")):
            return refusal(
                500, "TASK_QUEUE_API_SECRET was not set. Set it, and run `sparetime plugin install`."
            )
        url = urlsplit(env["TASK_QUEUE_API"])
        connection = (HTTPSConnection if url.scheme == "https" else HTTPConnection)(url.netloc, timeout=30)
        headers = {SECRET_HEADER: secret, "content-type": "application/json"}
        try:
            connection.request(
                "POST", url.path.rstrip("/") + quote(request.url.path), json.dumps(body), headers
            )
            answer = connection.getresponse()
            return Response(answer.read(), answer.status, media_type="application/json")
        except (OSError, HTTPException) as error:
            return refusal(502, f"Cannot reach {url.geturl()}: {error}. Is `sparetime serve` running?")
        finally:
            connection.close()


def backend(queue: Queue, wakeup: Wakeup, token: str) -> ASGIApp:
    """Any local process can reach the port, but only the host sends the token."""

    def admits(request: Request) -> bool:
        if not holder(request.headers.get(TOKEN_HEADER), {token: THE_OPERATOR}):
            return False
        if request.method != "GET":
            with suppress(Invalid):  # elsewhere the runner keeps the config fresh
                queue.machine.reload_config()
        return True

    def authenticate(request: Request) -> api.Caller:
        if not admits(request):
            raise Unauthorized("CloudCLI did not send the tab's token. Run `sparetime plugin install` again.")
        return api.Caller(queue)

    app = bare_app()
    api.mount(app, wakeup, authenticate)
    (PassingOn if queue.machine.env.get("TASK_QUEUE_API") else Routes)(queue, admits).add_to(app)
    Notices(queue.store, wakeup).add_to(app, "/{any:path}")
    return Guard(app, trusted_origins=allowed_origins(queue.machine.env))


async def serve(app: ASGIApp) -> None:
    """Until a signal, or until standard input closes, which it does however the launcher dies."""
    loop, bound = asyncio.get_running_loop(), bind("127.0.0.1", 0)
    port = Port(app, bound)

    def outlive_nobody() -> None:
        while os.read(0, 4096):
            pass
        loop.call_soon_threadsafe(port.close)

    for number in (signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(number, port.close)
    threading.Thread(target=outlive_nobody, daemon=True).start()
    print(json.dumps({"ready": True, "port": bound.getsockname()[1]}), flush=True)
    await port.open()


def main() -> None:
    try:
        private = cloudcli.read_private(Home.locate(os.environ))
        queue = Queue({**os.environ, **private.env})
        with store_wakeup(queue.store.db) as wakeup:
            asyncio.run(serve(backend(queue, wakeup, private.token)))
    except SparetimeError as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
