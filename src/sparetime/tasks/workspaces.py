"""Each task's workspace on this host: opening it, saving its work, and clearing it away."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from sparetime.errors import SparetimeError
from sparetime.tasks.records import RUNNER, Task
from sparetime.workspace.branch.workspace import Branch
from sparetime.workspace.copy import Copy
from sparetime.workspace.folders import delete
from sparetime.workspace.git.remote import mirror
from sparetime.workspace.placeholders import clear_litter, note_absent
from sparetime.workspace.protocol import FileChange, Workspace

if TYPE_CHECKING:
    from sparetime.tasks.queue import Queue

LONGEST_SHARED_PATCH = 5_000_000


class Workspaces:
    def __init__(self, queue: "Queue") -> None:
        self._queue = queue

    def of(self, task: Task) -> Workspace | None:
        """None for a task that works in place."""
        if task.branch:
            return self.branch(task, self.project(task))
        return Copy(Path(task.dir), self._home(task)) if task.dry_run else None

    def branch(self, task: Task, repo: Path) -> Branch:
        subdir = "/".join(Path(task.dir).relative_to(task.project).parts)
        return Branch(
            repo, str(task.branch), str(task.base), self._home(task), subdir, private=bool(task.dry_run)
        )

    def project(self, task: Task) -> Path:
        """The user's repository or folder, or this host's clone of its remote."""
        if not task.mirrored:
            return Path(task.project)
        digest = hashlib.sha256(str(task.remote).encode()).hexdigest()[:16]
        return self._queue.home.data / "mirrors" / digest / f"{Path(task.project).name}.git"

    def settings_folder(self, task: Task) -> Path:
        """Where to find `.agent/`: in the user's checkout, if this host has it."""
        workspace = self.of(task)
        return workspace.cwd if task.mirrored and workspace else Path(task.dir)

    def open(self, task: Task) -> Workspace | None:
        """Makes the workspace ready, from the results of the task's parents the first time."""
        if task.mirrored:
            mirror(str(task.remote), self.project(task))
        workspace = self.of(task)
        if not workspace:
            note_absent(Path(task.dir), self._home(task) / "absent")
            return None
        if isinstance(workspace, Branch) and not task.start_commit and workspace.exists():
            # Another queue, or one that was deleted, has had a task of this number here.
            task = task._replace(branch=f"{task.branch}-{task.uuid[:6]}")
            workspace = self.branch(task, workspace.repo)
        opened = workspace.open(
            [] if task.start_commit and task.briefed else self._parents(task), task.start_commit
        )
        set_up = task.set_up and not opened.fresh
        self._queue.tasks.update(task.id, branch=task.branch, start_commit=opened.start, set_up=set_up)
        return workspace

    def save(self, task: Task) -> None:
        """Puts whatever is in the workspace on the task's branch."""
        workspace = self.of(task)
        if not workspace or not task.start_commit or not workspace.root.exists():
            return
        tip = workspace.save(f"{task.title}\n\nSparetime task {task.id}.")
        changes = workspace.changes(task.start_commit, tip) if tip else []
        if tip and task.mirrored and not task.dry_run:
            workspace.push()
        patch = workspace.diff(task.start_commit, tip) if tip and self._queue.db.shared else ""
        with self._queue.db.write():
            if self._queue.tasks.get(task.id).host != task.host:
                return  # it was moved meanwhile
            self._queue.tasks.update(
                task.id,
                # A task that changed nothing still hands on what its parents did.
                tip=tip or (task.start_commit if task.repo else None),
                files_changed=len(changes),
                lines_added=sum(change.added for change in changes),
                lines_removed=sum(change.removed for change in changes),
            )
            self._share(task, changes, patch)

    def rescue(self, task: Task) -> None:
        """After a runner's death. If this fails too, the workspace is still there."""
        if task.host == self._queue.host:
            with suppress(SparetimeError, OSError):
                self.tidy(task)
                self.save(task)

    def drop_new_files(self, task: Task) -> None:
        """Deletes the files that have appeared since the last save, such as a check's reports."""
        if not (workspace := self.of(task)) or not (saved := task.tip or task.start_commit):
            return
        for change in workspace.changes(saved):
            path = workspace.root / change.path
            if change.status == "added" and path.parent.resolve().is_relative_to(workspace.root.resolve()):
                delete(path)

    def saved(self, task: Task) -> tuple[list[FileChange], str]:
        """The files of the last save, and if hosts share this queue, its patch."""
        files, patch = self._queue.db.row(
            "SELECT files, patch FROM patches WHERE task_id = :id", id=task.id
        ) or ("[]", '""')
        return [FileChange(*change) for change in json.loads(files)], json.loads(patch)

    def tidy(self, task: Task) -> None:
        """After a run in place, once its processes are gone."""
        clear_litter(Path(task.dir), self._home(task) / "absent")

    def close(self, task: Task) -> None:
        """Removes a workspace whose work is saved. It comes back for a follow-up."""
        if (workspace := self.of(task)) and (kept := workspace.remove()):
            note = f"No commit could hold these folders, so they are kept: {', '.join(map(str, kept))}"
            self._queue.history.record(task.id, RUNNER, "note", note)
        self.tidy(task)
        delete(self._home(task) / "scratch")
        with suppress(OSError):
            self._home(task).rmdir()

    def forget(self, task: Task) -> None:
        """For a task that is removed. Its branch stays, with all that its workspace held."""
        if task.start_commit and (workspace := self.of(task)):
            workspace.discard() if task.dry_run else workspace.save(task.title)
        delete(self._home(task) / "inbox")
        self.close(task)

    def _parents(self, task: Task) -> list[str]:
        """The commits to start from. Those that other hosts pushed are fetched first."""
        tips = []
        for parent in self._queue.dependencies.parents(task.id) if task.repo else ():
            if parent.tip and (parent.repo == task.repo or not parent.state):
                tips.append(parent.tip)
                if not task.mirrored and (pushed := self._queue.tasks.find(parent.id)) and pushed.mirrored:
                    self.branch(pushed, Path(pushed.project)).fetch()
        return tips

    def _share(self, task: Task, changes: list[FileChange], patch: str) -> None:
        if len(patch) > LONGEST_SHARED_PATCH:
            patch = f"{patch[:LONGEST_SHARED_PATCH]}\n[Cut short. The rest is on {task.host}.]\n"
        # As JSON, because a patch may hold bytes that are not text.
        self._queue.db.upsert(
            "patches", "task_id", task_id=task.id, files=json.dumps(changes), patch=json.dumps(patch)
        )

    def _home(self, task: Task) -> Path:
        return self._queue.home.workspace(task.id)
