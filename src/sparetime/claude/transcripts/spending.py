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

# Past this many replies, they are forgotten as at a restart. Their copies in a fork are older than `start`.
MOST_REMEMBERED = 20_000


class Session(NamedTuple):
    project: str  # the name of its transcript's folder
    id: str


class Growth(NamedTuple):
    """What has been added to one file."""

    session: Session
    written_at: float
    replies: list[tuple[float, float]]  # the time and the dollars of each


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
        self._counted: dict[int, float] = {}  # by the hash of its id, which is smaller to keep

    def since(self, start: float) -> Iterator[Growth]:
        """What no earlier call has returned, with the replies after `start`. One file at a time."""
        for path, written_at, session in self._changed(start):
            replies = []
            with suppress(OSError):
                for record in self._records(path):
                    message, at = record.message, record.timestamp.timestamp()
                    key, usd = hash(message.id), dollars(message.model, message.usage)
                    if (more := usd - self._counted.get(key, 0.0)) > 0:
                        self._counted[key] = usd
                        replies += [(at, more)] if at > start else []
            yield Growth(session, written_at, replies)
        if len(self._counted) > MOST_REMEMBERED:
            self._counted = {}

    def _changed(self, start: float) -> Iterator[tuple[str, float, Session]]:
        """Each file that has grown, with its time and the session that it belongs to."""
        for folder, _, names in os.walk(self._folder):
            below = Path(folder).relative_to(self._folder).parts
            for name in (name for name in names if name.endswith(".jsonl")):
                with suppress(OSError, ValueError):
                    status = os.stat(path := f"{folder}/{name}")
                    if status.st_size < self._offsets.get(path, 0):  # rewritten
                        del self._offsets[path]
                    if status.st_mtime > start and status.st_size > self._offsets.get(path, 0):
                        project, session, *_ = *below, name
                        yield path, status.st_mtime, Session(project, session.removesuffix(".jsonl"))

    def _records(self, path: str) -> Iterator[_Record]:
        with open(path, "rb", buffering=65536) as file:
            file.seek(self._offsets.setdefault(path, 0))
            for line in file:
                if not line.endswith(b"\n"):  # still being written
                    return
                self._offsets[path] += len(line)
                if b'"usage"' in line:
                    try:
                        yield self._decode(line.removeprefix(b"\xef\xbb\xbf"))
                    except (ValueError, RecursionError):
                        continue
