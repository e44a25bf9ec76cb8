"""How a command that moves a task ends: with the task as it stands, or once it has come to rest."""

from collections.abc import Sequence

from sparetime.cli.output import hint, print_json
from sparetime.core import Queue
from sparetime.model.states import State
from sparetime.model.task import Task


def conclude(queue: Queue, task: Task, wait: bool, as_json: bool) -> int:
    if wait:
        from sparetime.cli.outcome import outcome
        from sparetime.cli.progress import see_through

        return outcome(queue, see_through(queue, task), as_json)
    if as_json:
        print_json(queue.views.task(task))
    _say_what_it_waits_for(queue, task, as_json)
    return 0


def conclude_all(queue: Queue, tasks: Sequence[Task], wait: bool, as_json: bool) -> int:
    """The same for any number of tasks. Their JSON is an array."""
    from sparetime.cli.outcome import outcome

    if wait:
        from sparetime.cli.progress import see_all_through

        tasks = see_all_through(queue, tasks)
    if as_json:
        print_json(queue.views.tasks(tasks))
    for task in tasks if wait and not as_json else ():
        outcome(queue, task, as_json)
    if tasks and not wait:
        _say_what_it_waits_for(queue, tasks[0], as_json)
    return int(wait and not all(task.ran_through for task in tasks))


def warn_if_no_runner(queue: Queue) -> bool:
    if missing := not queue.store.runners.serving():
        hint("No runner is up. Start one with `sparetime run`, or for good with `sparetime service install`.")
    return missing


def _say_what_it_waits_for(queue: Queue, task: Task, as_json: bool) -> None:
    if task.state == State.PENDING and task.host == queue.machine.host and warn_if_no_runner(queue):
        return
    if not as_json and (waiting_for := queue.listing.waiting_for(task)):
        hint(f"Waiting for: {waiting_for}")
