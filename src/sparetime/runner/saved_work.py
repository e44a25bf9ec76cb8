"""Lends a task's workspace to a check, and takes it back even after a crash."""

from collections.abc import Iterator
from contextlib import contextmanager

from sparetime.model.task import Task
from sparetime.queue.workspaces import Workspaces
from sparetime.store.store import Store

_LENT = "checking"  # a file in the task's folder, while what is in its workspace may not be the agent's


@contextmanager
def as_saved(workspaces: Workspaces, task: Task) -> Iterator[list[str]]:
    """See `Workspace.as_saved`. A task that works in place has only its folder as it is."""
    if not (workspace := workspaces.of(task)):
        yield []
        return
    mark = workspace.home / _LENT
    mark.touch()
    try:
        with workspace.as_saved() as hidden:
            yield hidden
    finally:
        mark.unlink(missing_ok=True)


def clear_up_after_crash(store: Store, workspaces: Workspaces, task: Task) -> None:
    """Undoes what a check had changed when its runner died, before that is saved as the agent's work."""
    if (workspace := workspaces.of(task)) and (workspace.home / _LENT).exists():
        if workspace.root.exists():
            with workspace.as_saved():
                pass
        (workspace.home / _LENT).unlink()
    if store.checks.get(task.id).running:
        store.checks.update(task.id, running=None)
