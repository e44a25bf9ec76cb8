"""The two sides of a task's diff: its base as it is now, and what landing the task would make of that."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from sparetime.errors import NotFound
from sparetime.landing.result import adopted_files, result_of
from sparetime.landing.target import base_now
from sparetime.model.states import State
from sparetime.model.task import Task
from sparetime.queue.workspaces import Workspaces
from sparetime.store.store import Store
from sparetime.workspace.branch.start import with_parents
from sparetime.workspace.copy import Copy
from sparetime.workspace.git.merging import MergeConflict
from sparetime.workspace.git.private_repo import PrivateRepo
from sparetime.workspace.protocol import Work


class Preview(NamedTuple):
    private: PrivateRepo
    """The git folder that holds the two sides, for as long as the preview is open."""
    work: Work
    before: str
    after: str
    """A tree. Work that conflicts has no result yet, so its sides are those of the task's own changes."""
    conflicts: Sequence[str] = ()
    waits_for: Sequence[int] = ()
    """Tasks that must land first. `before` has their work."""
    adopted: Sequence[str] = ()
    """Untracked files of the user's that land with the task. `before` has them too."""


class Previews:
    def __init__(self, store: Store, workspaces: Workspaces) -> None:
        self._store = store
        self._workspaces = workspaces

    @contextmanager
    def of(self, task: Task) -> Iterator[Preview | None]:
        """With any edits that a running agent has not saved. A merged task shows what landed."""
        workspace = self._workspaces.own(task)
        if isinstance(workspace, Copy):
            with workspace.session() as (private, state):
                work = workspace.current_work(private, state)
                yield Preview(private, work, *work) if work else self._landed(private, task)
            return
        with workspace.session() as session:
            work = session.current_work() if not task.merged or task.state == State.RUNNING else None
            if work and (not task.merged or session.private.differ(*work)):
                yield self.of_work(session.private, task, work)
            else:
                yield self._landed(session.private, task)

    def of_work(self, private: PrivateRepo, task: Task, work: Work) -> Preview:
        assert private.source
        parents = self._workspaces.unmerged_parents(task)
        own_changes = Preview(private, work, work.start, private.tree(work.tip), waits_for=list(parents))
        with suppress(NotFound, MergeConflict):  # the base is gone, or a parent conflicts with it
            base = with_parents(
                private, base_now(private.source, str(task.workspace.base)), [*parents.values()]
            )
            result = result_of(private, work, base)
            if result.conflicts or result.history.is_on_base:
                return own_changes._replace(conflicts=result.conflicts)
            adopted = sorted(adopted_files(private, result))
            return own_changes._replace(before=result.before, after=result.tree, adopted=adopted)
        return own_changes

    def _landed(self, private: PrivateRepo, task: Task) -> Preview | None:
        landed = self._store.landings.latest(task.id) if task.merged else None
        if not landed or not landed.start_commit or not landed.tip:
            return None
        work = Work(landed.start_commit, landed.tip)
        if not all(private.git.resolve(*work)):
            raise NotFound(
                f"Task {task.id} was merged as {work.tip[:12]}, which the repository no longer has."
            )
        return Preview(private, work, *work)
