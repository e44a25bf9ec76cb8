"""One app as the server holds it, and how a request finds the app whose port it came to."""

import hmac
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send

from sparetime.core import Queue
from sparetime.errors import NotFound
from sparetime.pages.calls import Calls
from sparetime.store.tables.apps import App

LOOPBACK = "127.0.0.1"
STATIC = Path(__file__).parents[1] / "static"
NOT_SERVED = "Nothing is served at this address. `sparetime page FILE` prints a page's URL."


@dataclass
class Tenant:
    queue: Queue
    app: App
    forgotten: bool = False

    @property
    def page_origin(self) -> str:
        return f"http://{LOOPBACK}:{self.app.page_port}"

    @property
    def frame_origin(self) -> str:
        return f"http://{LOOPBACK}:{self.app.frame_port}"

    def page_url(self, path: str) -> str:
        return f"{self.page_origin}/{self.app.page_key}/{quote(path)}"

    def opening_url(self, path: str) -> str:
        return f"{self.frame_origin}/open/{self.app.person_key}/{quote(path)}"

    def calls(self) -> Calls:
        if self.forgotten:
            raise NotFound(NOT_SERVED)
        return Calls(self.queue, self.app)

    def is_page(self, key: str) -> bool:
        return self._is(key, self.app.page_key)

    def is_person(self, key: str) -> bool:
        return self._is(key, self.app.person_key)

    def housed(self, shared: ASGIApp) -> ASGIApp:
        """All apps share one set of routes, which learn from the scope whose request it is."""

        async def call(scope: Scope, receive: Receive, send: Send) -> None:
            await shared({**scope, "tenant": self}, receive, send)

        return call

    def _is(self, given: str, key: str) -> bool:
        return not self.forgotten and given.isascii() and hmac.compare_digest(given, key)


def tenant_of(connection: HTTPConnection) -> Tenant:
    tenant: Tenant = connection.scope["tenant"]
    return tenant


def bearer(connection: HTTPConnection) -> str:
    return connection.headers.get("authorization", "").removeprefix("Bearer ")
