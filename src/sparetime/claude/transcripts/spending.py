"""When Claude Code replied on this machine, and at what cost. It decodes counts and times, and no text."""

import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.json import Decoder

from sparetime.claude.prices import dollars


class Session(NamedTuple):
    project: str  # the name of its transcript's folder
    id: str


class Reply(NamedTuple):
    at: float
    usd: float
    session: Session


class _Message(Struct):
    id: str
    model: str
    usage: dict[str, Any]


class _Record(Struct):
    """The decoder skips every field that is not named here."""

    timestamp: datetime
    message: _Message


class Spending:
    """Follows a folder of transcripts, those of subagents too, and reads each line once."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._decode = Decoder(_Record).decode
        self._offsets: dict[str, int] = {}
        # A reply is written once for each of its blocks, and again in a fork of its session.
        self._counted: dict[str, float] = {}

    def since(self, start: float) -> tuple[list[Reply], list[tuple[float, Session]]]:
        """What no earlier call has returned: the replies after `start`, and when each file was written."""
        found: list[Reply] = []
        writes = []
        for path, written, session in self._changed(start):
            writes.append((written, session))
            with suppress(OSError):
                for record in self._records(path):
                    message, at = record.message, record.timestamp.timestamp()
                    usd = dollars(message.model, message.usage)
                    if (more := usd - self._counted.get(message.id, 0.0)) > 0:
                        self._counted[message.id] = usd
                        found += [Reply(at, more, session)] if at > start else []
        return found, writes

    def _changed(self, start: float) -> Iterator[tuple[str, float, Session]]:
        """Each file that has grown, with its time and the session that it belongs to."""
        for folder, _, names in os.walk(self._folder):
            for path in (os.path.join(folder, name) for name in names if name.endswith(".jsonl")):
                with suppress(OSError, ValueError):
                    status = os.stat(path)
                    if status.st_size < self._offsets.get(path, 0):  # rewritten
                        del self._offsets[path]
                    if status.st_mtime > start and status.st_size > self._offsets.get(path, 0):
                        project, session, *_ = Path(path).relative_to(self._folder).parts
                        yield path, status.st_mtime, Session(project, session.removesuffix(".jsonl"))

    def _records(self, path: str) -> Iterator[_Record]:
        with open(path, "rb", buffering=1 << 20) as file:
            file.seek(self._offsets.setdefault(path, 0))
            for line in file:
                if not line.endswith(b"\n"):  # still being written
                    return
                self._offsets[path] += len(line)
                if b'"usage"' in line:
                    with suppress(ValueError, RecursionError):
                        yield self._decode(line.removeprefix(b"\xef\xbb\xbf"))
