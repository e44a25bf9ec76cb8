"""Finds the tasks in review that were merged by hand, or that conflict with their base or each other."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sparetime.errors import SparetimeError
from sparetime.landing import github
from sparetime.landing.batch import delete_landed, scratch_repository
from sparetime.landing.detection import Found, find_on_branch
from sparetime.landing.overlap import Bases, Contender, Footprint, rivals
from sparetime.landing.preview import Previews
from sparetime.landing.records import Records
from sparetime.landing.successor import successor_of
from sparetime.machine import Machine
from sparetime.model.actor import RUNNER
from sparetime.model.review import Outlook
from sparetime.model.states import Landing
from sparetime.model.task import Task
from sparetime.queue.lineage import work_of
from sparetime.queue.workspaces import Workspaces, size_of
from sparetime.store.store import Store
from sparetime.workspace.git.diffs import file_changes
from sparetime.workspace.git.private_repo import PrivateRepo
from sparetime.workspace.git.repository import Repository, RepositoryGone
from sparetime.workspace.protocol import FileChange, Work

MOST_PULL_REQUESTS = 300


class Seen(NamedTuple):
    task: Task
    outlook: Outlook
    contender: Contender | None = None


class Survey:
    def __init__(self, store: Store, machine: Machine, workspaces: Workspaces, records: Records) -> None:
        self._store = store
        self._machine = machine
        self._workspaces = workspaces
        self._previews = Previews(store, workspaces)
        self._records = records

    def repository(self, repo: Path, ids: Sequence[int]) -> None:
        """A task that git cannot read is passed over: its own commands say what is wrong with it."""
        with suppress(SparetimeError), scratch_repository(repo, self._machine.home.run) as private:
            bases, outlooks, contenders = Bases(private), dict[Task, Outlook](), list[Contender]()
            for task in filter(None, map(self._store.tasks.find, ids)):  # parents are older, so come first
                with suppress(SparetimeError):
                    if seen := self._untouched(bases, task) or self._look_at(private, task):
                        outlooks[seen.task] = seen.outlook
                        contenders += [seen.contender] if seen.contender else []
            pairs = [{*pair} for pair in rivals(private, contenders)]
            for task, outlook in outlooks.items():
                others = sorted(other for pair in pairs if task.id in pair for other in pair - {task.id})
                self._note(task, outlook._replace(conflicts_with=others))

    def unmerged_parents(self, private: PrivateRepo, task: Task, but: Collection[int]) -> list[int]:
        """The tasks that must land before this one. Any that the user has merged are recorded as such."""
        for id, parent in self._workspaces.unmerged_parents(task).items():
            if id not in but and all(private.git.resolve(*parent.work)):
                other = self._store.tasks.get(id)
                if found := find_on_branch(private, parent.work, str(task.workspace.base), None):
                    self._records.merged_by_hand(other, found)
        return [id for id in self._workspaces.unmerged_parents(task) if id not in but]

    def after_killed_merge(self, task: Task) -> None:
        """Puts the checkout right, and records the task as merged if its base had moved by then."""
        with scratch_repository(self._workspaces.checkout(task), self._machine.home.run) as private:
            assert private.source
            work = work_of(task) if task.dry_run else self._work(private, task)
            if work and (found := _find(private, task, work)) and self._records.merged_by_hand(task, found):
                self._workspaces.clear_landed(task)
                branch = self._workspaces.in_checkout(task).task_branch(private)
                delete_landed(private.source, [] if task.dry_run else [(branch, work.tip)])

    def before_run(self, task: Task) -> Task:
        """The task with a base that exists, and merged if the user has merged it meanwhile."""
        if not task.workspace.repo or task.workspace.mirrored:
            return task
        source = Repository(self._workspaces.project(task))
        if not task.workspace.files_changed and source.has_base(str(task.workspace.base)):
            return task
        with scratch_repository(source.path, self._machine.home.run) as private:
            task = self.with_base(private, task)
            work = None if task.merged or task.dry_run else self._work(private, task)
            if (
                work
                and not self._workspaces.own(task).root.exists()
                and (found := _find(private, task, work))
            ):
                self._records.merged_meanwhile(task, found)
        return self._store.tasks.get(task.id)

    def with_base(self, private: PrivateRepo, task: Task) -> Task:
        """If the task's base branch is gone, it gets the branch that the base was merged into."""
        assert private.source
        base = str(task.workspace.base)
        if private.source.has_base(base) or not (
            new := successor_of(private, base, task.workspace.base_commit)
        ):
            return task
        note = f"Its base {base} is gone, so it follows that branch's work to {new}."
        return self._store.tasks.change(task.id, RUNNER, "note", note, base=new)

    def pull_requests(self) -> None:
        """Asks GitHub which pull requests were merged, which git shows only after the user's next fetch."""
        for watched in self._store.reviews.watched(self._machine.host, MOST_PULL_REQUESTS):
            task = self._store.tasks.get(watched.id)
            address, stored = task.workspace.pull_request, work_of(task)
            if task.workspace.landing == Landing.PULL_REQUEST and address and stored:
                with suppress(RepositoryGone):
                    source = Repository(self._workspaces.checkout(task))
                    if commit := github.merge_commit_of(source, address):
                        self._records.merged_by_hand(task, Found(str(task.workspace.base), commit, stored))

    def _untouched(self, bases: Bases, task: Task) -> Seen | None:
        """The short way, for a task that nothing has happened to."""
        footprint = _footprint(self._workspaces.saved(task)[0])
        if task.dry_run or self._workspaces.unmerged_parents(task) or not bases.leave_alone(task, footprint):
            return None
        return Seen(task, Outlook(), Contender(task, str(task.workspace.tip), footprint))

    def _look_at(self, private: PrivateRepo, task: Task) -> Seen | None:
        task = self.with_base(private, task)
        if task.dry_run:
            with self._previews.of(task) as preview:
                return preview and Seen(task, Outlook(preview.conflicts, (), preview.waits_for))
        branch = self._workspaces.in_checkout(task).task_branch(private)
        if not (work := branch.work(str(task.workspace.base))):
            return None
        if found := _find(private, task, work):
            self._records.merged_by_hand(task, found)
            return None
        preview = self._previews.of_work(private, task, work)
        changes = file_changes(private.git, preview.before, preview.after)
        self._records.amend(task, branch=branch.name, **(size_of(changes) if changes else {}))
        outlook = Outlook(preview.conflicts, (), preview.waits_for)
        if preview.conflicts:
            return Seen(task, outlook)
        result = private.commit(preview.after, [preview.before], "")
        return Seen(task, outlook, Contender(task, result, _footprint(changes), preview.waits_for))

    def _work(self, private: PrivateRepo, task: Task) -> Work | None:
        return self._workspaces.in_checkout(task).task_branch(private).work(str(task.workspace.base))

    def _note(self, task: Task, outlook: Outlook) -> None:
        if list(map(list, self._store.reviews.get(task.id).outlook)) == list(map(list, outlook)):
            return
        with self._store.write():
            if self._records.is_unchanged(task):
                self._store.reviews.set_outlook(task.id, outlook)
                self._store.history.record(task.id, RUNNER, "outlook", _in_words(task, outlook))


def _find(private: PrivateRepo, task: Task, work: Work) -> Found | None:
    return find_on_branch(private, work, str(task.workspace.base), work_of(task))


def _footprint(changes: Sequence[FileChange]) -> Footprint:
    return Footprint.of([path for each in changes for path in (each.path, each.old_path) if path])


def _in_words(task: Task, outlook: Outlook) -> str:
    said = outlook.in_words(str(task.workspace.base))
    return f"It {said}." if said else "Nothing is in its way now."
