"""What the operator does with a task's work: read the diff, merge it, open a pull request, or discard it."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from sparetime.errors import Conflict
from sparetime.tasks.moves import check_move, operator_only
from sparetime.tasks.records import OPERATOR, Actor, Task
from sparetime.tasks.table import Key
from sparetime.workspace.branch import Branch
from sparetime.workspace.copy import Copy
from sparetime.workspace.folders import delete
from sparetime.workspace.placeholders import clear_litter, note_absent
from sparetime.workspace.protocol import FileChange, Merged, Workspace

if TYPE_CHECKING:
    from sparetime.tasks.queue import Queue


class Review:
    def __init__(self, queue: "Queue") -> None:
        self._queue = queue

    def workspace(self, task: Task) -> Workspace | None:
        """None for a task that works in place."""
        home = self._queue.home.workspace(task.id)
        if task.repo and task.branch and task.base:
            subdir = Path(task.dir).relative_to(task.repo)
            below = str(subdir) if subdir.parts else ""
            return Branch(Path(task.repo), task.branch, task.base, home, below, private=bool(task.dry_run))
        return Copy(Path(task.dir), home) if task.dry_run else None

    def open(self, task: Task) -> Workspace | None:
        """Makes the workspace ready, from the results of the task's parents the first time."""
        if workspace := self.workspace(task):
            parents = self._queue.dependencies.parents(task.id)
            tips = [parent.tip for parent in parents if parent.tip and parent.repo in (task.repo, None)]
            opened = workspace.open(tips if task.repo else [], task.start_commit)
            set_up = task.set_up and not opened.fresh
            self._queue.tasks.update(task.id, start_commit=opened.start, set_up=set_up)
        else:
            note_absent(Path(task.dir), self._absent(task))
        return workspace

    def save(self, task: Task) -> None:
        """Puts whatever is in the workspace on the task's branch."""
        workspace = self.workspace(task)
        if not workspace or not task.start_commit or not workspace.root.exists():
            return
        tip = workspace.save(f"{task.title}\n\nSparetime task {task.id}.")
        changes = workspace.changes(task.start_commit, tip) if tip else []
        self._queue.tasks.update(
            task.id,
            # A task that changed nothing still hands on what its parents did.
            tip=tip or (task.start_commit if task.repo else None),
            files_changed=len(changes),
            lines_added=sum(change.added for change in changes),
            lines_removed=sum(change.removed for change in changes),
        )

    def tidy(self, task: Task) -> None:
        """After a run in place, once its processes are gone."""
        clear_litter(Path(task.dir), self._absent(task))

    def close(self, task: Task) -> None:
        """Removes a workspace whose work is saved. It comes back for a follow-up."""
        home = self._queue.home.workspace(task.id)
        if (workspace := self.workspace(task)) and (kept := workspace.remove()):
            note = f"No commit could hold these folders, so they are kept: {', '.join(map(str, kept))}"
            self._queue.history.record(task.id, OPERATOR, "note", note)
        self.tidy(task)
        delete(home / "scratch")
        with suppress(OSError):
            home.rmdir()

    def forget(self, task: Task) -> None:
        """For a task that is removed. Its branch stays, with all that its workspace held."""
        if task.start_commit and (workspace := self.workspace(task)):
            workspace.discard() if task.dry_run else self.save(task)
        delete(self._queue.home.workspace(task.id) / "inbox")
        self.close(task)

    def diff(self, key: Key) -> str:
        task, workspace = self._own(key)
        return workspace.diff(task.start_commit, _landed(task)) if task.start_commit else ""

    def changes(self, key: Key) -> list[FileChange]:
        task, workspace = self._own(key)
        return workspace.changes(task.start_commit, _landed(task)) if task.start_commit else []

    def saved_changes(self, key: Key) -> list[FileChange]:
        task, workspace = self._own(key)
        return workspace.changes(task.start_commit, task.tip) if task.start_commit and task.tip else []

    def merge(self, key: Key, actor: Actor = OPERATOR) -> Merged:
        task, workspace = self._with_work(key, "merge")
        check_move(task, "merge", actor)
        merged = workspace.merge(f"Merge task {task.id}: {task.title}")
        with self._queue.db.write():
            self._queue.asks.withdraw(task.id)
            self._queue.tasks.move(
                task.id, "merge", actor, reason="merged", detail=f"Merged into {merged.into}."
            )
        return merged

    def pull_request(self, key: Key, actor: Actor = OPERATOR) -> str:
        operator_only(actor, "open a pull request")
        task, workspace = self._with_work(key, "open a pull request for")
        check_move(task, "merge", actor)
        address = workspace.pull_request(task.title, task.result or task.title)
        self._queue.tasks.change(task.id, actor, "pr", address)
        return address

    def discard(self, key: Key, actor: Actor = OPERATOR) -> Task:
        task, workspace = self._own(key)
        if task.reason == "merged":
            raise Conflict(f"Task {task.id} is merged already. Undo it with `git revert`.")
        note = f"Its last commit was {task.tip}." if task.tip and task.repo else ""
        gone = dict.fromkeys(("files_changed", "lines_added", "lines_removed", "resumable", "briefed"), 0)
        with self._queue.db.write():
            self._queue.withdraw(task)
            task = self._queue.tasks.move(
                task.id, "discard", actor, note, None, reason="discarded", start_commit=None, tip=None, **gone
            )
        workspace.discard()
        return task

    def _absent(self, task: Task) -> Path:
        return self._queue.home.workspace(task.id) / "absent"

    def _own(self, key: Key) -> tuple[Task, Workspace]:
        task = self._queue.tasks.get(key)
        if not (workspace := self.workspace(task)):
            raise Conflict(f"Task {task.id} works in place, so its changes are in {task.dir} already.")
        return task, workspace

    def _with_work(self, key: Key, action: str) -> tuple[Task, Workspace]:
        task, workspace = self._own(key)
        if task.reason == "merged":
            raise Conflict(f"Cannot {action} task {task.id}: it is merged already.")
        if task.state not in ("running", "pending") and not task.files_changed:
            raise Conflict(f"Cannot {action} task {task.id}: it has changed nothing.")
        return task, workspace


def _landed(task: Task) -> str | None:
    """A merged task has no branch left, only its last commit."""
    return task.tip if task.reason == "merged" else None
