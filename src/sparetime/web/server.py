"""Puts the server together, and runs it in a thread beside the runner."""

import asyncio
import socket
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import AsyncExitStack, contextmanager
from pathlib import Path

from fastapi import FastAPI, Request, Response
from starlette.middleware.gzip import GZipMiddleware
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from sparetime.core import Queue
from sparetime.wakeup import Wakeup
from sparetime.web import agents, api, pages
from sparetime.web.address import Address, published
from sparetime.web.auth.exposure import Exposure
from sparetime.web.auth.logins import Logins
from sparetime.web.auth.routes import Auth
from sparetime.web.http.guard import Guard
from sparetime.web.http.ports import bind
from sparetime.web.http.site import Site
from sparetime.web.http.store_wakeup import store_wakeup

WILDCARDS = {"0.0.0.0": "127.0.0.1", "::": "::1", "": "127.0.0.1"}


class Assets(StaticFiles):
    """The dashboard's files. They hold no data, so they need no login."""

    def __init__(self) -> None:
        super().__init__(directory=Path(__file__).with_name("static"))

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "no-cache"  # kept, but checked by its ETag
        return response

    async def index(self, request: Request) -> Response:
        return await self.get_response("index.html", request.scope)


@contextmanager
def serving(queue: Queue, host: str, port: int) -> Iterator[Address]:
    exposure = Exposure.of(queue.machine.env, host)
    started: Future[None] = Future()
    over: Future[None] = Future()

    async def run() -> None:
        site = assemble(queue, wakeup, address, exposure)
        async with AsyncExitStack() as stack:
            await site.start(stack)
            compressed = GZipMiddleware(site.app, minimum_size=4096, compresslevel=1)
            site.serve(Guard(compressed, exposure.is_our_name, site.trusted_origins), bound)
            started.set_result(None)
            await asyncio.wrap_future(over)

    with (
        bind(host, port) as bound,
        published(queue.machine.home, _url(host, bound)) as address,
        store_wakeup(queue.store.db) as wakeup,
        ThreadPoolExecutor(1, "server") as pool,
    ):
        server = pool.submit(asyncio.run, run())
        try:
            wait([started, server], return_when=FIRST_COMPLETED)
            if server.done():
                server.result()
            yield address
        finally:
            over.set_result(None)
            server.result()


def assemble(queue: Queue, wakeup: Wakeup, address: Address, exposure: Exposure) -> Site:
    logins = Logins(queue.machine.home.run / "logins.json", address, exposure.password, queue.now)
    auth, assets = Auth(queue, logins), Assets()
    app = FastAPI(openapi_url=None)
    api.mount(app, wakeup, auth.authenticate)
    app.include_router(auth.router())
    app.add_route("/", assets.index)
    app.mount("/static", assets)
    site = Site(queue, wakeup, app, address)
    agents.attach(site)
    pages.attach(site)
    return site


def _url(host: str, bound: socket.socket) -> str:
    name = WILDCARDS.get(host, host)
    return f"http://{f'[{name}]' if ':' in name else name}:{bound.getsockname()[1]}"
