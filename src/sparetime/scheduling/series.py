"""A repeating task is a series: as each occurrence starts, it books the next."""

from sparetime.model.actor import RUNNER
from sparetime.model.states import State
from sparetime.model.task import Task
from sparetime.store.store import Store

# What the next occurrence takes over from the one before.
INHERITED = (
    *("title", "prompt", "dir", "host", "priority", "start", "every", "zone", "tags", "source", "agent"),
    *("type", "folder", "level", "add_caps", "remove_caps", "mode", "may_ask", "model", "effort"),
    *("check_command", "dry_run", "max_minutes", "max_usd", "retries"),
)
INHERITED_OF_WORKSPACE = ("repo", "base", "remote", "mirrored")


def book_next(store: Store, task: Task) -> None:
    """Counting from now makes any number of missed occurrences one catch-up."""
    from sparetime.scheduling.repeats import Recurrence, next_after

    due = next_after(Recurrence(str(task.every), str(task.zone)), max(store.now(), task.due_at or 0))
    inherited = {name: getattr(task, name) for name in INHERITED}
    inherited |= {name: getattr(task.workspace, name) for name in INHERITED_OF_WORKSPACE}
    store.tasks.insert(RUNNER, **inherited, state=State.PENDING, due_at=due, not_before=due)
    store.tasks.update(task.id, every=None, zone=None)
