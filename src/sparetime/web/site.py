"""The running server, as the parts that attach to it see it."""

import asyncio
import logging
import socket
import threading
from collections.abc import Callable, Coroutine
from contextlib import AbstractAsyncContextManager, AbstractContextManager, AsyncExitStack
from typing import Any

from fastapi import FastAPI
from starlette.types import ASGIApp

from sparetime.bell import Bell
from sparetime.tasks.queue import Queue
from sparetime.web.address import Address
from sparetime.web.ports import Port, bind

log = logging.getLogger(__name__)

Lifespan = AbstractAsyncContextManager[Any] | AbstractContextManager[Any]


class Site:
    """Made in the server's event loop, and handed to each `attach` before the first request."""

    def __init__(self, queue: Queue, bell: Bell, app: FastAPI, address: Address) -> None:
        self.queue = queue
        self.bell = bell
        """Rung at every write to the store, by any process."""
        self.app = app
        """Routes from `api_router()` need the operator's login. Any other must do its own check."""
        self.address = address
        self.port = int(address.url.rpartition(":")[2])
        self.trusted_origins: set[str] = set()
        """Other origins that may reach the routes of `app`. The login cookie never counts for them."""
        self._loop = asyncio.get_running_loop()
        self._lifespans: list[Lifespan] = []
        self._ports: dict[Port, asyncio.Task[None]] = {}
        self._chores: set[asyncio.Task[None]] = set()
        self._threads: list[threading.Thread] = []
        self._numbers: list[int] = []
        self._over = threading.Event()

    def listen(self, app: ASGIApp, port: int = 0, host: str = "127.0.0.1") -> int:
        """Serves another app, which needs its own `Guard`, and returns its port. Any thread, any time."""
        return self.serve(app, bind(host, port))

    def serve(self, app: ASGIApp, bound: socket.socket) -> int:
        number: int = bound.getsockname()[1]
        with self.queue.db.write():  # agents are kept from these
            self._numbers.append(number)
            self.queue.memos.set(f"ports:{self.queue.host}", self._numbers)
        self._loop.call_soon_threadsafe(self._open, Port(app, bound))
        return number

    def keep(self, lifespan: Lifespan) -> None:
        """Entered before the first request, and left after the last."""
        self._lifespans.append(lifespan)

    def spawn(self, chore: Coroutine[Any, Any, None]) -> None:
        """Runs in the event loop, and is cancelled at shutdown."""
        task = self._loop.create_task(chore)
        self._chores.add(task)
        task.add_done_callback(self._ended)

    def thread(self, chore: Callable[[threading.Event], None]) -> None:
        """Runs in a thread of its own. The event is set at shutdown."""
        self._threads.append(threading.Thread(target=chore, args=(self._over,), daemon=True))
        self._threads[-1].start()

    async def start(self, stack: AsyncExitStack) -> None:
        """Enters the lifespans. Leaving the stack closes the ports, then ends all the rest."""
        stack.push_async_callback(self._end_chores)
        for lifespan in self._lifespans:
            if isinstance(lifespan, AbstractAsyncContextManager):
                await stack.enter_async_context(lifespan)
            else:
                stack.enter_context(lifespan)
        stack.push_async_callback(self._close_ports)

    def _open(self, port: Port) -> None:
        self._ports[port] = self._loop.create_task(port.open())

    def _ended(self, task: asyncio.Task[None]) -> None:
        self._chores.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log.error("A chore of the server has stopped.", exc_info=error)

    async def _close_ports(self) -> None:
        for port in self._ports:
            port.close()
        await asyncio.gather(*self._ports.values())

    async def _end_chores(self) -> None:
        self._over.set()
        for task in self._chores:
            task.cancel()
        await asyncio.gather(*self._chores, return_exceptions=True)
        for thread in self._threads:
            await asyncio.to_thread(thread.join, 5)
