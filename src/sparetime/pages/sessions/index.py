"""Keeps one task for each terminal session, reading only what is new in its transcript."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from os.path import getmtime
from typing import NamedTuple

from sparetime.claude.transcripts.locations import FILE_NAME, session_of, transcript_files, transcripts_folder
from sparetime.claude.transcripts.records import Reader
from sparetime.claude.transcripts.summary import Summary
from sparetime.machine import Machine
from sparetime.model.actor import TERMINAL
from sparetime.pages.sessions.mirror import Mirror
from sparetime.store.store import Store
from sparetime.store.tables.transcripts import Indexed, Transcripts

# Files for each transaction, so that the write lock is held only for moments.
BATCH = 500
# With more new sessions than this, views get one event for all of them.
ANNOUNCED_SINGLY = 10


class Reading(NamedTuple):
    session_id: str
    path: str
    before: Indexed | None
    bytes_read: int
    summary: Summary | None  # None for a conversation of our own
    grew: bool  # by a prompt

    @property
    def lacks_task(self) -> bool:
        """One whose task was removed gets another only with a new prompt."""
        before = self.before or Indexed()
        if before.task_id or not (self.summary and self.summary.has_begun):
            return False
        return self.grew or not (before.summary and Summary.load(before.summary).has_begun)

    def unless_taken(self, owner: int | None) -> "Reading":
        """Without its summary, if a task other than the session's own has the conversation."""
        return (
            self._replace(summary=None) if owner not in (None, (self.before or Indexed()).task_id) else self
        )


class Index:
    def __init__(self, store: Store, machine: Machine) -> None:
        self._store = store
        self._machine = machine
        self._files = Transcripts(store.db, machine.host)
        self._memo = f"sessions_indexed:{machine.host}"
        self.root = transcripts_folder(self._machine.env)

    def is_built(self) -> bool:
        return bool(self._store.memos.get(self._memo))

    def catch_up(self) -> None:
        for _ in self.sweep():
            pass
        Mirror(self._store, self._machine).follow_terminals()

    def sweep(self) -> Iterator[None]:
        """Compares every file with the store. It yields between batches, where it may be left."""
        unmet, first = self._files.bytes_read(), not self.is_built()
        changed = sorted(
            (status.st_mtime, path, read is None)
            for path, status in transcript_files(self.root)
            if (read := unmet.pop(path, None)) != status.st_size
        )
        quietly = sum(new for _, _, new in changed) > ANNOUNCED_SINGLY
        mirror = Mirror(self._store, self._machine)
        for start in range(0, len(changed), BATCH):
            self._read_batch(mirror, [path for _, path, _ in changed[start : start + BATCH]], quietly, first)
            yield
        self.forget(unmet)
        if quietly:
            self._store.history.record(None, TERMINAL, "sessions", "Terminal sessions were indexed.")
        if first:
            self._store.memos.set(self._memo, True)

    def is_transcript(self, path: str) -> bool:
        folder, name = os.path.split(path)
        return bool(FILE_NAME.fullmatch(name)) and os.path.dirname(folder) == str(self.root)

    def read(self, paths: Iterable[str]) -> None:
        self._read_batch(Mirror(self._store, self._machine), paths, quietly=False, as_history=False)

    def forget(self, paths: Iterable[str]) -> None:
        """Drops the sessions whose files are gone, unless Sparetime has a part in them."""
        for path in paths:
            if not self.is_transcript(path):
                continue
            with self._store.write():
                task_id = self._files.forget(session_of(path), path)
                if task_id and not self._store.messages.of_task(task_id):
                    self._store.tasks.delete(self._store.tasks.get(task_id), TERMINAL)

    def _read_batch(self, mirror: Mirror, paths: Iterable[str], quietly: bool, as_history: bool) -> None:
        files = {session_of(path): path for path in paths}
        known, readings = self._files.of_sessions(files), []
        for session_id, path in files.items():
            with suppress(OSError):
                readings += self._read(session_id, path, known.get(session_id), as_history)
        if not readings:
            return
        mirror.look_at_folders(each.summary for each in readings if each.summary and each.lacks_task)
        with self._store.write():
            known, owners = self._files.of_sessions(files), self._store.tasks.named(files)
            # Another process may have been quicker.
            fresh = [each for each in readings if known.get(each.session_id) == each.before]
            self._save(mirror, [each.unless_taken(owners.get(each.session_id)) for each in fresh], quietly)

    def _read(self, session_id: str, path: str, before: Indexed | None, as_history: bool) -> list[Reading]:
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
        runs = self._store.runs.of_task(before.task_id) if before and before.task_id else ()
        summary.take(reader := Reader(path, offset), runs)
        summary.history = summary.count if as_history and not before else old.history
        kept = None if summary.ours else summary
        return [Reading(session_id, path, before, reader.offset, kept, summary.count > old.count)]

    def _save(self, mirror: Mirror, readings: list[Reading], quietly: bool) -> None:
        new = {each.session_id: each.summary for each in readings if each.summary and each.lacks_task}
        added = mirror.add(new, quietly)
        for session_id, path, before, bytes_read, summary, _ in readings:
            known = before.task_id if before and summary else None
            task_id = known or added.get(session_id)
            self._files.save(
                session_id, Indexed(path, bytes_read, task_id, summary.dump() if summary else None)
            )
            if known and summary and before and before.summary:
                mirror.refresh(known, Summary.load(before.summary), summary)
