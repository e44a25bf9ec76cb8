"""The sandbox's only way to the network: an HTTP proxy that asks about each host, and forwarded ports."""

import asyncio
import base64
import re
import urllib.request
from asyncio import StreamReader, StreamWriter
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from contextlib import closing, suppress
from urllib.parse import SplitResult, unquote, urlsplit

from sparetime.sandbox.network import LOOPBACK

PORT = 61128
_ADDRESS = f"http://127.0.0.1:{PORT}"
_CHUNK_BYTES = 2**18
_HOP_HEADER = re.compile(rb"(?im)^(proxy-[\w-]+|connection|keep-alive):.*\n")

MayReach = Callable[[str, int], Awaitable[bool]]
Serve = Callable[[StreamReader, StreamWriter], Coroutine[None, None, None]]


def proxy_env(env: Mapping[str, str]) -> dict[str, str]:
    """What sends programs to the proxy. Java reads none of the usual variables."""
    usual = {"http_proxy": _ADDRESS, "https_proxy": _ADDRESS, "no_proxy": ",".join((*LOOPBACK, "0.0.0.0"))}
    java = " ".join(f"-D{kind}.proxyHost=127.0.0.1 -D{kind}.proxyPort={PORT}" for kind in ("http", "https"))
    maven = f"{java} -Daether.connector.http.useSystemProperties=true"
    return {spelling: value for name, value in usual.items() for spelling in (name, name.upper())} | {
        "all_proxy": "",
        "ALL_PROXY": "",
        "YARN_HTTP_PROXY": _ADDRESS,
        "YARN_HTTPS_PROXY": _ADDRESS,
        "MAVEN_OPTS": f"{env.get('MAVEN_OPTS', '')} {maven}".strip(),
        "GRADLE_OPTS": f"{env.get('GRADLE_OPTS', '')} {java}".strip(),
    }


class Proxy:
    """`env` is the user's own, which may name a proxy that all connections must go through."""

    def __init__(self, may_reach: MayReach, env: Mapping[str, str]) -> None:
        self._may_reach = may_reach
        self._users = {name.lower(): value for name, value in sorted(env.items()) if value}
        self._answers: dict[tuple[str, int], asyncio.Future[bool]] = {}

    def close(self) -> None:
        for answer in self._answers.values():
            answer.cancel()

    async def serve(self, reader: StreamReader, writer: StreamWriter) -> None:
        """One connection from a program in the sandbox."""
        with closing(writer), suppress(OSError, EOFError, ValueError, asyncio.LimitOverrunError):
            line, _, headers = (await reader.readuntil(b"\r\n\r\n")).partition(b"\r\n")
            method, target, version = line.decode("ascii").split(" ")
            url = urlsplit(f"https://{target}" if method == "CONNECT" else target)
            host, port = url.hostname or "", url.port or (443 if url.scheme == "https" else 80)
            if not re.fullmatch(r"[\w.:-]+", host) or not await self._allows(host, port):
                _refuse(writer, "403 Forbidden", f"The sandbox does not let this task reach {host}.")
                return
            upstream = self._upstream(url.scheme, host, port)
            try:
                far = await asyncio.open_connection(
                    *((upstream.hostname, upstream.port or 80) if upstream else (host, port))
                )
            except OSError as error:
                _refuse(writer, "502 Bad Gateway", f"Cannot connect to {host}: {error}")
                return
            if method == "CONNECT" and not upstream:
                writer.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
            else:
                path = target if upstream else url._replace(scheme="", netloc="").geturl() or "/"
                # One request for each connection, as the next could be for another host.
                ours = _login(upstream) + ("" if method == "CONNECT" else "Connection: close\r\n")
                far[1].write(f"{method} {path} {version}\r\n{ours}".encode() + _HOP_HEADER.sub(b"", headers))
            await _relay((reader, writer), far)

    async def _allows(self, host: str, port: int) -> bool:
        """Asked once in a run, however many connections a program opens."""
        if (host, port) not in self._answers:
            self._answers[host, port] = asyncio.ensure_future(self._may_reach(host, port))
        return await asyncio.shield(self._answers[host, port])

    def _upstream(self, scheme: str, host: str, port: int) -> SplitResult | None:
        address, exceptions = self._users.get(f"{scheme}_proxy"), {"no": self._users.get("no_proxy", "")}
        bypass = urllib.request.proxy_bypass_environment  # type: ignore[attr-defined]
        if not address or host in LOOPBACK or bypass(f"{host}:{port}", exceptions):
            return None
        return urlsplit(address if "://" in address else f"http://{address}")


async def forward(port: int, reader: StreamReader, writer: StreamWriter) -> None:
    """Joins a connection to the sandbox's `localhost` with the same port on the machine's."""
    with closing(writer), suppress(OSError):
        await _relay((reader, writer), await asyncio.open_connection("localhost", port))


async def _relay(near: tuple[StreamReader, StreamWriter], far: tuple[StreamReader, StreamWriter]) -> None:
    with closing(far[1]):
        await asyncio.gather(_pour(near[0], far[1]), _pour(far[0], near[1]))


async def _pour(source: StreamReader, sink: StreamWriter) -> None:
    try:
        while chunk := await source.read(_CHUNK_BYTES):
            sink.write(chunk)
            await sink.drain()
        sink.write_eof()
    except OSError:
        sink.close()


def _login(upstream: SplitResult | None) -> str:
    if not upstream or not upstream.username:
        return ""
    secret = f"{unquote(upstream.username)}:{unquote(upstream.password or '')}"
    return f"Proxy-Authorization: Basic {base64.b64encode(secret.encode()).decode()}\r\n"


def _refuse(writer: StreamWriter, status: str, reason: str) -> None:
    body = f"{reason}\n".encode()
    writer.write(
        f"HTTP/1.1 {status}\r\nContent-Length: {len(body)}\r\nConnection: close\r\n\r\n".encode() + body
    )
