"""Each task's workspace on this host: finding it, opening it, saving its work, and clearing it away."""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from sparetime.checks.filters import filter_warnings
from sparetime.checks.warnings import review_warnings
from sparetime.context.project import project_settings
from sparetime.errors import Conflict, SparetimeError, StoreDown
from sparetime.machine import Machine
from sparetime.model.actor import RUNNER
from sparetime.model.states import Landing, State
from sparetime.model.task import NO_FINISHED_WORK, Task, branch_name, checkout_of
from sparetime.queue.lineage import parents_of, work_of
from sparetime.sandbox.dependencies import put_away
from sparetime.sandbox.levels import granted
from sparetime.store.store import Store
from sparetime.store.tables.patches import Patches
from sparetime.workspace.branch.workspace import Branch
from sparetime.workspace.copy import Copy
from sparetime.workspace.folders import delete
from sparetime.workspace.git.remote import mirror
from sparetime.workspace.git.repository import RepositoryGone
from sparetime.workspace.ignored import KEPT, kept_files
from sparetime.workspace.protocol import FileChange, Parent, Work
from sparetime.workspace.reserved import Reserved, clear_litter, note_absent
from sparetime.workspace.state import load_state, set_aside_if_foreign

LONGEST_SHARED_PATCH = 5_000_000
LONGEST_READ_PATCH = 50_000_000
MOST_KEPT_LISTED = 1000
SIZE = ("files_changed", "lines_added", "lines_removed")


