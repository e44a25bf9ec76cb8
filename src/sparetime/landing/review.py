"""What the operator does with one task's work, apart from merging it: update, undo, pull request, discard."""

from typing import Any

from sparetime.errors import Conflict
from sparetime.landing import github, outcome
from sparetime.landing.batch import scratch_repository
from sparetime.landing.folder import change_folder
from sparetime.landing.pull_request import push_for_review
from sparetime.landing.undo import Revert
from sparetime.landing.updates import UPDATE
from sparetime.machine import Machine
from sparetime.model.actor import OPERATOR, Actor, operator_only
from sparetime.model.review import LandingStep
from sparetime.model.states import AT_REST, Landing, State, StopReason
from sparetime.model.task import NO_FINISHED_WORK, Key, Start, Task
from sparetime.model.transitions import Transition, WrongState
from sparetime.queue.locks import Locks
from sparetime.queue.steering import Steering
from sparetime.queue.workspaces import SIZE, Workspaces
from sparetime.store.store import Store
from sparetime.workspace.copy import Copy
from sparetime.workspace.git.private_repo import PrivateRepo
from sparetime.workspace.protocol import Work

WORK = ("start_commit", "tip", *SIZE)
# A retry after a discard starts over, with a new conversation.
DISCARDED = {
    "landing": Landing.DISCARDED,
    "start_commit": None,
    "tip": None,
    **dict.fromkeys(SIZE, 0),
    "resumable": False,
    "briefed": False,
    "plan_approved": False,
    "result": None,
    "session_usd": 0,
}


