"""What a task must pass before it may join a batch that lands."""

from collections.abc import Callable, Collection
from functools import partial
from typing import NamedTuple

from sparetime.context.project import project_settings
from sparetime.errors import Conflict
from sparetime.landing import outcome
from sparetime.landing.batch import Batch
from sparetime.landing.commits import Description
from sparetime.landing.detection import Found, find_in_result
from sparetime.landing.records import Records
from sparetime.landing.result import Result
from sparetime.landing.survey import Survey
from sparetime.landing.trial import Trial
from sparetime.model.review import MergeRequest
from sparetime.model.task import Task
from sparetime.queue.lineage import work_of
from sparetime.queue.workspaces import Workspaces
from sparetime.workspace.branch.task_branch import TaskBranch
from sparetime.workspace.protocol import Work

OnCheck = Callable[[Task], None]


class Passed(NamedTuple):
    found: Found
    """Where its work is once the batch has landed."""
    branch: TaskBranch | None
    """None for a dry run."""
    tip: str
    is_new: bool = True
    """False if the base had the work already."""


class Gate:
    """`on_check` is told when a task's check begins."""

    def __init__(
        self, workspaces: Workspaces, records: Records, survey: Survey, trial: Trial, on_check: OnCheck
    ) -> None:
        self._records = records
        self._survey = survey
        self._workspaces = workspaces
        self._trial = trial
        self._on_check = on_check

    def admit(
        self, batch: Batch, task: Task, request: MergeRequest, ahead: Collection[int], behind: Task | None
    ) -> Passed:
        """Adds the task to the batch, in which the tasks `ahead` are already, or raises with the reason."""
        task = self._workspaces.gather(task)
        outcome.refuse_if_no_work(task, "merge")
        branch, work = self._work(batch, task)
        outcome.refuse_if_changed(task, request.tip, work.tip)
        result, target = batch.result_of(work), batch.target.branch
        may_be_there = result.conflicts or result.tree == batch.tree_of(result.before)
        if may_be_there and (found := find_in_result(batch.private, result, target, work_of(task) or work)):
            return Passed(found, branch, work.tip, is_new=False)
        if parents := self._survey.unmerged_parents(batch.private, task, but=ahead):
            raise outcome.waiting_for(task, parents)
        if result.conflicts:
            raise outcome.in_conflict(task, target, result.conflicts)
        if marked := batch.files_with_markers(result):
            raise outcome.with_markers(task, marked)
        settings = project_settings(self._workspaces.folder(task))
        candidate = batch.candidate(result, request.style or settings.merge, Description.of(task))
        if request.check and self._trial.has_check(task, settings) and self._is_unchecked(task, result):
            if not ahead:  # spares the user a long check that could lead nowhere
                batch.refuse_if_blocked(candidate)
            self._on_check(task)
            following = work_of(behind) if behind else None
            for_next = partial(batch.look_ahead, candidate, following) if following else None
            if failure := self._trial.check(task, candidate, settings, for_next):
                raise outcome.failing_check(task, target, *failure)
        batch.add(candidate)
        return Passed(Found(target, candidate.commits.tip, candidate.commits), branch, work.tip)

    def close(self) -> None:
        """Ends all that the checks have started. It can admit more tasks afterwards."""
        self._trial.close()

    def _is_unchecked(self, task: Task, result: Result) -> bool:
        checked = result.history.commits.get(str(self._records.last_checked(task)))
        return not checked or checked.tree != result.tree

    def _work(self, batch: Batch, task: Task) -> tuple[TaskBranch | None, Work]:
        workspace, branch = self._workspaces.in_checkout(task), None
        if task.dry_run:
            with workspace.session() as session:
                if work := session.saved_work():
                    session.private.hand_over(*work)
        else:
            branch = workspace.task_branch(batch.private)
            work = branch.work(workspace.base, whole=True)
        if not work:
            raise Conflict(
                f"The work of task {task.id} is not in {workspace.repo}. "
                f"If the project has moved, say where with `sparetime edit {task.id} --dir NEW`."
            )
        return branch, work
