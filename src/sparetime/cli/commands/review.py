"""Commands for what a task changed."""

import sys

from sparetime.cli.command import ID, JSON, command, flag
from sparetime.cli.opening import open_queue
from sparetime.cli.output import hint, paint, print_json, report, safe, table

LINE_STYLES = {"diff --git": "bold", "+++": "bold", "---": "bold", "@@": "cyan", "+": "green", "-": "red"}


@command(ID, flag("--stat", "only the files and their counts"), JSON)
def diff(id: str, stat: bool, as_json: bool) -> None:
    """Show what a task has changed."""
    review = open_queue().review
    if as_json:
        print_json({"files": [change._asdict() for change in review.changes(id)], "diff": review.diff(id)})
    elif stat:
        files = [[each.status, f"+{each.added} -{each.removed}", each.path] for each in review.changes(id)]
        table(["CHANGE", "LINES", "FILE"], files)
    elif not (patch := review.diff(id)):
        hint("It has changed nothing.")
    elif not sys.stdout.isatty():
        sys.stdout.buffer.write(patch.encode(errors="surrogateescape"))  # exact, for `git apply`
    else:
        for line in safe(patch).splitlines():
            print(
                paint(
                    line,
                    next((style for start, style in LINE_STYLES.items() if line.startswith(start)), None),
                )
            )


@command(ID, JSON)
def merge(id: str, as_json: bool) -> None:
    """Merge a task's work into the branch that it started from.

    Nothing changes if there is a conflict, or if it would touch your uncommitted edits.
    """
    queue = open_queue()
    merged, task = queue.review.merge(id), queue.store.tasks.get(id)
    report(queue.views.task(task) | merged._asdict(), f"Merged task {task.id} into {merged.into}", as_json)


@command(ID, JSON)
def pr(id: str, as_json: bool) -> None:
    """Push a task's branch and open a pull request, through gh."""
    address = open_queue().review.pull_request(id)
    report({"url": address}, address, as_json)


@command(ID, JSON)
def discard(id: str, as_json: bool) -> None:
    """Delete a task's branch and workspace. The task stays, as cancelled."""
    queue = open_queue()
    before = queue.store.tasks.get(id)
    task = queue.review.discard(id)
    report(queue.views.task(task), f"Discarded the work of task {task.id}", as_json)
    if before.workspace.files_changed and before.workspace.branch and not before.dry_run:
        hint(f"To get it back: git branch {before.workspace.branch} {before.workspace.tip}")
