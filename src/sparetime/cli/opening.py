"""Opens the queue for a command that only looks at work, or stops it."""

from sparetime.cli.output import hint
from sparetime.core import Queue


def open_queue() -> Queue:
    """A mistake in config.toml is told, and keeps no such command from working."""
    queue = Queue()
    if problem := queue.machine.config_problem:
        hint(f"Warning: {problem} This command goes on with the default settings.")
    return queue
