"""Each task's workspace on this host: opening it, saving its work, and clearing it away."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from sparetime.errors import SparetimeError
from sparetime.machine import Machine
from sparetime.model.actor import RUNNER
from sparetime.model.states import Landing
from sparetime.model.task import Task
from sparetime.store.store import Store
from sparetime.store.tables.patches import Patches
from sparetime.workspace.branch.workspace import Branch
from sparetime.workspace.copy import Copy
from sparetime.workspace.folders import delete
from sparetime.workspace.git.remote import mirror
from sparetime.workspace.placeholders import clear_litter, note_absent
from sparetime.workspace.protocol import FileChange, Workspace

LONGEST_SHARED_PATCH = 5_000_000
SIZE = ("files_changed", "lines_added", "lines_removed")


class Workspaces:
    def __init__(self, store: Store, machine: Machine) -> None:
        self._store = store
        self._machine = machine
        self._patches = Patches(store.db)

    def of(self, task: Task) -> Workspace | None:
        """None for a task that works in place."""
        if task.workspace.branch:
            return self.branch(task, self.project(task))
        return Copy(Path(task.dir), self._home(task)) if task.dry_run else None

    def branch(self, task: Task, repo: Path) -> Branch:
        subdir = "/".join(Path(task.dir).relative_to(task.project).parts)
        return Branch(
            repo,
            str(task.workspace.branch),
            str(task.workspace.base),
            self._home(task),
            subdir,
            private=bool(task.dry_run),
        )

    def project(self, task: Task) -> Path:
        """The user's repository or folder, or this host's clone of its remote."""
        if not task.workspace.mirrored:
            return Path(task.project)
        digest = hashlib.sha256(str(task.workspace.remote).encode()).hexdigest()[:16]
        return self._machine.home.data / "mirrors" / digest / f"{Path(task.project).name}.git"

    def settings_folder(self, task: Task) -> Path:
        """Where to find `.agent/`: in the user's checkout, if this host has it."""
        workspace = self.of(task)
        return workspace.cwd if task.workspace.mirrored and workspace else Path(task.dir)

    def open(self, task: Task) -> Workspace | None:
        """Makes the workspace ready, from the results of the task's parents the first time."""
        if task.workspace.mirrored:
            mirror(str(task.workspace.remote), self.project(task))
        workspace = self.of(task)
        if not workspace:
            note_absent(Path(task.dir), self._home(task) / "absent")
            return None
        if isinstance(workspace, Branch) and not task.workspace.start_commit and workspace.exists():
            # Another queue, or one that was deleted, has had a task of this number here.
            task = task._replace(
                workspace=task.workspace._replace(branch=f"{task.workspace.branch}-{task.uuid[:6]}")
            )
            workspace = self.branch(task, workspace.repo)
        opened = workspace.open(
            [] if task.workspace.start_commit and task.conversation.briefed else self._parents(task),
            task.workspace.start_commit,
        )
        set_up = task.workspace.set_up and not opened.fresh
        self._store.tasks.update(
            task.id, branch=task.workspace.branch, start_commit=opened.start, set_up=set_up
        )
        return workspace

    def save(self, task: Task) -> None:
        """Puts whatever is in the workspace on the task's branch."""
        workspace = self.of(task)
        if not workspace or not task.workspace.start_commit or not workspace.root.exists():
            return
        tip = workspace.save(f"{task.title}\n\nSparetime task {task.id}.")
        changes = workspace.changes(task.workspace.start_commit, tip) if tip else []
        if tip and task.workspace.mirrored and not task.dry_run:
            workspace.push()
        patch = workspace.diff(task.workspace.start_commit, tip) if tip and self._store.db.shared else ""
        with self._store.write():
            if (stored := self._store.tasks.get(task.id)).host != task.host:
                return  # it was moved meanwhile
            # A task that changed nothing still hands on what its parents did.
            tip = tip or (task.workspace.start_commit if task.workspace.repo else None)
            self._store.tasks.update(task.id, tip=tip, **self._standing(stored, tip, changes))
            self._share(task, changes, patch)

    def rescue(self, task: Task) -> None:
        """After a runner's death. If this fails too, the workspace is still there."""
        if task.host == self._machine.host:
            with suppress(SparetimeError, OSError):
                self.tidy(task)
                self.save(task)

    def drop_new_files(self, task: Task) -> None:
        """Deletes the files that have appeared since the last save, such as a check's reports."""
        if not (workspace := self.of(task)) or not (
            saved := task.workspace.tip or task.workspace.start_commit
        ):
            return
        for change in workspace.changes(saved):
            path = workspace.root / change.path
            if change.status == "added" and path.parent.resolve().is_relative_to(workspace.root.resolve()):
                delete(path)

    def saved(self, task: Task) -> tuple[list[FileChange], str]:
        """The files of the last save, and if hosts share this queue, its patch."""
        files, patch = self._patches.get(task)
        return [FileChange(*change) for change in files], patch

    def tidy(self, task: Task) -> None:
        """After a run in place, once its processes are gone."""
        clear_litter(Path(task.dir), self._home(task) / "absent")

    def close(self, task: Task) -> None:
        """Removes a workspace whose work is saved. It comes back for a follow-up."""
        if (workspace := self.of(task)) and (kept := workspace.remove()):
            note = f"No commit could hold these folders, so they are kept: {', '.join(map(str, kept))}"
            self._store.history.record(task.id, RUNNER, "note", note)
        self.tidy(task)
        delete(self._home(task) / "scratch")
        with suppress(OSError):
            self._home(task).rmdir()

    def forget(self, task: Task) -> None:
        """For a task that is removed. Its branch stays, with all that its workspace held."""
        if not self._home(task).exists():
            return
        if task.workspace.start_commit and (workspace := self.of(task)):
            workspace.discard() if task.dry_run else workspace.save(task.title)
        delete(self._home(task) / "inbox")
        self.close(task)

    def _standing(self, task: Task, tip: str | None, changes: list[FileChange]) -> dict[str, Any]:
        """The size of the saved work and what has become of it. A save that changes nothing keeps both."""
        if not changes and (landed := self._store.landings.latest(task.id)):
            return {"landing": Landing.MERGED, **{name: getattr(landed, name) for name in SIZE}}
        return {
            "landing": task.workspace.landing if tip == task.workspace.tip else Landing.NONE,
            "files_changed": len(changes),
            "lines_added": sum(change.added for change in changes),
            "lines_removed": sum(change.removed for change in changes),
        }

    def _parents(self, task: Task) -> list[str]:
        """The commits to start from. Those that other hosts pushed are fetched first."""
        tips = []
        for parent in self._store.dependencies.parents(task.id) if task.workspace.repo else ():
            if parent.tip and (parent.repo == task.workspace.repo or not parent.state):
                tips.append(parent.tip)
                if (
                    not task.workspace.mirrored
                    and (pushed := self._store.tasks.find(parent.id))
                    and pushed.workspace.mirrored
                ):
                    self.branch(pushed, Path(pushed.project)).fetch()
        return tips

    def _share(self, task: Task, changes: list[FileChange], patch: str) -> None:
        if len(patch) > LONGEST_SHARED_PATCH:
            patch = f"{patch[:LONGEST_SHARED_PATCH]}\n[Cut short. The rest is on {task.host}.]\n"
        self._patches.save(task.id, changes, patch)

    def _home(self, task: Task) -> Path:
        return self._machine.home.workspace(task.id)
