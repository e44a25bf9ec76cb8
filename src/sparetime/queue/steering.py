"""Moving one task along: approving, starting, reordering, writing to it, answering, cancelling, retrying."""

import time
from contextlib import closing, suppress
from typing import Any

from sparetime.errors import Conflict, Invalid
from sparetime.machine import Machine
from sparetime.model.actor import OPERATOR, TERMINAL, Actor, operator_only
from sparetime.model.ask import Ask, AskKind, Decision
from sparetime.model.states import AT_REST, Approval, Landing, State, StopReason
from sparetime.model.task import Key, Start, Task
from sparetime.model.transitions import Transition, WrongState, check_transition, check_unlocked
from sparetime.queue.drafts import checked_text
from sparetime.queue.workspaces import Workspaces
from sparetime.scheduling.series import book_again
from sparetime.store.store import Store

# What starts again from nothing when the operator gives a task another go.
AFRESH = {"attempts": 0, "failed_checks": 0, "refusal": None, "seconds_used": 0, "report": None}
NOW_ALLOWED = "You went without this, and it is now allowed. Make the same call again, and finish the task."


class Steering:
    def __init__(self, store: Store, machine: Machine, workspaces: Workspaces) -> None:
        self._store = store
        self._tasks = store.tasks
        self._machine = machine
        self._workspaces = workspaces

    def approve(self, key: Key, actor: Actor = OPERATOR, note: str = "") -> Task:
        return self._tasks.transition(key, Transition.APPROVE, actor, note, approval=Approval.GIVEN)

    def start(self, key: Key, actor: Actor = OPERATOR, mode: str | None = None) -> Task:
        """Runs a pending task as soon as a slot is free, without waiting for spare capacity or its time."""
        operator_only(actor, "start a task")
        with self._store.write():
            task = self._tasks.get(key)
            if task.state != State.PENDING:
                raise WrongState(task, "start", {State.PENDING})
            local = task.host == self._machine.host and not task.workspace.remote
            if local and not self._workspaces.checkout(task).is_dir():
                raise Conflict(
                    f"The folder {task.project} does not exist. Make it, or `sparetime edit {task.id} --dir`."
                )
            if task.every:
                book_again(self._store, task)
            return self._tasks.change(
                task.id, actor, "start", start=Start.NOW, not_before=None, mode=mode or task.mode
            )

    def hurry(self, key: Key, actor: Actor = OPERATOR) -> Task:
        """Frees a spare task from waiting for capacity, also if a runner has just taken it."""
        with self._store.write():
            task = self._tasks.get(key)
            if task.start == Start.SPARE and task.state == State.PENDING:
                return self.start(task.id, actor)
            if task.start == Start.SPARE and (run := self._store.runs.current(task.id)):
                operator_only(actor, "start a task")
                self._store.runs.update(run.id, spare=False)
                return self._tasks.change(task.id, actor, "start", start=Start.NOW)
            return task

    def start_all(self, actor: Actor = OPERATOR) -> None:
        """Starts every task that waits for nothing but spare capacity."""
        operator_only(actor, "start a task")
        with self._store.write():
            for task_id in self._store.line.all_ready(Start.SPARE):
                with suppress(Conflict):  # its folder is gone
                    self.start(task_id, actor)

    def start_beside(self, key: Key, actor: Actor = OPERATOR) -> Task:
        """Starts a task without waiting for its folder, now and for its follow-ups."""
        with self._store.write():
            self._tasks.update(self.start(key, actor).id, folder=None)
            return self._tasks.get(key)

    def reorder(
        self, key: Key, beside: Key | None = None, actor: Actor = OPERATOR, behind: bool = False
    ) -> Task:
        """Puts a pending task just ahead of or behind another, whose priority it takes, or else at the front.

        It keeps its `start`, so a spare task never passes a `now` task, or spends the reserve, this way.
        """
        operator_only(actor, "reorder the queue")
        with self._store.write():
            task = self._tasks.get(key)
            other = self._tasks.get(beside or self._store.line.head(task.start) or task.id)
            for each in (task, other):
                if each.state != State.PENDING:
                    raise WrongState(each, "reorder", {State.PENDING})
            position = self._store.line.position_beside(other.id, other.position, behind)
            place = {"priority": other.priority, "goes_first": other.goes_first, "position": position}
            return self._tasks.change(task.id, actor, "reorder", **place)

    def send(self, key: Key, text: str, actor: Actor = OPERATOR, **fields: Any) -> Task:
        """Reaches a running agent, or resumes a finished conversation. An open ask keeps the task parked."""
        checked_text(text, "message")
        with self._store.write():
            check_unlocked(task := self._tasks.get(key))
            if task.workspace.landing == Landing.DISCARDED:
                raise Conflict(
                    f"Task {task.id} was discarded, so it has no work to follow up."
                    f" `sparetime retry {task.id}` does the whole task again."
                )
            self._store.messages.add(task.id, "follow-up", text, actor)
            self._tasks.change(task.id, actor, "message", text[:200], archived=False, **fields)
            return self.reopen(task.id, actor)

    def send_once(
        self, key: Key, text: str, actor: Actor, idempotency_key: str, reviewed: str | None
    ) -> Task:
        """As `send`, but a repeat of the key sends nothing. `reviewed` is the commit that the sender read."""
        name = idempotency_key and f"message:{actor}:{key}:{idempotency_key}"
        with self._store.write():
            task = self._tasks.get(key)
            if name and self._tasks.find(name):
                return task
            if name:
                self._tasks.name(task.id, name)
            if reviewed and reviewed == task.workspace.tip:
                note = f"The changes up to {reviewed[:10]} were read."
                self._store.history.record(task.id, actor, "reviewed", note, data={"tip": reviewed})
            return self.send(task.id, text, actor)

    def reopen(self, key: Key, actor: Actor = OPERATOR) -> Task:
        """Puts a task that has a new message back in line, unless it is on its way or has an open ask."""
        with self._store.write():
            task = self._tasks.get(key)
            if task.state in AT_REST and not self._store.asks.waiting(task.id):
                return self._requeue(task, Transition.REOPEN, actor)
            if task.claimed_by == str(TERMINAL):  # it waits for the terminal to let go
                return self._tasks.transition(task.id, Transition.PAUSE, TERMINAL)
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
        store = self._store
        with store.write():
            task = self._tasks.get(key)
            ask = store.asks.waiting(task.id)
            missed = [each for each in store.asks.gone_without(task.id) if ask_id in (None, each.id)]
            if missed and (ask_id or not ask):
                return self._answer_late(task, missed, decision, text, actor)
            if not ask or ask_id not in (None, ask.id):
                raise Conflict(
                    f"Task {task.id} has no such open ask. `sparetime show {task.id}` shows its state."
                )
            text = checked_text(text, "answer") if text else None
            decided = _decision(ask, decision, text)
            if text and ask.kind == AskKind.PERMISSION and decided != Decision.DENY:
                # A call that runs has only its own output to return, so the note follows it as a message.
                store.messages.add(task.id, "follow-up", text, actor)
                text = None
            ask = store.asks.decide(ask, decided, text, actor)
            if ask.decision == Decision.ALWAYS:
                store.rules.add(task.project, ask)
            if ask.kind == AskKind.PLAN and ask.allowed:
                self._tasks.update(task.id, plan_approved=True, refusal=None)
            if task.state == State.UNFINISHED:
                self._tasks.transition(task.id, Transition.ANSWER, actor, goes_first=True)
            return ask

    def cancel(self, key: Key, actor: Actor = OPERATOR, note: str = "") -> Task:
        """A task with a live agent stays `running` until the agent's processes are gone."""
        with self._store.write():
            task = self._tasks.get(key)
            check_transition(task, Transition.CANCEL, actor)
            self.withdraw(task)
            if self.ask_to_stop(task, Transition.CANCEL):
                return self._tasks.change(task.id, actor, "stopping", note or "Cancel requested.")
            self._tasks.transition(task.id, Transition.CANCEL, actor, note, detail=note or None)
            if task.state == State.RUNNING and not task.claimed_by:  # its runner is dead, and saved nothing
                self._store.db.after_commit(lambda: self._workspaces.rescue(task))
            if task.workspace.finished_tip:
                self._store.db.after_commit(lambda: self._workspaces.after_cancel(task.id))
        return self._tasks.get(task.id)

    def retry(self, key: Key, actor: Actor = OPERATOR) -> Task:
        with self._store.write():
            task = self._tasks.get(key)
            self._store.asks.withdraw(task.id)
            self._tasks.update(task.id, mid_turn=True)
            return self._requeue(task, Transition.RETRY, actor)

    def wait(self, key: Key, timeout: float | None = None) -> Task:
        """The task once it is finished or needs the operator, or as it is when the time is up."""
        deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
        with closing(self._store.db.listen()) as listener:
            while (task := self._tasks.get(key)).state not in AT_REST:
                if (left := deadline - time.monotonic()) <= 0:
                    break
                listener.wait(min(left, 2))
            return task

    def withdraw(self, task: Task) -> None:
        """Drops what was waiting to reach the agent."""
        self._store.asks.withdraw(task.id, grants_too=True)
        self._store.messages.withdraw(task.id)

    def ask_to_stop(self, task: Task, how: Transition) -> bool:
        """True if a live runner will cancel or pause the run. The run of a dead one just ends."""
        if not (run := self._store.runs.current(task.id)):
            return False
        if self._store.runners.alive(run.runner):
            self._store.runs.update(run.id, stop=run.stop if run.stop == Transition.CANCEL else how)
            return True
        self._store.runs.end(run.id, how, StopReason.ABANDONED)
        return False

    def _answer_late(
        self, task: Task, missed: list[Ask], decision: str | None, text: str | None, actor: Actor
    ) -> Ask:
        """For what a task went without. A yes resumes it, and a no takes it off the task."""
        store, decided = self._store, _decision(missed[0], decision, text)
        check_unlocked(task)
        answered = [store.asks.decide(ask, decided, None, actor) for ask in missed]
        for ask in answered:
            if decided == Decision.ALWAYS:
                store.rules.add(task.project, ask)
            elif decided == Decision.DENY:
                store.asks.use(ask)
        if decided != Decision.DENY and (task.state == State.RUNNING or store.asks.waiting(task.id)):
            calls = "\n\n".join(ask.text[:2000] for ask in answered)  # a resumed agent is told as it starts
            store.messages.add(task.id, "answer", f"{NOW_ALLOWED}\n\n{calls}", actor)
        if text:
            self.send(task.id, text, actor)
        elif decided != Decision.DENY:
            self.reopen(task.id, actor)
        return answered[0]

    def _requeue(self, task: Task, transition: Transition, actor: Actor) -> Task:
        fields: dict[str, Any] = {
            "position": self._tasks.back_of_line(),
            "goes_first": False,
            "not_before": task.not_before if task.not_before == task.due_at else None,  # a back-off is over
            "archived": False,
        }
        if task.start == Start.MANUAL and task.started_at:  # it has had its Start
            fields["start"] = Start.NOW
        if (work := task.workspace).landing in (Landing.DISCARDED, Landing.UNDONE):
            fields["landing"] = Landing.NONE
        if task.ran_through and work.files_changed and not task.merged and not work.finished_tip:
            fields |= {"finished_start": work.start_commit, "finished_tip": work.tip}
        self._store.reviews.clear(task.id)
        return self._tasks.transition(task.id, transition, actor, "", None, **fields, **AFRESH)


def _decision(ask: Ask, decision: str | None, text: str | None) -> Decision:
    if decision not in (None, Decision.ALLOW, Decision.ALWAYS, Decision.DENY):
        raise Invalid("The decision must be allow, always or deny.")
    if ask.kind == AskKind.QUESTION and decision != Decision.DENY:
        if not text:
            raise Invalid(
                "This ask is a question. Give your answer as text, or --deny to leave it to the agent."
            )
        return Decision.ALLOW
    if not decision and not text:
        raise Invalid(
            "Say --allow, --always or --deny, or give a note, which denies and tells the agent why."
        )
    if decision == Decision.ALWAYS and ask.kind != AskKind.PERMISSION:
        return Decision.ALLOW
    return Decision(decision or Decision.DENY)
