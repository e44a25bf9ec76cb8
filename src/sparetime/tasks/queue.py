"""Every operation on the queue. The CLI, HTTP and MCP layers only parse, call this, and render."""

import os
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from sparetime.claude.terminals import TERMINAL
from sparetime.config import load_config
from sparetime.errors import Conflict, Invalid
from sparetime.home import Home
from sparetime.store import open_database
from sparetime.store.database import Clock
from sparetime.store.memos import Memos
from sparetime.tasks import fleet, intake
from sparetime.tasks.admission import READY, Admission
from sparetime.tasks.asks import Ask, Asks, Rules
from sparetime.tasks.claims import Claims
from sparetime.tasks.dependencies import Dependencies
from sparetime.tasks.drafts import Draft, checked_text
from sparetime.tasks.filing import Filing
from sparetime.tasks.history import History
from sparetime.tasks.holds import Holds, Site
from sparetime.tasks.listing import Listing
from sparetime.tasks.messages import Messages
from sparetime.tasks.moves import AT_REST, WrongState, check_move, operator_only
from sparetime.tasks.records import OPERATOR, Actor, Task
from sparetime.tasks.runners import Runners
from sparetime.tasks.runs import Runs
from sparetime.tasks.table import Key, Tasks
from sparetime.tasks.transcript import Transcript

if TYPE_CHECKING:
    from sparetime.tasks.readings import Readings
    from sparetime.tasks.review import Review
    from sparetime.tasks.workspaces import Workspaces

# What starts again from nothing when the operator gives a task another go.
AFRESH = {"attempts": 0, "failed_checks": 0, "refusal": None, "seconds_used": 0, "report": None}


