"""Commands that hide, isolate or delete a task."""

from sparetime.cli.command import ID, JSON, argument, command, flag
from sparetime.cli.output import hint, insist, report
from sparetime.tasks.queue import Queue
from sparetime.tasks.views import task_json

NOTE = argument("--note", "why, for the history", default="")


@command(ID, JSON)
def archive(id: str, as_json: bool) -> None:
    """Hide a task from lists. One that is still open is cancelled."""
    queue = Queue()
    task = queue.filing.archive(id)
    report(task_json(queue, task), f"Archived {task.id}", as_json)


@command(ID, JSON)
def unarchive(id: str, as_json: bool) -> None:
    """Show an archived task again. Nothing restarts."""
    queue = Queue()
    task = queue.filing.unarchive(id)
    report(task_json(queue, task), f"Unarchived {task.id}", as_json)


@command(ID, NOTE, JSON)
def quarantine(id: str, note: str, as_json: bool) -> None:
    """Stop a task, and keep runners and agents from it until you restore it."""
    queue = Queue()
    task = queue.filing.quarantine(id, note=note)
    report(task_json(queue, task), f"Quarantined {task.id}", as_json)


@command(ID, NOTE, JSON)
def restore(id: str, note: str, as_json: bool) -> None:
    """Release a task from quarantine."""
    queue = Queue()
    task = queue.filing.restore(id, note=note)
    report(task_json(queue, task), f"Restored {task.id}", as_json)


@command(ID, flag("--force", "do not ask"), JSON)
def remove(id: str, force: bool, as_json: bool) -> None:
    """Delete a task and its transcript. Its branch stays."""
    queue = Queue()
    task = queue.tasks.get(id)
    if not force:
        insist(f"Remove task {task.id} ({task.state}): {task.title}?")
    task = queue.filing.remove(task.id)
    report(
        {"removed": str(task.id), "was_in": task.state}, f"Removed {task.id} (was in {task.state}/)", as_json
    )
    if task.branch and task.files_changed and not task.dry_run and not task.merged:
        hint(f"Its work is still on the branch {task.branch}.")
