"""Commands that hide, isolate or delete a task, and clear away what tasks have left."""

from sparetime.cli.command import ID, JSON, argument, command, flag
from sparetime.cli.opening import open_queue
from sparetime.cli.output import hint, insist, report
from sparetime.cli.several import SEVERAL, Chosen

CLEARED = {
    "caches": "Caches",
    "kept_files": "Tasks' kept files",
    "branches": "Merged branches",
    "copies": "Copies from before an upgrade",
    "rows": "Rows of removed tasks",
}
NOTE = argument("--note", "why, for the history", default="")


@command(*SEVERAL, JSON)
def archive(ids: list[str], tag: str | None, as_json: bool) -> int:
    """Hide tasks from lists. One that is still open is cancelled."""
    queue = open_queue()
    chosen = Chosen(queue, ids, tag, lambda task: True)
    archived = chosen.each(lambda task: queue.archive.archive(task.id))
    return chosen.report(archived, lambda task: f"Archived {task.id}", False, as_json)


@command(ID, JSON)
def unarchive(id: str, as_json: bool) -> None:
    """Show an archived task again. Nothing restarts."""
    queue = open_queue()
    task = queue.archive.unarchive(id)
    report(queue.views.task(task), f"Unarchived {task.id}", as_json)


@command(ID, NOTE, JSON)
def quarantine(id: str, note: str, as_json: bool) -> None:
    """Stop a task, and keep runners and agents from it until you restore it."""
    queue = open_queue()
    task = queue.archive.quarantine(id, note=note)
    report(queue.views.task(task), f"Quarantined {task.id}", as_json)


@command(ID, NOTE, JSON)
def restore(id: str, note: str, as_json: bool) -> None:
    """Release a task from quarantine."""
    queue = open_queue()
    task = queue.archive.restore(id, note=note)
    report(queue.views.task(task), f"Restored {task.id}", as_json)


@command(ID, flag("--force", "do not ask"), JSON)
def remove(id: str, force: bool, as_json: bool) -> None:
    """Delete a task and its transcript. Its branch stays."""
    queue = open_queue()
    task = queue.store.tasks.get(id)
    if not force:
        insist(f"Remove task {task.id} ({task.state}): {task.title}?")
    task = queue.archive.remove(task.id)
    report(
        {"removed": str(task.id), "was_in": task.state}, f"Removed {task.id} (was in {task.state}/)", as_json
    )
    if task.workspace.branch and task.workspace.files_changed and not task.dry_run and not task.merged:
        hint(f"Its work is still on the branch {task.workspace.branch}.")


@command(JSON)
def tidy(as_json: bool) -> None:
    """Clear away what reviewed tasks have left, as a runner does once a week."""
    gone = open_queue().tidying.run()
    lines = [f"{CLEARED[kind]} deleted: {count}" for kind, count in gone.items() if count]
    report(gone, "\n".join(lines) or "There was nothing to clear away.", as_json)
