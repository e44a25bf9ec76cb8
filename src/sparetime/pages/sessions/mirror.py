"""Makes a terminal session's task say what its transcript and its terminal say."""

import os
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import starmap
from typing import Any

from sparetime.claude.terminals import open_sessions
from sparetime.claude.transcripts.summary import Summary, tells_of_a_limit
from sparetime.machine import Machine
from sparetime.model.actor import TERMINAL
from sparetime.model.states import FINISHED, State, StopReason
from sparetime.model.task import Task
from sparetime.model.transitions import Transition
from sparetime.queue.drafts import Draft, title_of
from sparetime.scheduling.folders import folder_to_lock
from sparetime.store.store import Store
from sparetime.store.tables.transcripts import Transcripts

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
    """Make one for each sweep: it remembers the folders that it has looked at."""

    def __init__(self, store: Store, machine: Machine) -> None:
        self._store = store
        self._machine = machine
        self._tasks = store.tasks
        self._files = Transcripts(store.db, machine.host)
        self._placement = cache(_placement)

    def look_at_folders(self, sessions: Iterable[Summary]) -> None:
        """Before the write in which they are added, so that no writer waits for the disk."""
        for summary in sessions:
            self._placement(summary.cwd)

    def add(self, sessions: Mapping[str, Summary], quietly: bool) -> dict[str, int]:
        """A task for each session id. `quietly` leaves no event, so the caller must announce them."""
        ids = self._tasks.insert_all(None if quietly else TERMINAL, starmap(self._columns, sessions.items()))
        return dict(zip(sessions, ids, strict=True))

    def refresh(self, task_id: int, old: Summary, new: Summary) -> None:
        task, was = self._tasks.get(task_id), _texts(old)
        if new.usd != old.usd and not self._store.runs.current(task_id):
            self._tasks.update(task_id, session_usd=new.usd)  # so that a follow-up counts only its own cost
        news = {name: text for name, text in _texts(new).items() if text != was[name]}
        if new.count > old.count:
            news["archived"] = False
        if not news and new.turn == old.turn:
            return
        if task.state in FINISHED and new.last_at > old.last_at:
            if task.state != _outcome(new)["state"]:  # a whole turn has passed unseen
                self._follow(task_id, working=True)
                self._follow(task_id, working=False)
            news["finished_at"] = new.last_at
        self._tasks.change(task_id, TERMINAL, "terminal", **news)

    def follow_terminals(self) -> None:
        """A session is `running` for as long as a turn is under way in its terminal."""
        self.show_working([session for session, busy in open_sessions(self._machine.env).items() if busy])

    def show_working(self, session_ids: list[str]) -> None:
        working = {each.task_id for each in self._files.of_sessions(session_ids).values() if each.task_id}
        for task_id in working.union(self._files.running_tasks()):
            if self._next_transition(self._tasks.find(task_id), task_id in working):
                with self._store.write():
                    self._follow(task_id, task_id in working)

    def _columns(self, session_id: str, summary: Summary) -> dict[str, Any]:
        return {
            **SETTINGS,
            **self._placement(summary.cwd),
            **_outcome(summary),
            **_texts(summary),
            "session_id": session_id,
            "host": self._machine.host,
            "session_usd": summary.usd,
            "created_at": summary.first_at,
            "started_at": summary.first_at,
            "updated_at": summary.last_at,
            "finished_at": summary.last_at,
        }

    def _next_transition(self, task: Task | None, working: bool) -> Transition | None:
        if not task:
            return None
        if task.claimed_by != str(TERMINAL):
            return Transition.ATTACH if working and task.state in FINISHED else None
        if self._store.messages.undelivered(task.id):
            return Transition.PAUSE
        return None if working else Transition.DETACH

    def _follow(self, task_id: int, working: bool) -> None:
        match self._next_transition(self._tasks.find(task_id), working):
            case Transition.ATTACH:
                # A follow-up that comes during this turn must not go to the front of its folder's line.
                place = self._tasks.back_of_line()
                self._tasks.transition(
                    task_id, Transition.ATTACH, TERMINAL, claimed_by=str(TERMINAL), position=place
                )
            case Transition.PAUSE:
                self._tasks.transition(task_id, Transition.PAUSE, TERMINAL)
            case Transition.DETACH:
                indexed = self._files.of_task(task_id)
                outcome = _outcome(Summary.load((indexed and indexed.summary) or "{}"))
                self._tasks.transition(task_id, Transition.DETACH, TERMINAL, **outcome)


def _placement(cwd: str) -> dict[str, Any]:
    folder = os.path.realpath(cwd)
    return {"dir": folder, "folder": folder_to_lock(folder), "archived": not os.path.isdir(folder)}


def _texts(summary: Summary) -> dict[str, Any]:
    title = title_of(summary.title) or NO_PROMPT
    return {"title": title, "prompt": summary.opening, "result": summary.reply or None}


def _outcome(summary: Summary) -> dict[str, Any]:
    if summary.turn != "error":
        return {"state": State.DONE}
    return {
        "state": State.FAILED,
        "stop_reason": StopReason.LIMIT if tells_of_a_limit(summary.reply) else StopReason.API_ERROR,
        "detail": summary.reply,
    }
