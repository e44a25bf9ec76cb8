"""Lets a program outside the sandbox start commands inside it, through `enter.py`."""

import asyncio
import marshal
import os
import shlex
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from sparetime.errors import Unavailable
from sparetime.sandbox.linux.sandbox import PYTHON


class Command(NamedTuple):
    arguments: list[str]
    cwd: str
    env: dict[str, str]


Handler = Callable[[Command, list[int]], Awaitable[int | Command]]
"""Gets a command and its three streams. Returns its exit code, or what its caller is to run in its place."""


def enter_line(folder: Path) -> str:
    """The start of a shell line. The command to run follows it."""
    return shlex.join([*PYTHON, str(Path(__file__).with_name("enter.py")), str(folder)])


@asynccontextmanager
async def accept_commands(folder: Path, handle: Handler) -> AsyncIterator[None]:
    """Listens in `folder`, which must be out of the sandbox's sight."""

    async def accept() -> None:
        async with asyncio.TaskGroup() as calls:
            while True:
                caller, _ = await asyncio.get_running_loop().sock_accept(listener)
                calls.create_task(_serve(caller, handle))

    with socket.socket(socket.AF_UNIX) as listener:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            listener.bind(f"/proc/self/fd/{descriptor}/socket")
        finally:
            os.close(descriptor)
        listener.listen(128)
        listener.setblocking(False)
        accepting = asyncio.create_task(accept())
        try:
            yield
        finally:
            accepting.cancel()
            with suppress(asyncio.CancelledError):
                await accepting


async def _serve(caller: socket.socket, handle: Handler) -> None:
    with caller, suppress(OSError):
        await _readable(caller)
        if not (descriptors := socket.recv_fds(caller, 1, 4)[1]):
            return
        request, *streams = descriptors
        running, hung_up = asyncio.ensure_future(_take(request, streams, handle)), _readable(caller)
        try:
            await asyncio.wait((running, hung_up), return_when=asyncio.FIRST_COMPLETED)
        finally:
            hung_up.cancel()
            running.cancel()
            asyncio.get_running_loop().remove_reader(caller)
            for descriptor in descriptors:
                os.close(descriptor)
        if running.done() and not running.cancelled():
            await asyncio.get_running_loop().sock_sendall(caller, marshal.dumps(_answer(running)))


async def _take(request: int, streams: list[int], handle: Handler) -> int | Command:
    content = bytearray()
    with socket.fromfd(request, socket.AF_UNIX, socket.SOCK_STREAM) as source:
        source.setblocking(False)
        while chunk := await asyncio.get_running_loop().sock_recv(source, 2**16):
            content += chunk
    arguments, cwd, env = marshal.loads(content)
    env = {os.fsdecode(name): os.fsdecode(value) for name, value in env.items()}
    return await handle(Command(arguments, cwd, env), streams)


def _answer(ran: asyncio.Future[int | Command]) -> int | str | tuple[Any, ...]:
    """In the plain types that `marshal` takes. A text says why the command did not run."""
    try:
        answer = ran.result()
    except (Unavailable, OSError, EOFError) as error:
        return str(error)
    return tuple(answer) if isinstance(answer, Command) else answer


def _readable(caller: socket.socket) -> asyncio.Future[None]:
    loop = asyncio.get_running_loop()
    ready: asyncio.Future[None] = loop.create_future()

    def wake() -> None:
        loop.remove_reader(caller)
        if not ready.done():
            ready.set_result(None)

    loop.add_reader(caller, wake)
    return ready
