"""Keeps one task for each terminal session, reading only what is new in its transcript."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from os.path import getmtime
from typing import NamedTuple

from sparetime.claude.terminals import TERMINAL
from sparetime.claude.transcripts.locations import FILE_NAME, session_of, transcript_files, transcripts_folder
from sparetime.claude.transcripts.records import Reader
from sparetime.claude.transcripts.summary import Summary
from sparetime.pages.sessions.mirror import Mirror
from sparetime.tasks.queue import Queue

# Files for each transaction, so that the write lock is held only for moments.
BATCH = 250
# With more new sessions than this, views get one event for all of them.
ANNOUNCED_SINGLY = 10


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

    @property
    def lacks_task(self) -> bool:
        """One whose task was removed gets another only with a new prompt."""
        before = self.before or Known()
        if before.task_id or not (self.summary and self.summary.cwd):
            return False
        return self.grew or not (before.summary and Summary.load(before.summary).cwd)

    def unless_taken(self, owner: int | None) -> "Reading":
        """Without its summary, if a task other than the session's own has the conversation."""
        return self._replace(summary=None) if owner not in (None, (self.before or Known()).task_id) else self


class Index:
    def __init__(self, queue: Queue) -> None:
        self._queue = queue
        self._db = queue.db
        self.root = transcripts_folder(queue.env)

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
            (status.st_mtime, path, read is None)
            for path, status in transcript_files(self.root)
            if (read := unmet.pop(path, None)) != status.st_size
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
        files = {session_of(path): path for path in paths}
        known, readings = self._known(files), []
        for session_id, path in files.items():
            with suppress(OSError):
                readings += self._read(session_id, path, known.get(session_id), as_history)
        if not readings:
            return
        with self._db.write():
            known, owners = self._known(files), self._owners(files)
            # Another process may have been quicker.
            fresh = [each for each in readings if known.get(each.session_id) == each.before]
            self._store([each.unless_taken(owners.get(each.session_id)) for each in fresh], quietly)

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
                    session=session_of(path),
                    path=path,
                )
                if task_id and not self._queue.messages.of_task(task_id):
                    self._queue.tasks.delete(self._queue.tasks.get(task_id), TERMINAL)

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

    def _store(self, readings: list[Reading], quietly: bool) -> None:
        mirror = Mirror(self._queue)
        new = {each.session_id: each.summary for each in readings if each.summary and each.lacks_task}
        added = mirror.add(new, quietly)
        for session_id, path, before, bytes_read, summary, _ in readings:
            known = before.task_id if before and summary else None
            self._db.upsert(
                "transcripts",
                "host, session_id",
                host=self._queue.host,
                session_id=session_id,
                path=path,
                bytes_read=bytes_read,
                task_id=known or added.get(session_id),
                summary=summary and summary.dump(),
            )
            if known and summary and before and before.summary:
                mirror.refresh(known, Summary.load(before.summary), summary)
