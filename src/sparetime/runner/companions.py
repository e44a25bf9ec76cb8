"""What runs beside a runner that stays up."""

from collections.abc import Iterator
from contextlib import contextmanager

from sparetime.agent_tasks.upkeep import upkeep
from sparetime.background import repeating
from sparetime.core import Queue
from sparetime.pages.sessions.tracker import tracking
from sparetime.runner.landings import landings


@contextmanager
def companions(queue: Queue) -> Iterator[None]:
    with (
        upkeep(queue),
        tracking(queue.store, queue.machine),
        landings(queue),
        repeating(queue.store.db, queue.tidying.when_due, every=3600),
    ):
        yield
