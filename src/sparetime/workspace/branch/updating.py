"""Merging the base into a task's work. Conflicts are settled in the workspace, and never reach the branch."""

from collections.abc import Sequence

from sparetime.workspace.branch import clone
from sparetime.workspace.branch.session import UNSAVED, Session
from sparetime.workspace.branch.start import parents_conflict, with_adopted, with_parents
from sparetime.workspace.folders import delete, write
from sparetime.workspace.git.command import Git
from sparetime.workspace.git.history import History
from sparetime.workspace.git.merging import Merge, MergeConflict, disowning, files_with_markers, merge
from sparetime.workspace.protocol import Parent, Work
from sparetime.workspace.state import PendingUpdate, State, save_state


def begin_update(session: Session, base_tip: str, parents: Sequence[Parent], message: str) -> Sequence[str]:
    """Merges in an open workspace, and returns git's sentence on each conflict for `finish_update`."""
    work, state, private = session.save(UNSAVED), session.state, session.private
    assert state
    if state.update:
        return state.update.conflicts
    if work is None:
        return []
    try:
        base = with_parents(private, base_tip, parents) or base_tip
    except MergeConflict as conflict:
        raise parents_conflict(session.base, conflict) from None
    history = History(private.git, work, base)
    if history.can_join_base and (history.is_ahead_of_base or history.is_on_base):
        return []
    base = with_adopted(private, base, history.adoptions)
    merged = _labelled_merge(session, work, base)
    if history.can_join_base and not history.adoptions:
        commits, message = [work.tip, base], f"Merge {session.base} into {session.branch.name}"
    else:
        commits = [base]  # the task's history has commits that the base has dropped, which must stay out
    draft = private.commit(merged.tree, commits, message)
    state.update = PendingUpdate(work.tip, base, draft, commits, message, list(merged.notes))
    session.check_out(state, draft)
    if not merged.conflicts:
        _conclude(session, state, draft)
    return merged.notes


def finish_update(session: Session) -> list[str]:
    """Puts the settled merge on the branch, or else returns the files that still have markers."""
    if not (state := session.present) or not (update := state.update):
        return []
    session.finish_checkout()
    if _was_undone(session, state, update):
        state.repo.saved, state.update = update.tip, None
        save_state(session.home, state)
        return []
    session.save(UNSAVED)
    git, saved = session.private.git, state.repo.saved
    if marked := files_with_markers(git, update.base, saved) or _with_dividers(git, update, saved):
        return marked
    tree = session.private.tree(state.repo.saved)
    _conclude(session, state, session.private.commit(tree, update.parents, update.message))
    return []


def _with_dividers(git: Git, update: PendingUpdate, saved: str) -> list[str]:
    """The files that keep a conflict's middle marker. Such a line may also underline a heading."""

    def has_more_than_both_sides(path: str) -> bool:
        versions = git.blobs(f"{commit}:{path}" for commit in (saved, update.tip, update.base))
        now, *before = (version.splitlines().count(b"=======") for version in versions)
        return now > sum(before)

    return list(filter(has_more_than_both_sides, files_with_markers(git, update.base, update.draft)))


def _conclude(session: Session, state: State, commit: str) -> None:
    assert state.update
    work, replaced = Work(state.update.base, commit), state.update.tip
    if not session.dry_run:
        session.publish_submodules(state)
        rewritten = replaced not in state.update.parents
        commit = session.branch.publish(work, replacing=replaced if rewritten else None)
    state.repo.start, state.update = work.start, None
    session.check_out(state, commit)


def _was_undone(session: Session, state: State, update: PendingUpdate) -> bool:
    """Whether the agent has reset its branch to before the merge."""
    head = clone.read_refs(session.root).get("HEAD")
    if head is None or not clone.take_commits(session.private, session.root, [head], state.repo.saved):
        return False
    git = session.private.git
    return not git.contains(head, update.draft) and not git.contains(head, update.base)


def _labelled_merge(session: Session, work: Work, base: str) -> Merge:
    """Git labels the sides of a conflict with the names that it is given, so each side gets a ref."""
    private = session.private
    sides = {"the-base": disowning(private, base, work.start)}
    sides["this-task"] = work.tip
    try:
        for name, commit in sides.items():
            write(private.dir / "refs/heads" / name, f"{commit}\n".encode())
        return merge(private, *sides)
    finally:
        for name in sides:
            delete(private.dir / "refs/heads" / name)
