"""The runner's part of `sparetime update`: merges the base in, and tells the agent what to settle."""

from collections.abc import Sequence
from typing import Any

from sparetime.landing.target import base_now
from sparetime.model.actor import RUNNER
from sparetime.model.review import LandingStep
from sparetime.model.task import Task
from sparetime.queue.workspaces import Workspaces
from sparetime.store.store import Store
from sparetime.workspace.branch.updating import begin_update, finish_update
from sparetime.workspace.branch.workspace import Branch
from sparetime.workspace.git.command import listed
from sparetime.workspace.git.merging import files_with_markers

UPDATE = "update"  # the kind of event with which one is asked for
MESSAGE_KIND = "check"  # what Sparetime itself has found wrong with the work
MOST_CONFLICTS_TOLD = 200


class Updates:
    def __init__(self, store: Store, workspaces: Workspaces) -> None:
        self._store = store
        self._workspaces = workspaces

    def is_asked_for(self, task: Task) -> bool:
        return self._store.reviews.get(task.id).step == LandingStep.UPDATING

    def begin_if_asked(self, task: Task) -> bool:
        """Merges in the open workspace, and says whether there are conflicts. It may be repeated."""
        if not self.is_asked_for(task):
            return False
        workspace = self._workspaces.own(task)
        assert isinstance(workspace, Branch)
        parents = list(self._workspaces.unmerged_parents(task).values())
        with workspace.session() as session:
            base = base_now(session.source, workspace.base)
            message = f"{task.title}\n\nSparetime task {task.id}."
            conflicts = begin_update(session, base, parents, message) if base else []
        with self._store.write():
            waiting = any(each.kind == MESSAGE_KIND for each in self._store.messages.undelivered(task.id))
            if conflicts and not waiting and not (task.paused and task.conversation.mid_turn):
                self._store.messages.add(task.id, MESSAGE_KIND, _to_settle(workspace.base, conflicts), RUNNER)
        return bool(conflicts)

    def fields_to_keep(self, task: Task) -> dict[str, Any]:
        """The summary of the work, which its commit will have. What the agent says of a merge is not that."""
        events = self._store.history.of_task(task.id) if self.is_asked_for(task) else []
        return next((dict(event.data) for event in reversed(events) if event.kind == UPDATE), {})

    def finish(self, task: Task) -> str | None:
        """When the agent has had its say. Returns what it must be told if conflict markers are left."""
        if not isinstance(workspace := self._workspaces.of(task), Branch):
            return None
        if not self.is_asked_for(task) and not workspace.has_pending_update():
            return None
        with workspace.session() as session:
            marked = finish_update(session)
            if not marked and self.is_asked_for(task) and (work := session.current_work()):
                marked = files_with_markers(session.private.git, *work)
        if not marked:
            return None
        return (
            f"Conflict markers are still in {listed(marked)}. Settle each conflict, and remove its markers."
        )


def _to_settle(base: str, conflicts: Sequence[str]) -> str:
    told = "\n".join(f"- {sentence}" for sentence in conflicts[:MOST_CONFLICTS_TOLD])
    return (
        f"{base} has moved on since you did this task, and has now been merged into your files. "
        f"Git could not settle these:\n\n{told}\n\n"
        f"Edit the files so that both your change and the changes on {base} do what they were meant to, and "
        "remove every conflict marker. Mend whatever else the merge has broken. You need no git command for "
        "this: the merge is committed for you when you finish."
    )
