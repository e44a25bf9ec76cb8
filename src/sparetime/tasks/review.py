"""What the operator does with a task's work: read the diff, merge it, open a pull request, or discard it."""

from pathlib import Path
from typing import TYPE_CHECKING

from sparetime.errors import Conflict
from sparetime.tasks.moves import check_move
from sparetime.tasks.records import OPERATOR, Actor, Task
from sparetime.tasks.table import Key
from sparetime.workspace.protocol import FileChange, Merged, Workspace

if TYPE_CHECKING:
    from sparetime.tasks.queue import Queue

# A retry after a discard starts over, with a new conversation.
NO_WORK = {"start_commit": None, "tip": None, "files_changed": 0, "lines_added": 0, "lines_removed": 0}
NO_CONVERSATION = {
    "resumable": False,
    "briefed": False,
    "plan_approved": False,
    "result": None,
    "session_usd": 0,
}


class Review:
    def __init__(self, queue: "Queue") -> None:
        self._queue = queue
        self._workspaces = queue.workspaces

    def diff(self, key: Key) -> str:
        task, workspace = self._own(key)
        if not task.start_commit:
            return ""
        if task.host != self._queue.host:
            return self._workspaces.saved(task)[1]
        return workspace.diff(task.start_commit, _landed(task))

    def changes(self, key: Key) -> list[FileChange]:
        task, workspace = self._own(key)
        if not task.start_commit:
            return []
        if task.host != self._queue.host:
            return self._workspaces.saved(task)[0]
        return workspace.changes(task.start_commit, _landed(task))

    def merge(self, key: Key, actor: Actor = OPERATOR) -> Merged:
        task, workspace = self._in_checkout(key, "merge", actor)
        merged = workspace.merge(f"Merge task {task.id}: {task.title}")
        with self._queue.db.write():
            self._queue.withdraw(task)
            self._queue.tasks.move(
                task.id, "merge", actor, reason="merged", detail=f"Merged into {merged.into}."
            )
        return merged

    def pull_request(self, key: Key, actor: Actor = OPERATOR) -> str:
        task, workspace = self._in_checkout(key, "open a pull request for", actor)
        address = workspace.pull_request(task.title, task.result or task.title)
        # A task that is not done keeps its own reason, and so still asks for a look.
        handed_on = {"reason": "pull_request", "detail": address} if task.state == "done" else {}
        self._queue.tasks.change(task.id, actor, "pr", address, **handed_on)
        return address

    def discard(self, key: Key, actor: Actor = OPERATOR) -> Task:
        """A branch that is on another host, or was pushed, stays there."""
        task, workspace = self._own(key)
        if task.merged:
            raise Conflict(f"Task {task.id} is merged already. Undo it with `git revert`.")
        check_move(task, "discard", actor)
        if task.start_commit and task.host == self._queue.host:
            workspace.discard()
        note = f"Its last commit was {task.tip}." if task.tip and task.repo else ""
        with self._queue.db.write():
            self._queue.withdraw(task)
            gone = NO_WORK | NO_CONVERSATION
            return self._queue.tasks.move(task.id, "discard", actor, note, None, reason="discarded", **gone)

    def _own(self, key: Key) -> tuple[Task, Workspace]:
        task = self._queue.tasks.get(key)
        if not (workspace := self._workspaces.of(task)):
            raise Conflict(f"Task {task.id} works in place, so its changes are in {task.dir} already.")
        return task, workspace

    def _in_checkout(self, key: Key, action: str, actor: Actor) -> tuple[Task, Workspace]:
        """A task whose work can land, with that work in the user's repository on this host."""
        task, workspace = self._own(key)
        check_move(task, "merge", actor)
        if task.merged or not task.files_changed:
            why = "it is merged already" if task.files_changed else "it has changed nothing"
            raise Conflict(f"Cannot {action} task {task.id}: {why}.")
        if task.mirrored and not task.dry_run:
            workspace = branch = self._workspaces.branch(task, Path(task.project))
            branch.fetch()
        elif task.host != self._queue.host:
            raise Conflict(f"The work of task {task.id} is on {task.host}. Run this command there.")
        return task, workspace


def _landed(task: Task) -> str | None:
    """A merged task has no branch left, only its last commit."""
    return task.tip if task.merged else None
