"""What every request must pass before any route sees it, and the headers that every reply gets."""

import ipaddress
import re
from collections.abc import Callable, Container, Mapping
from functools import lru_cache

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sparetime.web.http.problems import problem

# Room for a 10 MB prompt in which JSON escapes every letter that is not ASCII.
MAX_BODY_BYTES = 32_000_000
# The one body that is read from a caller who is not logged in.
MAX_LOGIN_BYTES = 10_000

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self';"
    " connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
STRICT: Mapping[str, str] = {
    "Content-Security-Policy": POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cache-Control": "no-store",
}


@lru_cache(maxsize=16)
def is_loopback(name: str) -> bool:
    return name == "localhost" or (is_address(name) and ipaddress.ip_address(name).is_loopback)


def is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


def is_own_origin(headers: Headers) -> bool:
    """True without an Origin too. The scheme is not compared, since a proxy in front may speak HTTPS."""
    host = headers.get("host", "").lower()
    return headers.get("origin") in (None, f"http://{host}", f"https://{host}")


class Guard:
    """The Host check defeats DNS rebinding; the Origin check, every page that is not our own."""

    def __init__(
        self,
        app: ASGIApp,
        is_our_name: Callable[[str], bool] = is_loopback,
        trusted_origins: Container[str] = (),
        headers: Mapping[str, str] = STRICT,
    ) -> None:
        self._app = app
        self._is_our_name = is_our_name
        self._trusted_origins = trusted_origins
        self._headers = headers

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in self._headers.items():
                    headers.setdefault(name, value)
            await send(message)

        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        limit = MAX_LOGIN_BYTES if scope["path"] == "/login" else MAX_BODY_BYTES
        refusal = self._refusal(Headers(scope=scope), limit)
        app = problem(*refusal) if refusal else self._app
        return await app(scope, _limited(receive, limit), send_with_headers)

    def _refusal(self, headers: Headers, limit: int) -> tuple[int, str] | None:
        host = headers.get("host", "").lower()
        named = re.fullmatch(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?", host)
        if not named or not self._is_our_name(named[1] or named[2]):
            return 403, (
                f"This server does not answer to the name {host[:100]!r}. To use it,"
                " list it in SPARETIME_ALLOWED_HOSTS and set SPARETIME_PASSWORD."
            )
        if not is_own_origin(headers) and headers["origin"] not in self._trusted_origins:
            return 403, f"A page from {headers['origin'][:100]} may not call this server."
        return _too_large(limit) if int(headers.get("content-length", 0)) > limit else None


def _too_large(limit: int) -> tuple[int, str]:
    return 413, f"The request is over the limit of {limit / 1_000_000:g} MB. Send less."


def _limited(receive: Receive, limit: int) -> Receive:
    """For a body that comes in chunks, with no stated length."""
    size = 0

    async def counting() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size > limit:
            raise HTTPException(*_too_large(limit))
        return message

    return counting
