"""Pushing a task's branch for a pull request, with only the task's own commits, signed if the user signs."""

from collections.abc import Sequence

from sparetime.errors import Conflict
from sparetime.landing import outcome
from sparetime.landing.commits import Description, commit_result, signed
from sparetime.landing.result import result_of
from sparetime.landing.target import base_now
from sparetime.model.merge_style import MergeStyle
from sparetime.model.task import Task
from sparetime.workspace.branch.session import Session
from sparetime.workspace.branch.start import with_parents
from sparetime.workspace.git.merging import files_with_markers
from sparetime.workspace.protocol import Parent, Work


def push_for_review(session: Session, task: Task, parents: Sequence[Parent]) -> Work:
    """Returns the work as it was pushed. `parents` are those that have pull requests of their own."""
    private = session.private
    if session.dry_run:
        raise Conflict("A dry run is never pushed. Merge it, or run the task for real.")
    if not (work := session.saved_work(whole=True)):
        raise Conflict("There is nothing to push: the task changed nothing, or is merged already.")
    base = with_parents(private, base_now(session.source, session.base), parents)
    result = result_of(private, work, base)
    if not result.conflicts and (marked := files_with_markers(private.git, result.before, result.tree)):
        raise outcome.with_markers(task, marked)
    if result.history.can_join_base:
        pushed = signed(private, work, base)
    elif result.conflicts:
        raise outcome.in_conflict(task, session.base, result.conflicts)
    else:  # its history has commits that the base has dropped, which must not be published
        pushed = commit_result(private, result, MergeStyle.REBASE, Description.of(task))
    if pushed != work:
        session.replace_work(work, pushed)
    session.branch.push(pushed.tip)
    return pushed