class Review:
    def __init__(
        self, store: Store, machine: Machine, workspaces: Workspaces, locks: Locks, steering: Steering
    ) -> None:
        self._store = store
        self._machine = machine
        self._workspaces = workspaces
        self._locks = locks
        self._steering = steering

    def update(self, key: Key, actor: Actor = OPERATOR) -> Task:
        """Starts a run that merges the base into the task. Its agent is called only if needed."""
        operator_only(actor, "update a task")
        with self._store.write():
            task = self._store.tasks.get(key)
            if not task.workspace.branch:
                raise Conflict(
                    f"Task {task.id} has no branch to update: it works in {task.dir} or on a copy."
                )
            if task.state not in AT_REST:
                raise WrongState(task, "update", AT_REST)
            outcome.refuse_if_no_work(task, "update")
            if self._store.asks.waiting(task.id):
                raise Conflict(
                    f"Task {task.id} waits for your answer. Give that first: `sparetime show {task.id}`."
                )
            is_finished = task.ran_through or task.workspace.landing == Landing.UNDONE
            has_summary = is_finished or task.stop_reason in (StopReason.CONFLICT, StopReason.CHECK_FAILED)
            if is_finished:
                self._store.tasks.update(task.id, mid_turn=False)  # a cancelled follow-up stays cancelled
                self._steering.reopen(task.id, actor)
            else:  # its agent has not finished, and a clean merge must not make it read as done
                self._steering.retry(task.id, actor)
            self._store.reviews.set_step(task.id, LandingStep.UPDATING)
            note = f"It is to be brought up to date with {task.workspace.base}."
            kept = {"result": task.result} if has_summary else None
            self._store.history.record(task.id, actor, UPDATE, note, data=kept)
            self._store.tasks.update(task.id, start=Start.NOW)
            return self._store.tasks.get(task.id)

    def undo(self, key: Key, actor: Actor = OPERATOR) -> Task:
        """Reverts all that the task has landed. It can then be followed up, merged again or discarded."""
        task = self._store.tasks.get(key)
        self._workspaces.own(task)
        if not task.merged:
            later = "Merge or discard its follow-up first." if self._store.landings.latest(task.id) else ""
            raise Conflict(f"Cannot undo task {task.id}: its work is not merged. {later}".strip())
        with self._locks.holding(key, Transition.UNDO, actor, "undone") as task:
            work, detail, fields = self._revert(task)
            with self._locks.concluding(task):
                self._store.landings.mark_undone(task.id)
                fields |= {"landing": Landing.UNDONE, "start_commit": work.start, "tip": work.tip}
                return self._store.tasks.transition(task.id, Transition.UNDO, actor, detail=detail, **fields)

    def pull_request(self, key: Key, actor: Actor = OPERATOR) -> str:
        if isinstance(self._workspaces.own(self._store.tasks.get(key)), Copy):
            raise Conflict(
                "A dry run in a plain folder has no branch to push. Merge it to apply its changes."
            )
        with self._locks.holding(key, Transition.MERGE, actor, "pushed") as task:
            task = self._workspaces.gather(task)
            outcome.refuse_if_no_work(task, "open a pull request for")
            parents = self._workspaces.unmerged_parents(task)
            if unseen := [
                id for id in parents if self._store.tasks.get(id).workspace.landing == Landing.NONE
            ]:
                raise outcome.waiting_for(task, unseen)
            with self._workspaces.in_checkout(task).session() as session:
                start, tip = push_for_review(session, task, list(parents.values()))
                self._store.tasks.update(task.id, start_commit=start, tip=tip)
                text = (
                    task.title,
                    (task.result or task.title) + f"\n\nCloses {task.issue}" * bool(task.issue),
                )
                address = github.open_pull_request(session.source, session.branch.name, session.base, *text)
            # A task that is not done still needs the operator, so it stays in review.
            handed_on = (
                {"landing": Landing.PULL_REQUEST, "detail": address} if task.state == State.DONE else {}
            )
            with self._locks.concluding(task):
                self._store.tasks.change(task.id, actor, "pr", address, pull_request=address, **handed_on)
        return address

    def discard(self, key: Key, actor: Actor = OPERATOR) -> Task:
        """Throws away the work that has not landed. A pushed branch stays on its remote."""
        self._workspaces.own(self._store.tasks.get(key))
        with self._locks.holding(key, Transition.DISCARD, actor, "discarded") as task:
            if task.merged and task.state == State.DONE:
                raise Conflict(f"Task {task.id} is merged already. `sparetime undo {task.id}` reverts it.")
            work = task.workspace
            if work.start_commit and task.host == self._machine.host:
                self._workspaces.own(task).discard()
            note = f"Its last commit was {work.tip}." if work.tip and work.repo and not task.merged else ""
            with self._locks.concluding(task):
                self._steering.withdraw(task)
                self._store.reviews.clear(task.id)
                left = self._left_after_discard(task) | NO_FINISHED_WORK
                return self._store.tasks.transition(task.id, Transition.DISCARD, actor, note, None, **left)

    def revert_of(self, private: PrivateRepo, task: Task) -> Revert:
        branch = self._store.landings.standing(task.id)[-1].target
        return Revert(private, task, branch, self._landed_work(task))

    def _revert(self, task: Task) -> tuple[Work, str, dict[str, Any]]:
        """Returns the task's work as it is afterwards, what happened, and any fields that changed."""
        last = self._landed_work(task)[-1]
        if task.host != self._machine.host and not task.workspace.mirrored:
            raise Conflict(f"Task {task.id} was merged on {task.host}. Run this command there.")
        if isinstance(workspace := self._workspaces.own(task), Copy):
            change_folder(workspace, last.tip, last.start)
            workspace.return_to(last)
            return last, f"Its changes to {task.dir} were taken back.", {}
        with scratch_repository(self._workspaces.checkout(task), self._machine.home.run) as private:
            work, detail = self.revert_of(private, task).land()
            private.hand_over(work.tip)
        return work, detail, {"branch": self._workspaces.in_checkout(task).give_back(work)}

    def _landed_work(self, task: Task) -> list[Work]:
        landings = self._store.landings.standing(task.id)
        spans = [Work(each.start_commit, each.tip) for each in landings if each.start_commit and each.tip]
        if not spans:
            raise Conflict(f"What task {task.id} landed was not recorded. Undo it with `git revert`.")
        return spans

    def _left_after_discard(self, task: Task) -> dict[str, Any]:
        if landed := self._store.landings.latest(task.id):
            return {"landing": Landing.MERGED, **{name: getattr(landed, name) for name in WORK}}
        # A chore's later runs are told what it proposed, so that they do not propose it again.
        return DISCARDED | ({"result": task.result} if task.chore else {})
