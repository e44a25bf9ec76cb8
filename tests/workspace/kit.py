"""Landing and reading a workspace's work with git alone, below the queue."""

from sparetime.errors import Conflict
from sparetime.landing.batch import Batch, delete_landed, scratch_repository
from sparetime.landing.commits import Description
from sparetime.model.merge_style import MergeStyle
from sparetime.workspace.git.diffs import patch
from sparetime.workspace.git.merging import MergeConflict


def save(workspace, message="Work"):
    """The commit that holds the saved work, if there is any."""
    work = workspace.save(message)
    return work and work.tip


def work_of(workspace):
    with workspace.session() as session:
        return session.current_work()


def diff(workspace, start):
    with workspace.session() as session:
        work = session.current_work()
        return patch(session.private.git, start, work.tip).text if work else ""


def merge(workspace, style=MergeStyle.MERGE):
    """Returns the commit that the base is at afterwards, and its branch."""
    workspace.save("Work")
    with workspace.session() as session:
        if not (work := session.saved_work(whole=True)):
            raise Conflict("There is nothing to merge.")
        if workspace.dry_run:
            session.private.hand_over(*work)
    with scratch_repository(workspace.repo, workspace.home.parent) as private:
        batch = Batch(private, workspace.base)
        if (result := batch.result_of(work)).conflicts:
            raise MergeConflict(result.conflicts)
        batch.add(batch.candidate(result, style, Description(1, "Do it")))
        batch.land()
        workspace.clear_landed()
        delete_landed(private.source, [(workspace.task_branch(private), work.tip)])
        return batch.head, batch.target.branch
