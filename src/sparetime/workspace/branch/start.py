"""The commit that a task starts from: its base, with the work of the tasks that it depends on."""

from collections.abc import Sequence
from pathlib import Path

from sparetime.errors import Conflict, NotFound
from sparetime.workspace.branch.session import Session
from sparetime.workspace.git.diffs import literally, steps_between
from sparetime.workspace.git.history import ADOPTED, Commit, History
from sparetime.workspace.git.merging import MergeConflict, apply_change, apply_work
from sparetime.workspace.git.private_repo import PrivateRepo
from sparetime.workspace.git.repository import Repository
from sparetime.workspace.git.snapshot import stage
from sparetime.workspace.protocol import Parent, Work
from sparetime.workspace.reserved import Reserved


def starting_point(session: Session, parents: Sequence[Parent], reserved: Reserved) -> str:
    private, source, base, subdir = session.private, session.source, session.base, session.subdir
    try:
        # Asking again raises if the base is gone, and not just without a commit.
        tip = with_parents(private, session.base_tip or source.base_tip(base), parents)
    except MergeConflict as conflict:
        raise parents_conflict(base, conflict) from None
    if tip is None:
        return _adopt(source, private, None, "", reserved)
    if Path(subdir).parts and not source.bare and not _tracks(source, private, tip, subdir):
        return _adopt(source, private, tip, subdir, reserved)
    return tip


def with_parents(private: PrivateRepo, tip: str | None, parents: Sequence[Parent]) -> str | None:
    """`tip` with the own changes of each parent that it lacks. Raises MergeConflict."""
    for work, landed_as in parents:
        *found, landed = private.git.resolve(work.start or work.tip, work.tip, landed_as or work.tip)
        if tip and landed and private.git.contains(tip, landed):
            continue
        if not all(found):
            raise NotFound(
                f"The result {work.tip[:12]} of a task that this one depends on is no longer in the "
                "repository. Rerun that task, or drop it with `sparetime edit ID --depends-on`."
            )
        if not work.start:  # the task was removed, and only its tip is known
            work = Work(private.git.text("merge-base", tip or work.tip, work.tip), work.tip)
        history = History(private.git, work, tip)
        if tip is None or (history.can_join_base and history.is_ahead_of_base):
            tip = work.tip
        else:
            tree = apply_work(private, work, with_adopted(private, tip, history.adoptions)).clean_tree()
            tip = private.commit(tree, [tip, work.tip], "Merge the result of an earlier task")
    return tip


def parents_conflict(base: str, conflict: MergeConflict) -> Conflict:
    return Conflict(
        f"The tasks that this one depends on conflict with each other or with {base} in {conflict.files}. "
        "Land them first, with `sparetime merge` and `sparetime update`, then retry this one."
    )


def with_adopted(private: PrivateRepo, tip: str, adoptions: Sequence[Commit]) -> str:
    """`tip` with the untracked files that a task found, unless the user has begun to track them since."""
    for adoption in adoptions:
        tracked = private.git.records("ls-tree", "-r", "-z", "--name-only", tip)
        if steps_between(private.git, adoption.id).keys().isdisjoint(tracked):
            old = adoption.parents[0] if adoption.parents else private.empty_commit()
            merged = apply_change(private, old, adoption.id, tip)
            tip = tip if merged.conflicts else private.commit(merged.tree, [tip], ADOPTED)
    return tip


def _tracks(source: Repository, private: PrivateRepo, tip: str, subdir: str) -> bool:
    """A folder that is committed on another branch than the base does not count as untracked."""
    commits = filter(None, (tip, *source.git.resolve("HEAD")))
    return any(private.git.text("ls-tree", commit, "--", *literally([subdir])) for commit in commits)


def _adopt(source: Repository, private: PrivateRepo, tip: str | None, subdir: str, reserved: Reserved) -> str:
    """Commits the files as they are, since git has no version of them to start from."""
    with private.briefly_on(source.path) as git:
        git.run("read-tree", tip or "--empty")
        stage(git, source.path, reserved, below=subdir)
        tree = git.text("write-tree")
        private.refuse_unfiltered(git, tip or git.text("mktree"), tree)
        return private.extend([tip] if tip else [], tree, ADOPTED)
