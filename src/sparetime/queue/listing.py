"""Lists of tasks, with what each pending one waits for. They are no slower as the queue grows."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from sparetime.machine import Machine
from sparetime.model.states import State
from sparetime.model.task import Task
from sparetime.store.store import Store
from sparetime.store.tables.task_lists import STATES, Filter, Row, TaskLists

if TYPE_CHECKING:
    from sparetime.scheduling.admission import Admission

_STATE, _END = Row._fields.index("state"), len(Row._fields)


class Listing:
    def __init__(self, store: Store, machine: Machine, admission: Callable[[], "Admission"]) -> None:
        """Admission is asked for only when a task waits, as it is slow to import."""
        self._store = store
        self._machine = machine
        self._admission = admission
        self._lists = lists = TaskLists(store.db)
        self.counts, self.choices = lists.counts, lists.choices
        self.folders, self.knows_folder = lists.folders, lists.knows_folder

    def page(
        self, filter: Filter, limit: int | None, before: int | None = None, whole: bool = True
    ) -> list[Row]:
        """Newest first. Without `whole`, prompts and results are cut short."""
        return _rows(self.select(filter, limit, [before] if before else (), whole=whole))

    def line(self, filter: Filter, limit: int | None, whole: bool = True) -> list[Row]:
        """The pending tasks, in the order in which admission considers them."""
        return _rows(self.select(filter, limit, in_line=True, whole=whole))

    def select(
        self,
        filter: Filter,
        limit: int | None,
        after: Sequence[float] = (),
        in_line: bool = False,
        whole: bool = False,
        extra: Sequence[str] = (),
        assume_runner: bool = False,
    ) -> list[Any]:
        """As `TaskLists.select`, with `waiting_for` in words."""
        self._store.line.release_due()
        rows = self._lists.select(filter, limit, after, in_line, whole, extra)
        if pending := [index for index, row in enumerate(rows) if row[_STATE] == "pending"]:
            from sparetime.scheduling.waiting import Waiting

            explain = Waiting(self._store, self._machine, self._admission(), assume_runner).explain
            for index in pending:
                row = rows[index]
                rows[index] = (*row[: _END - 1], explain(Row._make(row[:_END])), *row[_END:])
        return rows

    def by_state(self, filter: Filter, each: int | None) -> tuple[list[Any], bool]:
        """Up to `each` tasks of every state, and whether there are more: the line's head, else the newest.

        They are plain tuples of a `Row`'s fields, as there may be very many.
        """
        rows: list[Any] = []
        cut = False
        for state in filter.states or STATES:
            in_line = state == State.PENDING
            found = self.select(
                filter._replace(states=[state]), each and each + 1, in_line=in_line, whole=True
            )
            cut = cut or len(found) > (each or len(found))
            rows += found[:each] if in_line else reversed(found[:each])
        return rows, cut

    def waiting_for(self, task: Task, assume_runner: bool = False) -> str | None:
        if task.state == State.RUNNING and (run := self._store.runs.current(task.id)):
            from sparetime.scheduling.waiting import silence

            return silence(self._store, self._machine.host, run)
        if task.state != State.PENDING:
            return None
        wanted = Filter(ids=[task.id], archived=None, terminal=None)
        return next(
            (row.waiting_for for row in _rows(self.select(wanted, 1, assume_runner=assume_runner))), None
        )


def _rows(found: list[Any]) -> list[Row]:
    return list(map(Row._make, found))
