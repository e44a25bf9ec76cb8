"""Makes a terminal session's task say what its transcript and its terminal say."""

import os
import re
from collections.abc import Mapping
from functools import cache
from itertools import starmap
from typing import Any

from sparetime.claude.terminals import TERMINAL, open_sessions
from sparetime.claude.transcripts.summary import Summary
from sparetime.tasks.drafts import Draft, title_of
from sparetime.tasks.folders import lock_for
from sparetime.tasks.queue import Queue
from sparetime.tasks.records import FINISHED, Task

NO_PROMPT = "A session with no prompt"
# A follow-up resumes the conversation with no context of ours, and asks before each change.
SETTINGS = {
    **{name: Draft._field_defaults[name] for name in ("level", "priority", "max_minutes")},
    "terminal": 1,
    "resumable": 1,
    "briefed": 1,
    "start": "now",
    "mode": "ask",
    "position": 0,
}


class Mirror:
    """Make one for each batch: it remembers the folders that it has looked at."""

    def __init__(self, queue: Queue) -> None:
        self._queue = queue
        self._tasks = queue.tasks
        self._placement = cache(_placement)

    def add(self, sessions: Mapping[str, Summary], quietly: bool) -> dict[str, int]:
        """A task for each session id. `quietly` leaves no event, so the caller must announce them."""
        ids = self._tasks.insert_all(None if quietly else TERMINAL, starmap(self._columns, sessions.items()))
        return dict(zip(sessions, ids, strict=True))

    def refresh(self, task_id: int, old: Summary, new: Summary) -> None:
        task, was = self._tasks.get(task_id), _texts(old)
        if new.usd != old.usd and not self._queue.runs.current(task_id):
            self._tasks.update(task_id, session_usd=new.usd)  # so that a follow-up counts only its own cost
        news = {name: text for name, text in _texts(new).items() if text != was[name]}
        if new.count > old.count:
            news["archived"] = False
        if not news and new.turn == old.turn:
            return
        if task.state in FINISHED and new.last_at > old.last_at:
            if task.state != _outcome(new)["state"]:  # a whole turn has passed unseen
                self._move(task_id, working=True)
                self._move(task_id, working=False)
            news["finished_at"] = new.last_at
        self._tasks.change(task_id, TERMINAL, "terminal", **news)

    def follow_terminals(self) -> None:
        """A session is `running` for as long as a turn is under way in its terminal."""
        self.show_working([session for session, busy in open_sessions(self._queue.env).items() if busy])

    def show_working(self, session_ids: list[str]) -> None:
        db, host = self._queue.db, self._queue.host
        claimed = "SELECT id FROM tasks WHERE state = 'running' AND terminal = 1 AND host = :host"
        busy = "SELECT task_id FROM transcripts WHERE host = :host AND session_id IN (:sessions)"
        working = set(db.column(busy, host=host, sessions=session_ids)) - {None}
        for task_id in working.union(db.column(claimed, host=host)):
            if self._next_move(self._tasks.find(task_id), task_id in working):
                with db.write():
                    self._move(task_id, task_id in working)

    def _columns(self, session_id: str, summary: Summary) -> dict[str, Any]:
        return {
            **SETTINGS,
            **self._placement(summary.cwd),
            **_outcome(summary),
            **_texts(summary),
            "session_id": session_id,
            "host": self._queue.host,
            "session_usd": summary.usd,
            "created_at": summary.first_at,
            "started_at": summary.first_at,
            "updated_at": summary.last_at,
            "finished_at": summary.last_at,
        }

    def _next_move(self, task: Task | None, working: bool) -> str | None:
        if not task:
            return None
        if task.claimed_by != str(TERMINAL):
            return "attach" if working and task.state in FINISHED else None
        if self._queue.messages.undelivered(task.id):
            return "pause"
        return None if working else "detach"

    def _move(self, task_id: int, working: bool) -> None:
        match self._next_move(self._tasks.find(task_id), working):
            case "attach":
                # A follow-up that comes during this turn must not go to the front of its folder's line.
                place = self._tasks.back_of_line()
                self._tasks.move(task_id, "attach", TERMINAL, claimed_by=str(TERMINAL), position=place)
            case "pause":
                self._tasks.move(task_id, "pause", TERMINAL)
            case "detach":
                stored = self._queue.db.value(
                    "SELECT summary FROM transcripts WHERE task_id = :id", id=task_id
                )
                self._tasks.move(task_id, "detach", TERMINAL, **_outcome(Summary.load(stored or "{}")))


def _placement(cwd: str) -> dict[str, Any]:
    folder = os.path.realpath(cwd)
    return {"dir": folder, "folder": lock_for(folder), "archived": not os.path.isdir(folder)}


def _texts(summary: Summary) -> dict[str, Any]:
    title = title_of(summary.title) or NO_PROMPT
    return {"title": title, "prompt": summary.opening, "result": summary.reply or None}


def _outcome(summary: Summary) -> dict[str, Any]:
    if summary.turn != "error":
        return {"state": "done"}
    limited = re.search("(usage|session|weekly) limit", summary.reply)
    return {"state": "failed", "reason": "limit" if limited else "api_error", "detail": summary.reply}
