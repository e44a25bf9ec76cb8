"""Writing down in the store that a task's work has landed, or why it has not."""

from typing import Any

from sparetime.landing.detection import Found
from sparetime.landing.outcome import Outcome
from sparetime.landing.updates import UPDATE
from sparetime.model.actor import OPERATOR, RUNNER, Actor
from sparetime.model.review import LandingStep, Problem
from sparetime.model.states import AT_REST, Landing
from sparetime.model.task import NO_FINISHED_WORK, Task
from sparetime.model.transitions import Transition
from sparetime.queue.locks import Locks
from sparetime.queue.steering import Steering
from sparetime.store.store import Store


class Records:
    def __init__(self, store: Store, locks: Locks, steering: Steering) -> None:
        self._store = store
        self._locks = locks
        self._steering = steering

    def landed(self, task: Task, found: Found, actor: Actor, *, is_new: bool = True) -> Outcome:
        """By the holder of the task's lock."""
        with self._locks.concluding(task):
            merged = self._merge(task, found, actor, "" if is_new else _found_on(found))
        return Outcome(merged, found.branch, found.commit)

    def refused(self, task: Task, problem: Problem, actor: Actor) -> Outcome:
        """The reason stays on a task that is in review, until it is merged, updated or followed up."""
        mask = self._store.db.mask
        problem = problem._replace(text=mask(problem.text), output=mask(problem.output))
        with self._store.write():
            now = self._store.tasks.find(task.id)
            if now and now.state in AT_REST and not now.merged:
                self._store.reviews.set_problem(task.id, problem)
                self._store.history.record(task.id, actor, "landing", problem.text)
            elif now and self._store.reviews.get(task.id).step == LandingStep.QUEUED:
                self._store.reviews.clear(task.id)
        return Outcome(now or task, problem=problem)

    def last_checked(self, task: Task) -> str | None:
        """The commit that the task's own run checked. None if an update has left its check failing."""
        check = self._store.checks.get(task.id)
        has_failed = check.tip and not check.passed
        if has_failed and any(event.kind == UPDATE for event in self._store.history.of_task(task.id)):
            return None
        return check.tip or task.workspace.tip

    def checking(self, task: Task, actor: Actor) -> None:
        with self._store.write():
            self._store.reviews.set_step(task.id, LandingStep.CHECKING)
            self._store.history.record(
                task.id, actor, "landing", "Its check is running on the merged result."
            )

    def merged_by_hand(self, task: Task, found: Found) -> bool:
        """False if someone else has taken the task meanwhile."""
        with self._store.write():
            if recorded := self.is_unchanged(task):
                self._merge(task, found, OPERATOR, _found_on(found))
        return recorded

    def merged_meanwhile(self, task: Task, found: Found) -> None:
        """For a task whose follow-up is about to run, and goes on from the base."""
        with self._store.write():
            self._add_landing(task, found)
            self._store.tasks.change(task.id, RUNNER, "note", _found_on(found), landing=Landing.MERGED)

    def amend(self, task: Task, **fields: Any) -> None:
        """Corrects what the store has of a task's work, which is no news in its history."""
        if any(getattr(task.workspace, name) != value for name, value in fields.items()):
            with self._store.write():
                if self.is_unchanged(task):
                    self._store.tasks.update(task.id, updated_at=task.updated_at, **fields)

    def is_unchanged(self, task: Task) -> bool:
        """Whether nobody has taken the task or changed its work since it was read."""
        now = self._store.tasks.find(task.id)
        if not now or now.locked_for or now.state != task.state:
            return False
        return (now.workspace.tip, now.workspace.landing) == (task.workspace.tip, task.workspace.landing)

    def _merge(self, task: Task, found: Found, actor: Actor, note: str) -> Task:
        self._steering.withdraw(task)
        self._add_landing(task, found)
        return self._store.tasks.transition(task.id, Transition.MERGE, actor, note, landing=Landing.MERGED)

    def _add_landing(self, task: Task, found: Found) -> None:
        start, tip = found.work
        self._store.tasks.update(task.id, start_commit=start, tip=tip, **NO_FINISHED_WORK)
        self._store.landings.add(task.id, found.branch, found.commit)
        self._store.reviews.clear(task.id)


def _found_on(found: Found) -> str:
    return f"Its work was found on {found.branch}, at {found.commit[:12]}."
