"""The command that names the task that would start next."""

from sparetime.cli.command import command, flag
from sparetime.cli.opening import open_queue
from sparetime.cli.output import fields, print_json, say


@command(flag("--json-out --json", "print JSON", dest="as_json"))
def next_(as_json: bool) -> int:
    """Show the task that would start next, without claiming it."""
    queue = open_queue()
    task = queue.admission.peek()
    if as_json:
        print_json(task and queue.views.task(task) | {"budget": {"max_minutes": task.max_minutes}})
    elif task:
        labelled = {"ID": task.id, "Dir": task.dir, "Level": task.level, "Priority": task.priority}
        fields([*labelled.items(), ("Dry-run", bool(task.dry_run)), ("Prompt", task.prompt[:200])])
    else:
        say("No tasks ready.")
    return 0 if task else 1
