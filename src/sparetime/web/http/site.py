"""The running server, as the parts that attach to it see it."""

import asyncio
import socket
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from typing import Any

from fastapi import FastAPI
from starlette.types import ASGIApp

from sparetime.core import Queue
from sparetime.wakeup import Wakeup
from sparetime.web.address import Address
from sparetime.web.http.ports import Port, bind


class Site:
    """Made in the server's event loop, and handed to each `attach` before the first request."""

    def __init__(self, queue: Queue, wakeup: Wakeup, app: FastAPI, address: Address) -> None:
        self.queue = queue
        self.wakeup = wakeup
        """Notified at every write to the store, by any process."""
        self.app = app
        """Routes from `api_router()` need the operator's login. Any other must do its own check."""
        self.address = address
        self.port = int(address.url.rpartition(":")[2])
        self.trusted_origins: set[str] = set()
        """Other origins that may reach the routes of `app`. The login cookie never counts for them."""
        self._loop = asyncio.get_running_loop()
        self._lifespans: list[AbstractAsyncContextManager[Any]] = []
        self._ports: dict[Port, asyncio.Task[None]] = {}
        self._numbers: list[int] = []

    def listen(self, app: ASGIApp, port: int = 0, host: str = "127.0.0.1") -> int:
        """Serves another app, which needs its own `Guard`, and returns its port. Any thread, any time."""
        return self.serve(app, bind(host, port))

    def serve(self, app: ASGIApp, bound: socket.socket) -> int:
        number: int = bound.getsockname()[1]
        with self.queue.store.write():  # agents are kept from these
            self._numbers.append(number)
            self.queue.store.memos.set(f"ports:{self.queue.machine.host}", self._numbers)
        self._loop.call_soon_threadsafe(self._open, Port(app, bound))
        return number

    def keep(self, lifespan: AbstractAsyncContextManager[Any]) -> None:
        """Entered before the first request, and left after the last."""
        self._lifespans.append(lifespan)

    async def start(self, stack: AsyncExitStack) -> None:
        """Enters the lifespans. Leaving the stack closes the ports, then leaves those."""
        for lifespan in self._lifespans:
            await stack.enter_async_context(lifespan)
        stack.push_async_callback(self._close_ports)

    def _open(self, port: Port) -> None:
        self._ports[port] = self._loop.create_task(port.open())

    async def _close_ports(self) -> None:
        for port in self._ports:
            port.close()
        await asyncio.gather(*self._ports.values())
