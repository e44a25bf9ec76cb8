"""Commands that act on several tasks: those named, or those with a tag."""

import re
from collections.abc import Callable, Sequence

from sparetime.cli.command import argument
from sparetime.cli.concluding import conclude, conclude_all
from sparetime.cli.output import hint, say
from sparetime.core import Queue
from sparetime.errors import Invalid, NotFound, SparetimeError, StoreDown
from sparetime.model.task import Task
from sparetime.store.tables.task_lists import Filter

LONGEST_RANGE = 10_000

SEVERAL = (
    argument("ids", "the tasks' ids, uuids or session ids, or a range such as 5-20", nargs="*", metavar="ID"),
    argument("--tag", "in place of ids: each task with this tag that the command applies to"),
)


class Chosen:
    """One id is a request about that task alone: an error is raised, and JSON is one object."""

    def __init__(
        self, queue: Queue, ids: Sequence[str], tag: str | None, applies: Callable[[Task], object]
    ) -> None:
        if bool(ids) == bool(tag):
            raise Invalid("Name the tasks by their ids, or give --tag. `sparetime ls` lists them.")
        self._queue = queue
        found = [task for id in ids for task in self._named(id, applies)]
        if tag:
            if not (tagged := self._matching(Filter(tag=tag.strip()))):
                raise NotFound(f"No task has the tag {tag[:100]}. `sparetime ls` lists the tasks.")
            found = list(filter(applies, tagged))
        self.tasks = list({task.id: task for task in found}.values())
        self.is_one = len(ids) == 1 and bool(queue.store.tasks.find(ids[0]))
        self._refused = 0
        if not self.tasks:
            hint("There is nothing to do: this command applies to none of those tasks.")

    def each(self, act: Callable[[Task], Task]) -> list[Task]:
        """Returns the tasks as they are afterwards. One that is refused is told of, and the rest go on."""
        done = []
        for task in self.tasks:
            try:
                done.append(act(task))
            except SparetimeError as error:
                if self.is_one or isinstance(error, StoreDown):
                    raise
                self._refused += 1
                hint(f"Error: {error}")
        return done

    def report(self, done: Sequence[Task], said: Callable[[Task], str], wait: bool, as_json: bool) -> int:
        for task in () if as_json else done:
            say(said(task))
        if self.is_one:
            return conclude(self._queue, done[0], wait, as_json)
        return conclude_all(self._queue, done, wait, as_json) or int(self._refused > 0)

    def _named(self, id: str, applies: Callable[[Task], object]) -> list[Task]:
        span = re.fullmatch(r"([0-9]{1,12})-([0-9]{1,12})", id)
        if not span or self._queue.store.tasks.find(id):
            return [self._queue.store.tasks.get(id)]
        if not 0 < len(ids := range(int(span[1]), int(span[2]) + 1)) <= LONGEST_RANGE:
            raise Invalid(f"A range runs upwards, over {LONGEST_RANGE:,} tasks at most, and {id} does not.")
        return list(filter(applies, self._matching(Filter(ids=list(ids)))))

    def _matching(self, wanted: Filter) -> list[Task]:
        return self._queue.store.tasks.all_of(
            row.id for row in self._queue.listing.page(wanted, None, whole=False)
        )
