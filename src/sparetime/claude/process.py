"""The Claude Code process, as the SDK's transport.

The SDK's own transport shares the runner's process group and environment, stops reading at a bad byte,
and waits for pipes that a stray child may hold open for good. This one does none of that.
"""

import asyncio
import json
import os
import signal
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

from claude_agent_sdk import Transport

from sparetime.claude.binary import NoBinary
from sparetime.processes import MARK, end_marked

Frame = dict[str, Any]

STREAM = ("--input-format", "stream-json", "--output-format", "stream-json", "--verbose")
SDK_ENV = {"CLAUDE_CODE_ENTRYPOINT": "sdk-py", "CLAUDE_CODE_SDK_READS_SESSION_STATE": "1"}
MAX_LINE_BYTES = 256_000_000
NOISE_BYTES = 2000
EXIT_GRACE_SECONDS = 2
DRAIN_SECONDS = 0.2


class ClaudeProcess(Transport, asyncio.SubprocessProtocol):
    """`hear` gets every frame in order, before the SDK acts on it. `env` must carry a mark."""

    def __init__(
        self, command: Sequence[str], cwd: Path, env: Mapping[str, str], hear: Callable[[Frame], None]
    ) -> None:
        self._command = [*command, *STREAM]
        self._cwd = cwd
        self._env = {**env, **SDK_ENV}
        self._hear = hear
        self._process: asyncio.SubprocessTransport | None = None
        self._line = bytearray()
        self._frames: asyncio.Queue[Frame | None] = asyncio.Queue()
        self._exited = asyncio.Event()
        self._closed = False
        self.noise = ""  # the end of whatever it printed that was not a frame

    @property
    def exit_code(self) -> int | None:
        return self._process.get_returncode() if self._process else None

    async def connect(self) -> None:
        if self._process:
            return
        try:
            self._process, _ = await asyncio.get_running_loop().subprocess_exec(
                lambda: self, *self._command, cwd=self._cwd, env=self._env, start_new_session=True
            )
        except (FileNotFoundError, PermissionError) as error:
            if error.filename != self._command[0]:
                raise
            raise NoBinary(f"Cannot start {self._command[0]}: {error.strerror}. Reinstall it.") from error

    def is_ready(self) -> bool:
        return self._process is not None and not self._exited.is_set()

    async def write(self, data: str) -> None:
        self._send(data)

    def say(self, frame: Frame) -> None:
        self._send(json.dumps(frame) + "\n")

    def request(self, subtype: str, **fields: Any) -> None:
        """Sends a control request, whose reply reaches `hear` with `subtype` as its id."""
        self.say(
            {"type": "control_request", "request_id": subtype, "request": {"subtype": subtype, **fields}}
        )

    async def read_messages(self) -> AsyncIterator[Frame]:
        while (frame := await self._frames.get()) is not None:
            yield frame
        raise ConnectionError(f"Claude Code exited with code {self.exit_code}")

    async def end_input(self) -> None:
        if stdin := self._stdin():
            stdin.close()

    async def close(self, grace: float = EXIT_GRACE_SECONDS) -> None:
        """Lets it exit by itself for a moment, then ends it and everything that it started."""
        if not self._process or self._closed:
            return
        await self.end_input()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._exited.wait(), grace)
        end_marked(self._env[MARK])
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.get_pid(), signal.SIGKILL)
        await self._exited.wait()
        self._closed = True
        self._process.close()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd != 1:
            self._note(data)
            return
        *ends, rest = data.split(b"\n")
        for end in ends:
            line, self._line = self._line + end, bytearray()
            self._parse(line)
        if len(self._line) < MAX_LINE_BYTES:
            self._line += rest

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        if fd == 1:
            self.pipe_data_received(fd, b"\n")

    def process_exited(self) -> None:
        self._exited.set()
        asyncio.get_running_loop().call_later(DRAIN_SECONDS, self._frames.put_nowait, None)

    def connection_lost(self, exc: Exception | None) -> None:
        self._frames.put_nowait(None)

    def _parse(self, line: bytearray) -> None:
        try:
            frame = json.loads(line.decode(errors="replace"), object_hook=_storable)
        except (ValueError, RecursionError):
            frame = None
        if isinstance(frame, dict) and isinstance(frame.get("type"), str):
            self._hear(frame)
            self._frames.put_nowait(frame)
        elif line.strip():
            self._note(line + b"\n")

    def _note(self, data: bytes | bytearray) -> None:
        self.noise = (self.noise + data[-NOISE_BYTES:].decode(errors="replace").replace("\0", ""))[
            -NOISE_BYTES:
        ]

    def _send(self, data: str) -> None:
        if (stdin := self._stdin()) and not stdin.is_closing():
            stdin.write(data.encode())

    def _stdin(self) -> asyncio.WriteTransport | None:
        return cast(asyncio.WriteTransport | None, self._process and self._process.get_pipe_transport(0))


def _storable(fields: dict[str, Any]) -> dict[str, Any]:
    """JSON can spell half a surrogate pair, which is not text: no database or terminal takes it."""
    for name, value in fields.items():
        if isinstance(value, str) and not value.isascii():
            fields[name] = value.encode(errors="replace").decode()
    return fields
