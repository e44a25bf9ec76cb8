"""What becomes of one task in the landing queue, and the words for it."""

from collections.abc import Sequence
from typing import NamedTuple

from sparetime.errors import Conflict, SparetimeError
from sparetime.model.review import Problem, ProblemKind, tasks_named
from sparetime.model.task import Task
from sparetime.workspace.git.command import listed


class Outcome(NamedTuple):
    task: Task
    into: str | None = None
    """The branch that it landed on, or the folder that a copy was applied to."""
    commit: str | None = None
    problem: Problem | None = None


class NotLanded(Conflict):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.text)
        self.problem = problem


def problem_of(error: SparetimeError | OSError) -> Problem:
    return error.problem if isinstance(error, NotLanded) else Problem(ProblemKind.REFUSED, str(error))


def refuse_if_no_work(task: Task, action: str) -> None:
    if task.merged or not task.workspace.files_changed:
        why = "it is merged already" if task.merged else "it has changed nothing"
        raise Conflict(f"Cannot {action} task {task.id}: {why}.")


def refuse_if_changed(task: Task, reviewed: str | None, tip: str) -> None:
    if reviewed and reviewed != tip:
        raise Conflict(f"Task {task.id} has changed since you looked at it. Review its diff again.")


def in_conflict(task: Task, branch: str, paths: Sequence[str]) -> NotLanded:
    text = f"Task {task.id} conflicts with {branch} in {listed(paths)}. {_update(task)} settle that."
    return NotLanded(Problem(ProblemKind.CONFLICT, text))


def with_markers(task: Task, paths: Sequence[str]) -> NotLanded:
    text = (
        f"Task {task.id} has conflict markers in {listed(paths)}. {_update(task)} remove them. "
        "If they are meant to be there, give those files another conflict-marker-size in .gitattributes."
    )
    return NotLanded(Problem(ProblemKind.MARKERS, text))


def failing_check(task: Task, branch: str, what: str, output: str) -> NotLanded:
    text = f"With task {task.id} merged into {branch}, {what}. {_update(task)} mend that."
    return NotLanded(Problem(ProblemKind.CHECK, text, output))


def waiting_for(task: Task, parents: Sequence[int]) -> NotLanded:
    ids = " ".join(map(str, (*parents, task.id)))
    text = (
        f"Task {task.id} builds on {tasks_named(parents)}, whose work has not landed. Review that first, "
        f"then land them in order with `sparetime merge {ids}`."
    )
    return NotLanded(Problem(ProblemKind.PARENT, text))


def _update(task: Task) -> str:
    return f"`sparetime update {task.id}` has its agent"
