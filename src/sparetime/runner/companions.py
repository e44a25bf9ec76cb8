"""What runs beside a runner that stays up."""

from collections.abc import Iterator
from contextlib import contextmanager

from sparetime.agent_tasks.upkeep import upkeep
from sparetime.pages.sessions.tracker import tracking
from sparetime.tasks.queue import Queue


@contextmanager
def companions(queue: Queue) -> Iterator[None]:
    with upkeep(queue), tracking(queue):
        yield
