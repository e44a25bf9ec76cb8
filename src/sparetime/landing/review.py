"""What the operator does with a task's work: read the diff, merge it, open a pull request, or discard it."""

from pathlib import Path
from typing import Any

from sparetime.errors import Conflict
from sparetime.machine import Machine
from sparetime.model.actor import OPERATOR, Actor
from sparetime.model.states import Landing, State
from sparetime.model.task import Key, Task
from sparetime.model.transitions import Transition
from sparetime.queue.locks import Locks
from sparetime.queue.steering import Steering
from sparetime.queue.workspaces import SIZE, Workspaces
from sparetime.store.store import Store
from sparetime.workspace.protocol import FileChange, Merged, Workspace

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

    def diff(self, key: Key) -> str:
        workspace = self._workspace(task := self._store.tasks.get(key))
        if task.workspace.start_commit and task.host != self._machine.host:
            return self._workspaces.saved(task)[1]
        return workspace.diff(*shown) if (shown := self._commits_to_show(task, workspace)) else ""

    def changes(self, key: Key) -> list[FileChange]:
        workspace = self._workspace(task := self._store.tasks.get(key))
        if task.workspace.start_commit and task.host != self._machine.host:
            return self._workspaces.saved(task)[0]
        return workspace.changes(*shown) if (shown := self._commits_to_show(task, workspace)) else []

    def merge(self, key: Key, actor: Actor = OPERATOR) -> Merged:
        self._workspace(self._store.tasks.get(key))
        with self._locks.holding(key, Transition.MERGE, actor, "merged") as task:
            merged = self._in_checkout(task, "merge").merge(f"Merge task {task.id}: {task.title}")
            with self._locks.concluding(task):
                self._steering.withdraw(task)
                self._store.landings.add(task.id, merged.into, merged.commit)
                self._store.tasks.transition(task.id, Transition.MERGE, actor, landing=Landing.MERGED)
        return merged

    def pull_request(self, key: Key, actor: Actor = OPERATOR) -> str:
        self._workspace(self._store.tasks.get(key))
        with self._locks.holding(key, Transition.MERGE, actor, "pushed") as task:
            workspace = self._in_checkout(task, "open a pull request for")
            address = workspace.pull_request(task.title, task.result or task.title)
            # A task that is not done still needs the operator, so it stays in review.
            handed_on = (
                {"landing": Landing.PULL_REQUEST, "detail": address} if task.state == State.DONE else {}
            )
            with self._locks.concluding(task):
                self._store.tasks.change(task.id, actor, "pr", address, **handed_on)
        return address

    def discard(self, key: Key, actor: Actor = OPERATOR) -> Task:
        """Throws away the work that has not landed. A pushed branch, or one on another host, stays."""
        self._workspace(self._store.tasks.get(key))
        with self._locks.holding(key, Transition.DISCARD, actor, "discarded") as task:
            if task.merged and task.state == State.DONE:
                raise Conflict(f"Task {task.id} is merged already. Undo it with `git revert`.")
            work = task.workspace
            if work.start_commit and task.host == self._machine.host:
                self._workspace(task).discard()
            note = f"Its last commit was {work.tip}." if work.tip and work.repo and not task.merged else ""
            with self._locks.concluding(task):
                self._steering.withdraw(task)
                left = self._left_after_discard(task)
                return self._store.tasks.transition(task.id, Transition.DISCARD, actor, note, None, **left)

    def _left_after_discard(self, task: Task) -> dict[str, Any]:
        if landed := self._store.landings.latest(task.id):
            return {"landing": Landing.MERGED, **{name: getattr(landed, name) for name in WORK}}
        return DISCARDED

    def _commits_to_show(self, task: Task, workspace: Workspace) -> tuple[str, str | None] | None:
        """Where the diff begins and ends. A merged task shows what landed, until a follow-up changes more."""
        start = task.workspace.start_commit
        if task.merged and not (start and task.state == State.RUNNING and workspace.changes(start)):
            landed = self._store.landings.latest(task.id)
            return (landed.start_commit, landed.tip) if landed and landed.start_commit else None
        return (start, None) if start else None

    def _workspace(self, task: Task) -> Workspace:
        if not (workspace := self._workspaces.of(task)):
            raise Conflict(f"Task {task.id} works in place, so its changes are in {task.dir} already.")
        return workspace

    def _in_checkout(self, task: Task, action: str) -> Workspace:
        """The workspace of a task whose work can land, with that work in the user's repository here."""
        if task.merged or not task.workspace.files_changed:
            why = "it is merged already" if task.merged else "it has changed nothing"
            raise Conflict(f"Cannot {action} task {task.id}: {why}.")
        if task.workspace.mirrored and not task.dry_run:
            branch = self._workspaces.branch(task, Path(task.project))
            branch.fetch()
            return branch
        if task.host != self._machine.host:
            raise Conflict(f"The work of task {task.id} is on {task.host}. Run this command there.")
        return self._workspace(task)
