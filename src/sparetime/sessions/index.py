"""Keeps one task for each terminal session, reading only what is new in its transcript."""

import os
import re
import uuid
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from sparetime.sessions.records import Reader
from sparetime.sessions.summary import Summary
from sparetime.tasks.drafts import UUID, Draft, title_of
from sparetime.tasks.folders import lock_for
from sparetime.tasks.queue import Queue
from sparetime.tasks.records import FINISHED, Task
from sparetime.tasks.terminals import TERMINAL, claude_folder, open_sessions

# Files for each transaction, so that the write lock is held only for moments.
BATCH = 200
# With more new sessions than this, views get one event for all of them.
ANNOUNCED_SINGLY = 10
FILE_NAME = re.compile(rf"{UUID}\.jsonl")
NO_PROMPT = "A session with no prompt"


class Known(NamedTuple):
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
        self._lock_for = cache(lock_for)
        self.root = claude_folder(queue.env) / "projects"

    def catch_up(self) -> None:
        for _ in self.sweep():
            pass
        self.follow_terminals()

    def sweep(self) -> Iterator[None]:
        """Compares every file with the store. It yields between batches, where it may be left."""
        sql = "SELECT session_id, path, bytes_read FROM transcripts WHERE host = :host"
        known = {row[0]: row[1:] for row in self._db.rows(sql, host=self._queue.host)}
        memo = f"sessions_indexed:{self._queue.host}"
        first = not self._queue.memos.get(memo)
        # A session that was resumed from another folder may have two files. The newer one counts.
        files = {_session_of(path): (path, size) for _, path, size in sorted(self._files())}
        changed = [file[0] for session_id, file in files.items() if known.get(session_id) != file]
        quietly = len(files.keys() - known.keys()) > ANNOUNCED_SINGLY
        for start in range(0, len(changed), BATCH):
            self.read(changed[start : start + BATCH], quietly, as_history=first)
            yield
        self.forget(known[session_id][0] for session_id in known.keys() - files.keys())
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
            known, owners = self._known(files), self._owners(files)
            for reading in readings:
                if known.get(reading.session_id) == reading.before:  # else another process was quicker
                    self._store(reading, owners.get(reading.session_id), quietly)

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

    def follow_terminals(self) -> None:
        """A session is `running` for as long as a turn is under way in its terminal."""
        busy = [session_id for session_id, working in open_sessions(self._queue.env).items() if working]
        self.show_working(busy)

    def show_working(self, session_ids: list[str]) -> None:
        tasks = self._queue.tasks
        claimed = self._db.column(
            "SELECT id FROM tasks WHERE state = 'running' AND terminal = 1 AND host = :host"
            " AND claimed_by = :terminal",
            host=self._queue.host,
            terminal=str(TERMINAL),
        )
        working = {known.task_id for known in self._known(session_ids).values() if known.task_id}
        for task_id in working.union(claimed):
            if self._next_move(tasks.find(task_id), task_id in working):
                with self._db.write():
                    self._move(task_id, task_id in working)

    def _files(self) -> Iterator[tuple[float, str, int]]:
        for project in self.root.glob("*/"):
            with suppress(OSError), os.scandir(project) as files:
                for file in files:
                    if FILE_NAME.fullmatch(file.name) and file.path.isprintable() and file.is_file():
                        status = file.stat()
                        yield status.st_mtime, file.path, status.st_size

    def _known(self, session_ids: Iterable[str]) -> dict[str, Known]:
        rows = self._db.rows(
            "SELECT session_id, bytes_read, task_id, summary FROM transcripts"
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
        if before:
            size = os.path.getsize(path)
            if before.summary is None:
                return [Reading(session_id, path, before, size, None, False)]
            if size >= before.bytes_read:
                summary, offset = Summary.load(before.summary), before.bytes_read
        runs = self._queue.runs.of_task(before.task_id) if before and before.task_id else ()
        reader, had = Reader(path, offset), summary.count
        summary.take(reader, runs)
        if as_history and not before:
            summary.history = summary.count
        kept = None if summary.ours else summary
        return [Reading(session_id, path, before, reader.offset, kept, summary.count > had)]

    def _store(self, reading: Reading, owner: int | None, quietly: bool) -> None:
        summary, before = reading.summary, reading.before or Known()
        task_id = before.task_id
        if owner and owner != task_id:  # a task of ours has this conversation
            summary = task_id = None
        was_removed = before.summary and not task_id and Summary.load(before.summary).cwd
        if summary and summary.cwd and not task_id and (reading.grew or not was_removed):
            task_id = self._add(reading.session_id, summary, quietly)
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
            self._refresh(task_id, Summary.load(before.summary), summary)

    def _add(self, session_id: str, summary: Summary, quietly: bool) -> int:
        usual = Draft(summary.cwd, summary.opening)
        folder = os.path.realpath(usual.dir)
        fields: dict[str, Any] = {
            **{name: getattr(usual, name) for name in ("level", "priority", "max_minutes")},
            **dict.fromkeys(("terminal", "resumable", "briefed"), True),
            **dict.fromkeys(("created_at", "started_at"), summary.first_at),
            **dict.fromkeys(("updated_at", "finished_at"), summary.last_at),
            **_outcome(summary),
            **_texts(summary),
            "uuid": str(uuid.uuid4()),
            "session_id": session_id,
            "host": self._queue.host,
            "dir": folder,
            "folder": self._lock_for(folder),
            "archived": not os.path.isdir(folder),
            "start": "now",
            "mode": "ask",
            "position": 0,
            "session_usd": summary.usd,
        }
        if not quietly:
            return self._queue.tasks.insert(TERMINAL, **fields).id
        task_id = self._db.insert("tasks", **fields)
        self._queue.tasks.name(task_id, session_id)
        return task_id

    def _refresh(self, task_id: int, old: Summary, new: Summary) -> None:
        tasks = self._queue.tasks
        task, was = tasks.get(task_id), _texts(old)
        if new.usd != old.usd and not self._queue.runs.current(task_id):
            tasks.update(task_id, session_usd=new.usd)  # so that a follow-up counts only its own cost
        news = {name: text for name, text in _texts(new).items() if text != was[name]}
        if new.count > old.count:
            news["archived"] = False
        if not news and new.turn == old.turn:
            return
        if task.state in FINISHED and new.last_at > old.last_at:
            if task.state != _outcome(new)["state"]:
                self._move(task_id, working=True)
                self._move(task_id, working=False)
            news["finished_at"] = new.last_at
        tasks.change(task_id, TERMINAL, "terminal", **news)

    def _next_move(self, task: Task | None, working: bool) -> str | None:
        if not task:
            return None
        if task.claimed_by != str(TERMINAL):
            return "attach" if working and task.state in FINISHED else None
        if self._queue.messages.undelivered(task.id):
            return "pause"
        return None if working else "detach"

    def _move(self, task_id: int, working: bool) -> None:
        tasks = self._queue.tasks
        match self._next_move(tasks.find(task_id), working):
            case "attach":
                tasks.move(task_id, "attach", TERMINAL, claimed_by=str(TERMINAL))
            case "pause":
                tasks.move(task_id, "pause", TERMINAL)
            case "detach":
                stored = self._db.value("SELECT summary FROM transcripts WHERE task_id = :id", id=task_id)
                tasks.move(task_id, "detach", TERMINAL, **_outcome(Summary.load(stored or "{}")))


def _session_of(path: str) -> str:
    return os.path.basename(path).removesuffix(".jsonl")


def _texts(summary: Summary) -> dict[str, Any]:
    title = title_of(summary.title) or NO_PROMPT
    return {"title": title, "prompt": summary.opening, "result": summary.reply or None}


def _outcome(summary: Summary) -> dict[str, Any]:
    if summary.turn != "error":
        return {"state": "done"}
    limited = re.search("(usage|session|weekly) limit", summary.reply)
    return {"state": "failed", "reason": "limit" if limited else "api_error", "detail": summary.reply}