class Workspaces:
    def __init__(self, store: Store, machine: Machine) -> None:
        self._store = store
        self._machine = machine
        self._patches = Patches(store.db)

    def of(self, task: Task) -> Branch | Copy | None:
        """None for a task that works in place."""
        if task.workspace.branch:
            return self._branch(task, self.project(task))
        return Copy(Path(task.dir), self._home(task), task.uuid) if task.dry_run else None

    def own(self, task: Task) -> Branch | Copy:
        if not (workspace := self.of(task)):
            raise Conflict(f"Task {task.id} works in place, so its changes are in {task.dir} already.")
        return workspace

    def in_checkout(self, task: Task) -> Branch:
        """The task's branch as the user's repository has it, even if the task ran from a mirror."""
        return self._branch(task, self.project(task) if task.dry_run else self.checkout(task))

    def checkout(self, task: Task) -> Path:
        """The user's repository or folder."""
        return Path(checkout_of(task.project, task.workspace.main_repo))

    def project(self, task: Task) -> Path:
        """What the task works from: the checkout, or this host's clone of its remote."""
        if not task.workspace.mirrored:
            return self.checkout(task)
        digest = hashlib.sha256(str(task.workspace.remote).encode()).hexdigest()[:16]
        return self._machine.home.mirrors / digest / f"{Path(task.project).name}.git"

    def folder(self, task: Task) -> Path:
        """The task's folder in the checkout."""
        return self.checkout(task) / Path(task.dir).relative_to(task.project)

    def settings_folder(self, task: Task) -> Path:
        """Where to find `.agent/`: in the user's checkout, if this host has it."""
        workspace = self.of(task)
        return workspace.cwd if task.workspace.mirrored and workspace else self.folder(task)

    def unmerged_parents(self, task: Task) -> dict[int, Parent]:
        """The tasks that this one builds on whose work has not landed, each after its own parents."""
        parents = parents_of(self._store, task).items()
        return {id: parent for id, parent in parents if parent.work.start and not parent.landed_as}

    def open(self, task: Task, reserved: Reserved) -> Branch | Copy | None:
        """Makes the workspace ready, from the results of the task's parents the first time."""
        if aside := set_aside_if_foreign(
            self._home(task), task.uuid, has_started=bool(task.workspace.start_commit)
        ):
            self._note(task, f"A deleted queue had left a workspace under this number. It is now in {aside}.")
        if not (workspace := self.of(task)):
            note_absent(reserved, Path(task.dir), self._home(task) / "absent")
            return None
        if isinstance(workspace, Branch):
            workspace = self._claim_branch(task)
            self._store.tasks.update(task.id, branch=workspace.name)
        opened = workspace.open(reserved, self.fetched_parents(task))
        set_up = task.workspace.set_up and not opened.fresh
        self._store.tasks.update(task.id, start_commit=opened.start, set_up=set_up)
        return workspace

    def show_users_branches(self, task: Task) -> None:
        """Lets an agent that is at work see the user's branches as they are now, if they can be read."""
        if isinstance(workspace := self.of(task), Branch):
            with suppress(SparetimeError, OSError):
                workspace.show_users_branches()

    def fetched_parents(self, task: Task) -> list[Parent]:
        """The work that the task builds on. What other hosts pushed is fetched first."""
        parents = parents_of(self._store, task)
        for parent in filter(None, map(self._store.tasks.find, parents)):
            if parent.workspace.mirrored and not parent.merged and not task.workspace.mirrored:
                self.in_checkout(parent).fetch()
        return list(parents.values())

    def save(self, task: Task, *, by_hand: bool = False) -> None:
        """Puts whatever is in the workspace on the task's branch. `by_hand` is for the user's own work."""
        workspace = self.of(task)
        if not workspace or not task.workspace.start_commit or not workspace.root.exists():
            return
        as_one_commit = not by_hand and not self._keeps_commits(task)
        work = workspace.save(f"{task.title}\n\nSparetime task {task.id}.", as_one_commit=as_one_commit)
        if work and isinstance(workspace, Branch) and task.workspace.mirrored and not task.dry_run:
            workspace.push()
        self._record(task, workspace, work)

    def rescue(self, task: Task) -> None:
        """After a runner's death. If this fails too, the workspace is still there."""
        if task.host == self._machine.host:
            with suppress(SparetimeError, OSError):
                self.tidy(task)
                self.save(task)

    def return_to_finished_work(self, task: Task) -> None:
        """For a follow-up that is cancelled. What it had changed goes on a branch of its own."""
        start, tip, workspace = task.workspace.finished_start, task.workspace.finished_tip, self.of(task)
        if not start or not tip or not isinstance(workspace, Branch) or task.dry_run:
            return
        has_begun = task.workspace.tip != tip or load_state(workspace.home)
        if has_begun and task.host == self._machine.host and (kept := workspace.go_back_to(Work(start, tip))):
            self._note(task, f"What the cancelled follow-up had changed is on the branch {kept}.")
            if task.workspace.mirrored:
                workspace.push()
            self._record(task, workspace, Work(start, tip))

    def after_cancel(self, task_id: int) -> None:
        """If this fails, the task keeps the note of its finished work, and a merge tries again."""
        task = self._store.tasks.get(task_id)
        if task.state == State.DONE and task.workspace.finished_tip:
            with suppress(SparetimeError, OSError):
                self.return_to_finished_work(task)
                if task.host == self._machine.host:
                    self.close(task)
                self._store.tasks.update(task.id, **NO_FINISHED_WORK)

    def gather(self, task: Task) -> Task:
        """Gets all of a task's work into the user's repository on this host, and rereads the task."""
        if task.workspace.mirrored and not task.dry_run:
            self.in_checkout(task).fetch()
        elif task.host != self._machine.host:
            raise Conflict(f"The work of task {task.id} is on {task.host}. Run this command there.")
        elif task.workspace.finished_tip and task.state == State.DONE:
            self.return_to_finished_work(task)
        elif self.own(task).root.exists():
            self.save(task)
        else:
            return task
        return self._store.tasks.get(task.id)

    def saved(self, task: Task) -> tuple[list[FileChange], str]:
        """The files of the last save, and if hosts share this queue, its patch."""
        files, patch = self._patches.get(task)
        return [FileChange(*change) for change in files], patch

    def tidy(self, task: Task) -> None:
        """After a run in place, once its processes are gone."""
        clear_litter(Path(task.dir), self._home(task) / "absent")

    def close(self, task: Task) -> None:
        """Removes a workspace whose work is saved. It comes back for a follow-up."""
        if task.workspace.start_commit and (workspace := self.of(task)):
            put_away(workspace.root, self._home(task) / "scratch")
            if kept := ", ".join(map(str, workspace.remove())):
                self._note(task, f"No commit could hold these folders, so they are kept: {kept}")
            files, folder = kept_files(self._home(task))[:MOST_KEPT_LISTED], self._home(task) / KEPT
            self._store.checks.update(task.id, kept_files=files, kept_in=str(folder))
        self.tidy(task)
        # What the task installed serves its follow-ups and its landing.
        is_for_review = self._store.tasks.get(task.id).workspace.files_changed
        self._delete_from_home(task, "scratch/tmp" if is_for_review else "scratch")

    def clear_landed(self, task: Task) -> None:
        if task.host == self._machine.host and not task.workspace.mirrored:
            self.own(task).clear_landed()
        self._delete_from_home(task, "scratch")

    def secure(self, task: Task) -> None:
        """Before a task is removed, puts all that its workspace holds on its branch, or refuses."""
        try:
            if not task.dry_run and task.host == self._machine.host:
                self.save(task)
        except StoreDown:
            raise
        except SparetimeError as error:
            where = self.own(task).root
            raise Conflict(
                f"Task {task.id} stays, because its work in {where} cannot be saved. {error}"
            ) from None

    def forget(self, task: Task) -> None:
        """For a task that is removed. Its branch stays."""
        workspace = self.of(task) if task.workspace.start_commit and task.host == self._machine.host else None
        with suppress(RepositoryGone):
            if workspace and task.dry_run:
                workspace.discard()
            elif isinstance(workspace, Branch):
                workspace.remove()
                workspace.unpin()
        self.tidy(task)
        if workspace or not load_state(self._home(task)):
            self._delete_from_home(task, "inbox", "scratch")

    def _keeps_commits(self, task: Task) -> bool:
        """Any agent may commit in its clone. Without the capability, its work is saved as one commit."""
        levels = self._machine.config.levels
        return task.level not in levels or "git_stage_commit" in granted(task, levels)

    def _claim_branch(self, task: Task) -> Branch:
        if task.workspace.mirrored:
            mirror(str(task.workspace.remote), self.project(task))
        name = str(task.workspace.branch)
        if not task.workspace.start_commit and not task.workspace.mirrored:
            name = branch_name(task.id, project_settings(self.folder(task)).branch, task.title)
        branch = self._branch(task, self.project(task), name)
        if task.workspace.mirrored and task.workspace.files_changed and not task.dry_run and not task.merged:
            branch.fetch()
        elif task.merged and not task.workspace.mirrored and not task.dry_run:
            branch.leave_landed()
        branch = branch.claimed()
        if task.workspace.finished_tip and task.workspace.finished_tip == task.workspace.tip:
            with branch.session() as session:  # the user's own commits on it are no part of the follow-up
                if work := session.saved_work():
                    self._store.tasks.update(task.id, finished_tip=work.tip)
        return branch

    def _record(self, task: Task, workspace: Branch | Copy, work: Work | None) -> None:
        changes = workspace.changes(*work) if work else []
        patch, cut = workspace.patch(work, LONGEST_READ_PATCH) if work and changes else ("", False)
        warnings = review_warnings(patch, task.check_command, os.path.relpath(task.dir, task.project))
        warnings += filter_warnings(self.checkout(task), changes)
        shared = patch[:LONGEST_SHARED_PATCH] if self._store.db.shared else ""
        if shared and (cut or shared != patch):
            shared += f"\n[Cut short. The rest is on {task.host}.]\n"
        with self._store.write():
            if (stored := self._store.tasks.get(task.id)).host != task.host:
                return  # it was moved meanwhile
            start = work.start if work else stored.workspace.start_commit
            tip = work.tip if work else start if task.workspace.repo else None
            self._store.tasks.update(
                task.id, start_commit=start, tip=tip, **self._standing(stored, tip, changes)
            )
            self._patches.save(task.id, changes, shared)
            if changes or not task.merged:
                self._store.checks.update(task.id, warnings=warnings)

    def _standing(self, task: Task, tip: str | None, changes: list[FileChange]) -> dict[str, Any]:
        """The work's size and landing. A follow-up that changes nothing leaves both as they were."""
        if not changes and (landed := self._store.landings.latest(task.id)):
            return {"landing": Landing.MERGED, **{name: getattr(landed, name) for name in SIZE}}
        return {
            "landing": task.workspace.landing if tip == task.workspace.tip else Landing.NONE,
            **size_of(changes),
        }

    def _branch(self, task: Task, repo: Path, name: str | None = None) -> Branch:
        return Branch(
            repo=repo,
            name=name or str(task.workspace.branch),
            base=str(task.workspace.base),
            home=self._home(task),
            owner=task.uuid,
            subdir="/".join(Path(task.dir).relative_to(task.project).parts),
            dry_run=bool(task.dry_run),
            stored=None if task.merged else work_of(task),
        )

    def _delete_from_home(self, task: Task, *names: str) -> None:
        for name in names:
            delete(self._home(task) / name)
        with suppress(OSError):
            self._home(task).rmdir()

    def _note(self, task: Task, text: str) -> None:
        self._store.history.record(task.id, RUNNER, "note", text)

    def _home(self, task: Task) -> Path:
        return self._machine.home.workspace(task.id)


def size_of(changes: Sequence[FileChange]) -> dict[str, int]:
    added, removed = sum(each.added for each in changes), sum(each.removed for each in changes)
    return dict(zip(SIZE, (len(changes), added, removed), strict=True))
