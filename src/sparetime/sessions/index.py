"""Keeps one task for each terminal session, reading only what is new in its transcript."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from os.path import getmtime
from typing import NamedTuple

from sparetime.home import claude_folder
from sparetime.sessions.mirror import Mirror
from sparetime.sessions.records import Reader
from sparetime.sessions.summary import Summary
from sparetime.tasks.drafts import UUID
from sparetime.tasks.queue import Queue
from sparetime.tasks.terminals import TERMINAL

# Files for each transaction, so that the write lock is held only for moments.
BATCH = 250
# With more new sessions than this, views get one event for all of them.
ANNOUNCED_SINGLY = 10
FILE_NAME = re.compile(rf"{UUID}\.jsonl")


class Known(NamedTuple):
    path: str = ""
    bytes_read: int = 0
    task_id: int | None = None
    summary: str | None = None


class Reading(NamedTuple):
    session_id: str
    path: str
    before: Known | None
    bytes_read: int
    summary: Summary | None  # None for a conversation of our own
    grew: bool  # by a prompt


class Index:
    def __init__(self, queue: Queue) -> None:
        self._queue = queue
        self._db = queue.db
        self.root = claude_folder(queue.env).resolve() / "projects"  # as file events name it

    def catch_up(self) -> None:
        for _ in self.sweep():
            pass
        Mirror(self._queue).follow_terminals()

    def sweep(self) -> Iterator[None]:
        """Compares every file with the store. It yields between batches, where it may be left."""
        host = self._queue.host
        unmet = dict(self._db.rows("SELECT path, bytes_read FROM transcripts WHERE host = :host", host=host))
        memo = f"sessions_indexed:{host}"
        first = not self._queue.memos.get(memo)
        changed = sorted(
            (written, path, read is None)
            for written, path, size in self._files()
            if (read := unmet.pop(path, None)) != size
        )
        quietly = sum(new for _, _, new in changed) > ANNOUNCED_SINGLY
        for start in range(0, len(changed), BATCH):
            self.read([path for _, path, _ in changed[start : start + BATCH]], quietly, as_history=first)
            yield
        self.forget(unmet)
        if quietly:
            self._queue.history.record(None, TERMINAL, "sessions", "Terminal sessions were indexed.")
        if first:
            self._queue.memos.set(memo, True)

    def is_transcript(self, path: str) -> bool:
        folder, name = os.path.split(path)
        return bool(FILE_NAME.fullmatch(name)) and os.path.dirname(folder) == str(self.root)

    def read(self, paths: Iterable[str], quietly: bool = False, as_history: bool = False) -> None:
        files = {_session_of(path): path for path in paths}
        known, readings = self._known(files), []
        for session_id, path in files.items():
            with suppress(OSError):
                readings += self._read(session_id, path, known.get(session_id), as_history)
        if not readings:
            return
        with self._db.write():
            known, owners, mirror = self._known(files), self._owners(files), Mirror(self._queue)
            for reading in readings:
                if known.get(reading.session_id) == reading.before:  # else another process was quicker
                    self._store(mirror, reading, owners.get(reading.session_id), quietly)

    def forget(self, paths: Iterable[str]) -> None:
        """Drops the sessions whose files are gone, unless Sparetime has a part in them."""
        for path in paths:
            if not self.is_transcript(path):
                continue
            with self._db.write():
                task_id = self._db.value(
                    "DELETE FROM transcripts WHERE host = :host AND session_id = :session AND path = :path"
                    " RETURNING task_id",
                    host=self._queue.host,
                    session=_session_of(path),
                    path=path,
                )
                if task_id and not self._queue.messages.of_task(task_id):
                    self._queue.tasks.delete(self._queue.tasks.get(task_id), TERMINAL)

    def _files(self) -> Iterator[tuple[float, str, int]]:
        for project in self.root.glob("*/"):
            with suppress(OSError), os.scandir(project) as files:
                for file in files:
                    if FILE_NAME.fullmatch(file.name) and file.path.isprintable() and file.is_file():
                        status = file.stat()
                        yield status.st_mtime, file.path, status.st_size

    def _known(self, session_ids: Iterable[str]) -> dict[str, Known]:
        rows = self._db.rows(
            "SELECT session_id, path, bytes_read, task_id, summary FROM transcripts"
            " WHERE host = :host AND session_id IN (:sessions)",
            host=self._queue.host,
            sessions=list(session_ids),
        )
        return {row[0]: Known._make(row[1:]) for row in rows}

    def _owners(self, session_ids: Iterable[str]) -> dict[str, int]:
        sql = "SELECT key, task_id FROM task_keys WHERE key IN (:sessions)"
        return dict(self._db.rows(sql, sessions=list(session_ids)))

    def _read(self, session_id: str, path: str, before: Known | None, as_history: bool) -> list[Reading]:
        summary, offset = Summary(), 0
        old = Summary.load(before.summary) if before and before.summary else Summary()
        if before:
            size, moved = os.path.getsize(path), path != before.path
            # A session that was resumed from another folder may have two files. The newer one counts.
            if moved and os.path.exists(before.path) and getmtime(before.path) >= getmtime(path):
                return []
            if before.summary is None:
                return [Reading(session_id, path, before, size, None, False)]
            if size >= before.bytes_read and not moved:
                summary, offset = Summary.load(before.summary), before.bytes_read
        runs = self._queue.runs.of_task(before.task_id) if before and before.task_id else ()
        summary.take(reader := Reader(path, offset), runs)
        summary.history = summary.count if as_history and not before else old.history
        kept = None if summary.ours else summary
        return [Reading(session_id, path, before, reader.offset, kept, summary.count > old.count)]

    def _store(self, mirror: Mirror, reading: Reading, owner: int | None, quietly: bool) -> None:
        summary, before = reading.summary, reading.before or Known()
        task_id = before.task_id
        if owner and owner != task_id:  # a task of ours has this conversation
            summary = task_id = None
        was_removed = before.summary and not task_id and Summary.load(before.summary).cwd
        if summary and summary.cwd and not task_id and (reading.grew or not was_removed):
            task_id = mirror.add(reading.session_id, summary, quietly)
        self._db.rows(
            "INSERT INTO transcripts VALUES (:host, :session, :path, :bytes_read, :task, :summary)"
            " ON CONFLICT (host, session_id) DO UPDATE SET path = excluded.path,"
            " bytes_read = excluded.bytes_read, task_id = excluded.task_id, summary = excluded.summary",
            host=self._queue.host,
            session=reading.session_id,
            path=reading.path,
            bytes_read=reading.bytes_read,
            task=task_id,
            summary=summary and summary.dump(),
        )
        if summary and task_id and before.task_id and before.summary:
            mirror.refresh(task_id, Summary.load(before.summary), summary)


def _session_of(path: str) -> str:
    return path.rpartition("/")[2].removesuffix(".jsonl")