class Queue:
    """Safe to share between threads. It steers tasks itself, and has a part for each other job."""

    def __init__(self, env: Mapping[str, str] = os.environ, clock: Clock = time.time) -> None:
        self.env = env
        self.now = clock
        self.home = Home.locate(env)
        self.config = load_config(self.home.config_file)
        self.home.create()
        self.host = self.home.host_name(env)
        self.db = db = open_database(self.home, env.get("SPARETIME_DATABASE_URL"), clock)
        self.memos = Memos(db)
        self.history = History(db)
        self.dependencies = Dependencies(db)
        self.tasks = Tasks(db, self.history, self.dependencies)
        self.messages = Messages(db)
        self.transcript = Transcript(db)
        self.asks = Asks(db, self.history)
        self.rules = Rules(db, self.history)
        self.holds = Holds(db, self.history)
        self.runs = Runs(db)
        self.runners = Runners(db, self.home.run)
        self.admission = Admission(self)
        self.listing = Listing(self)
        self.claims = Claims(self)
        self.filing = Filing(self)

    @property
    def site(self) -> Site:
        return Site(self.host, self.config.login)

    @cached_property
    def workspaces(self) -> "Workspaces":
        from sparetime.tasks.workspaces import Workspaces

        return Workspaces(self)

    @cached_property
    def review(self) -> "Review":
        from sparetime.tasks.review import Review

        return Review(self)

    def readings(self, login: str | None = None) -> "Readings":
        from sparetime.tasks.readings import Readings

        return Readings(self, login or self.config.login)

    def own_ports(self) -> tuple[int, ...]:
        """The ports of the web server and the database, which no agent may reach."""
        return (*self.memos.get(f"ports:{self.host}", ()), *self.db.ports)

    def waiting_for(self, task: Task, assume_runner: bool = False) -> str | None:
        if task.state == "running" and (run := self.runs.current(task.id)):
            return fleet.silence(self, run)
        row = self.listing.one(task.id, assume_runner) if task.state == "pending" else None
        return row.waiting_for if row else None

    def add(
        self, draft: Draft, actor: Actor = OPERATOR, idempotency_key: str | None = None, **columns: Any
    ) -> intake.Added:
        """`columns` are for the doors that know more than a draft says, such as `state="proposed"`."""
        return intake.add(self, draft, actor, idempotency_key, **columns)

    def edit(self, key: Key, changes: dict[str, Any], actor: Actor = OPERATOR) -> Task:
        """`changes` has the names and values of a `Draft`."""
        return intake.edit(self, key, changes, actor)

    def approve(self, key: Key, actor: Actor = OPERATOR, note: str = "") -> Task:
        return self.tasks.move(key, "approve", actor, note)

    def start(self, key: Key, actor: Actor = OPERATOR, mode: str | None = None) -> Task:
        """Runs a pending task as soon as a slot is free, without waiting for spare capacity or its time."""
        operator_only(actor, "start a task")
        with self.db.write():
            task = self.tasks.get(key)
            if task.state != "pending":
                raise WrongState(task, "start", {"pending"})
            if task.host == self.host and not task.remote and not os.path.isdir(task.project):
                raise Conflict(
                    f"The folder {task.project} does not exist. Make it, or `sparetime edit {task.id} --dir`."
                )
            if task.every:
                intake.book_next(self, task._replace(due_at=None))
            return self.tasks.change(
                task.id, actor, "start", start="now", not_before=None, mode=mode or task.mode
            )

    def start_all(self, actor: Actor = OPERATOR) -> None:
        """Starts every task that waits for nothing but spare capacity."""
        operator_only(actor, "start a task")
        with self.db.write():
            self.admission.release_due()
            for task_id in self.db.column(
                f"SELECT id FROM tasks WHERE {READY} AND start = 'spare' ORDER BY id"
            ):
                with suppress(Conflict):  # its folder is gone
                    self.start(task_id, actor)

    def start_beside(self, key: Key, actor: Actor = OPERATOR) -> Task:
        """Starts a task without waiting for its folder, now and for its follow-ups."""
        with self.db.write():
            self.tasks.update(self.start(key, actor).id, folder=None)
            return self.tasks.get(key)

    def reorder(self, key: Key, before: Key | None = None, actor: Actor = OPERATOR) -> Task:
        """Puts a pending task just ahead of another, whose priority it takes, or else ahead of all."""
        operator_only(actor, "reorder the queue")
        with self.db.write():
            task = self.tasks.get(key)
            other = self.tasks.get(before or self.listing.head() or task.id)
            for each in (task, other):
                if each.state != "pending":
                    raise WrongState(each, "reorder", {"pending"})
            place = {"priority": other.priority, "position": self.listing.position_before(other)}
            return self.tasks.change(task.id, actor, "reorder", resuming=other.resuming, **place)

    def send(self, key: Key, text: str, actor: Actor = OPERATOR, **columns: Any) -> Task:
        """Reaches a running agent, or resumes a finished conversation. An open ask keeps the task parked."""
        checked_text(text, "message")
        with self.db.write():
            task = self.tasks.get(key)
            self.messages.add(task.id, "follow-up", text, actor)
            self.tasks.change(task.id, actor, "message", text[:200], archived=False, **columns)
            return self.reopen(task.id, actor)

    def reopen(self, key: Key, actor: Actor = OPERATOR) -> Task:
        """Puts a task that has a new message back in line, unless it is on its way or has an open ask."""
        with self.db.write():
            task = self.tasks.get(key)
            if task.state in AT_REST and not self.asks.waiting(task.id):
                return self._requeue(task, "reopen", actor)
            if task.claimed_by == str(TERMINAL):  # it waits for the terminal to let go
                return self.tasks.move(task.id, "pause", TERMINAL)
            return task

    def answer(
        self,
        key: Key,
        decision: str | None,
        text: str | None = None,
        actor: Actor = OPERATOR,
        ask_id: int | None = None,
    ) -> Ask:
        """`decision` is allow, always or deny. Text alone answers a question, and denies anything else."""
        operator_only(actor, "answer an ask")
        with self.db.write():
            task = self.tasks.get(key)
            ask = self.asks.waiting(task.id)
            if not ask or ask_id not in (None, ask.id):
                raise Conflict(
                    f"Task {task.id} has no such open ask. `sparetime show {task.id}` shows its state."
                )
            text = checked_text(text, "answer") if text else None
            ask = self.asks.decide(ask, _decision(ask, decision, text), text, actor)
            if ask.decision == "always":
                self.rules.add(task.project, ask)
            if ask.kind == "plan" and ask.allowed:
                self.tasks.update(task.id, plan_approved=True, refusal=None)
            if task.state == "unfinished":
                self.tasks.move(task.id, "answer", actor, resuming=True)
            return ask

    def cancel(self, key: Key, actor: Actor = OPERATOR, note: str = "") -> Task:
        """A task with a live agent stays `running` until the agent's processes are gone."""
        with self.db.write():
            task = self.tasks.get(key)
            check_move(task, "cancel", actor)
            self.withdraw(task)
            if self.ask_to_stop(task, "cancel"):
                return self.tasks.change(task.id, actor, "stopping", note or "Cancel requested.")
            moves = [event for event in self.history.of_task(task.id) if event.state][-2:]
            self.tasks.move(task.id, "cancel", actor, detail=note or None)
            if [event.kind for event in moves] == ["merge", "reopen"] and actor.role == "operator":
                # Only the follow-up is called off: the work has landed all the same.
                self.tasks.move(task.id, "merge", actor, reason="merged", detail=moves[0].note)
        if task.state == "running" and not task.claimed_by:  # its runner is dead, and saved nothing
            self.workspaces.rescue(task)
        return self.tasks.get(task.id)

    def retry(self, key: Key, actor: Actor = OPERATOR) -> Task:
        with self.db.write():
            task = self.tasks.get(key)
            self.asks.withdraw(task.id)
            self.tasks.update(task.id, mid_turn=True)
            return self._requeue(task, "retry", actor)

    def pause(self, actor: Actor = OPERATOR) -> None:
        """Holds the whole queue. Running agents stop after their current tool call."""
        operator_only(actor, "pause the queue")
        self.holds.place(
            "operator", self.site, "You paused it; `sparetime resume` lets it go on.", actor=actor
        )

    def resume(self, actor: Actor = OPERATOR, force: bool = False) -> None:
        """Lifts the operator's hold and those worth another try. With `force`, those at a limit too."""
        operator_only(actor, "resume the queue")
        for kind in ("operator", "backoff", "login", "billing", *(("limit", "overage") if force else ())):
            self.holds.lift(kind, self.site, actor)

    def wait(self, key: Key, timeout: float | None = None) -> Task:
        """The task once it is finished or needs the operator, or as it is when the time is up."""
        deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
        listener = self.db.listen()
        try:
            while (task := self.tasks.get(key)).state not in AT_REST and (
                left := deadline - time.monotonic()
            ) > 0:
                listener.wait(min(left, 2))
            return task
        finally:
            listener.close()

    def withdraw(self, task: Task) -> None:
        """Drops what was waiting to reach the agent."""
        self.asks.withdraw(task.id, grants_too=True)
        self.messages.withdraw(task.id)

    def ask_to_stop(self, task: Task, how: str) -> bool:
        """True if a live runner will see to it. The run of a dead one just ends."""
        if not (run := self.runs.current(task.id)):
            return False
        if self.runners.alive(run.runner):
            self.runs.update(run.id, stop="cancel" if run.stop == "cancel" else how)
            return True
        self.runs.end(run.id, how, "abandoned")
        return False

    def _requeue(self, task: Task, move: str, actor: Actor) -> Task:
        due = task.not_before if task.not_before == task.due_at else None  # a back-off is over
        line = {"position": self.tasks.back_of_line(), "not_before": due, "archived": False}
        # A task that waited for Start has had it, or the operator would not be adding to it.
        start = "now" if task.start == "manual" and task.started_at else task.start
        return self.tasks.move(task.id, move, actor, "", None, start=start, **line, **AFRESH)


def _decision(ask: Ask, decision: str | None, text: str | None) -> str:
    if decision not in (None, "allow", "always", "deny"):
        raise Invalid("The decision must be allow, always or deny.")
    if ask.kind == "question" and decision != "deny":
        if not text:
            raise Invalid(
                "This ask is a question. Give your answer as text, or --deny to leave it to the agent."
            )
        return "allow"
    if not decision and not text:
        raise Invalid(
            "Say --allow, --always or --deny, or give a note, which denies and tells the agent why."
        )
    return "allow" if decision == "always" and ask.kind != "permission" else decision or "deny"
