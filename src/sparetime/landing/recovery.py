"""Finishes or rolls back a merge or an undo whose process was killed."""

from contextlib import suppress

from sparetime.errors import SparetimeError
from sparetime.landing.batch import scratch_repository
from sparetime.landing.folder import recover_folder
from sparetime.landing.review import Review
from sparetime.landing.survey import Survey
from sparetime.machine import Machine
from sparetime.model.task import Task
from sparetime.queue.workspaces import Workspaces
from sparetime.workspace.copy import Copy
from sparetime.workspace.folders import delete
from sparetime.workspace.state import load_state


class Recovery:
    def __init__(self, machine: Machine, workspaces: Workspaces, review: Review, survey: Survey) -> None:
        self._machine = machine
        self._workspaces = workspaces
        self._review = review
        self._survey = survey

    def after_kill(self, task: Task) -> None:
        """For a task as it was while it was locked. If this fails, the next merge tries again."""
        with suppress(SparetimeError, OSError):
            if isinstance(workspace := self._workspaces.of(task), Copy):
                recover_folder(workspace)
            elif task.locked_for == "merged":
                if workspace and not ((state := load_state(workspace.home)) and state.present):
                    delete(workspace.root.parent)  # the clone that its check ran in
                self._survey.after_killed_merge(task)
            elif task.locked_for == "undone":
                with scratch_repository(self._workspaces.checkout(task), self._machine.home.run) as private:
                    has_landed = self._review.revert_of(private, task).on_branch()
                if has_landed:
                    self._review.undo(task.id)
