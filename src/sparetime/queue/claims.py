"""Tasks that a person or an outside agent does, with no runner."""

from typing import Any

from sparetime.errors import Conflict, Invalid
from sparetime.model.actor import OPERATOR, Actor, Role
from sparetime.model.ask import AskKind
from sparetime.model.states import FINISHED, Approval, State, StopReason
from sparetime.model.task import Key, Task
from sparetime.model.transitions import Transition, check_not_quarantined, check_transition
from sparetime.queue.listing import Listing
from sparetime.queue.memory import Memory
from sparetime.scheduling.series import book_next
from sparetime.store.store import Store


class Claims:
    def __init__(self, store: Store, listing: Listing, memory: Memory) -> None:
        self._store = store
        self._tasks = store.tasks
        self._listing = listing
        self._memory = memory

    def begin(self, key: Key, actor: Actor = OPERATOR, note: str = "") -> Task:
        """Claims a task, so that no runner touches it. Only the operator may do so ahead of its time."""
        with self._store.write():
            check_not_quarantined(task := self._tasks.get(key))
            check_transition(task, Transition.BEGIN, actor)
            early = actor.role != Role.OPERATOR and (task.not_before or 0) > self._store.now()
            if task.blockers or early:
                waiting_for = self._listing.waiting_for(task)
                raise Conflict(f"Task {task.id} cannot be claimed yet. It waits for: {waiting_for}")
            if task.every:
                book_next(self._store, task)
            claim = {"claimed_by": str(actor), "not_before": None}
            return self._tasks.transition(task.id, Transition.BEGIN, actor, note, None, **claim)

    def conclude(
        self, key: Key, transition: Transition, actor: Actor = OPERATOR, note: str = "", **fields: Any
    ) -> Task:
        """Ends a claim with `finish`, `fail` or `stall`, and leaves an episode in the project's memory."""
        with self._store.write():
            task = self._tasks.transition(self._without_agent(key).id, transition, actor, note, **fields)
            if task.stop_reason == StopReason.CHECKPOINT:
                self._store.asks.open(task.id, AskKind.QUESTION, task.detail or "")
            episode = f"event-{self._store.history.cursor()}"
            self._store.db.after_commit(lambda: self._memory.remember(task, episode))
        return task

    def park(self, key: Key, actor: Actor = OPERATOR, note: str = "") -> Task:
        """Sets a task aside before it runs. `retry` brings it back."""
        return self._tasks.transition(
            key, Transition.PARK, actor, stop_reason=StopReason.MANUAL, detail=note or None
        )

    def override(self, key: Key, state: str, note: str, actor: Actor = OPERATOR, **fields: Any) -> Task:
        """Puts an open task in any state, past the usual transitions. The history keeps the note."""
        if state not in tuple(State) or not note.strip():
            raise Invalid(f"An override needs a note that says why, and one of: {', '.join(State)}.")
        implied: dict[str, dict[str, Any]] = {
            State.PENDING: {"approval": Approval.GIVEN},
            State.RUNNING: {"approval": Approval.GIVEN, "claimed_by": str(actor)},
            State.UNFINISHED: {"stop_reason": StopReason.MANUAL},
        }
        fields = {"state": state, "detail": note} | implied.get(state, {}) | fields
        with self._store.write():
            task = self._without_agent(key)
            self._store.asks.withdraw(task.id)
            if state in FINISHED:
                self._store.messages.withdraw(task.id)
            return self._tasks.transition(
                task.id, Transition.OVERRIDE, actor, note, {"override": True}, **fields
            )

    def _without_agent(self, key: Key) -> Task:
        check_not_quarantined(task := self._tasks.get(key))
        if self._store.runs.current(task.id):
            raise Conflict(f"An agent is working on task {task.id}. `sparetime cancel {task.id}` stops it.")
        return task
