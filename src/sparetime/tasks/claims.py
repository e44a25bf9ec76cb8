"""Tasks that a person or an outside agent works on or decides, with no runner."""

from typing import TYPE_CHECKING, Any

from sparetime.errors import Conflict, Invalid
from sparetime.tasks import intake
from sparetime.tasks.asks import STALL_REASONS
from sparetime.tasks.filing import released
from sparetime.tasks.records import FINISHED, OPERATOR, STATES, Actor, Task
from sparetime.tasks.table import Key

if TYPE_CHECKING:
    from sparetime.tasks.queue import Queue


class Claims:
    def __init__(self, queue: "Queue") -> None:
        self._queue = queue

    def begin(self, key: Key, actor: Actor = OPERATOR, note: str = "") -> Task:
        """Claims a task for a person or an outside agent. No runner touches it."""
        queue = self._queue
        with queue.db.write():
            task = released(queue.tasks.get(key))
            if task.every and task.state == "pending":
                intake.book_next(queue, task)
            return queue.tasks.move(task.id, "begin", actor, note, claimed_by=str(actor), not_before=None)

    def conclude(self, key: Key, move: str, actor: Actor = OPERATOR, note: str = "", **fields: Any) -> Task:
        """Ends a claim with `finish`, `fail` or `stall`, and leaves an episode in the project's memory."""
        from sparetime.tasks.episodes import remember_outcome

        queue = self._queue
        with queue.db.write():
            task = self._without_agent(key)
            task = queue.tasks.move(task.id, move, actor, note, **fields)
            if task.reason == STALL_REASONS["question"]:
                queue.asks.open(task.id, "question", task.detail or "")
        remember_outcome(queue, task, key=f"event-{queue.history.cursor()}")
        return task

    def park(self, key: Key, actor: Actor = OPERATOR, note: str = "") -> Task:
        """Sets a task aside before it runs. `retry` brings it back."""
        return self._queue.tasks.move(key, "park", actor, reason="manual", detail=note or None)

    def override(self, key: Key, state: str, note: str, actor: Actor = OPERATOR, **fields: Any) -> Task:
        """Puts an open task in any state, past the usual moves. The history keeps the note."""
        queue = self._queue
        if state not in STATES or not note.strip():
            raise Invalid(f"An override needs a note that says why, and one of: {', '.join(STATES)}.")
        with queue.db.write():
            task = self._without_agent(key)
            queue.asks.withdraw(task.id)
            if state in FINISHED:
                queue.messages.withdraw(task.id)
            marks = {"unfinished": {"reason": "manual"}, "running": {"claimed_by": str(actor)}}.get(state, {})
            audit = {"override": True}
            return queue.tasks.move(
                task.id, "override", actor, note, audit, state=state, detail=note, **(marks | fields)
            )

    def _without_agent(self, key: Key) -> Task:
        queue = self._queue
        if queue.runs.current((task := released(queue.tasks.get(key))).id):
            raise Conflict(f"An agent is working on task {task.id}. `sparetime cancel {task.id}` stops it.")
        return task
