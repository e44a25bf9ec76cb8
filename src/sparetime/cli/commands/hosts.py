"""Commands for a queue that several machines share."""

import os

from sparetime.cli.command import ID, JSON, argument, command
from sparetime.cli.opening import open_queue
from sparetime.cli.output import report
from sparetime.core import Queue
from sparetime.errors import Conflict, Invalid


@command(ID, argument("host", "the machine's name, or any"), JSON)
def move(id: str, host: str, as_json: bool) -> None:
    """Give a task to another host, as when its own has gone silent.

    It begins a new conversation there, from the work that was pushed. The old run's result is refused.
    """
    queue = open_queue()
    task = queue.hosts.move(id, host)
    report(queue.views.task(task), f"Moved task {task.id} to {task.host}", as_json)


@command(JSON)
def transfer(as_json: bool) -> None:
    """Copy this machine's whole SQLite queue into the empty database at SPARETIME_DATABASE_URL."""
    from sparetime.store.postgres import Postgres
    from sparetime.store.transfer import transfer

    target = open_queue().store.db
    if not isinstance(target, Postgres):
        raise Invalid("Set SPARETIME_DATABASE_URL to the PostgreSQL database first.")
    source = Queue({**os.environ, "SPARETIME_DATABASE_URL": ""})
    if any(source.store.runners.alive(runner.name) for runner in source.store.runners.all()):
        raise Conflict("A runner is using the SQLite queue. Stop it first; its tasks resume afterwards.")
    copied = transfer(source.store.db, target)
    text = f"Copied {copied['tasks']} tasks to {target.location}. {source.store.db.location} is as it was."
    report(copied, text, as_json)
