"""The ports that the server listens on, each with its own app, all in one event loop."""

import asyncio
import errno
import socket
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from starlette.types import ASGIApp

from sparetime.errors import Conflict, Invalid, Unavailable

# How long a reply under way gets at shutdown. A stream never ends by itself, so it is cut after that.
GRACE_SECONDS = 0.3
# Clients and proxies reuse a connection that was idle for 5 to 300 seconds. The server must outwait them all,
# or a request can cross its hanging up and be lost.
IDLE_CONNECTION_SECONDS = 600


def bind(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise Invalid(f"The port must be from 0 to 65535, not {port}.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        bound = socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise Conflict(f"Port {port} is taken. Stop what is using it, or choose another.") from None
        raise Unavailable(f"Cannot listen on {host}: {error.strerror}. Choose another address.") from None
    # Connections inherit this. Without it, a reply's body can wait 40 ms behind its headers.
    bound.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return bound


class Port(uvicorn.Server):
    def __init__(self, app: ASGIApp, bound: socket.socket) -> None:
        quiet = uvicorn.Config(
            app,
            http="httptools",
            lifespan="off",
            timeout_keep_alive=IDLE_CONNECTION_SECONDS,
            log_config=None,
            access_log=False,
            server_header=False,
            # The Date header would need a timer that wakes an idle server.
            date_header=False,
        )
        super().__init__(quiet)
        self._bound = bound
        self._closing = asyncio.Event()

    async def open(self) -> None:
        """Serves until `close` is called."""
        await self.serve([self._bound])

    def close(self) -> None:
        self._closing.set()

    async def main_loop(self) -> None:
        await self._closing.wait()
        asyncio.get_running_loop().call_later(GRACE_SECONDS, self._hang_up)

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals are the runner's, which must pause its agents before the server goes."""
        yield

    def _hang_up(self) -> None:
        for connection in list(self.server_state.connections):
            connection.transport.abort()
