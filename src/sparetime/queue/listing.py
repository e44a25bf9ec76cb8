"""Lists of tasks, with what each pending one waits for. They are no slower as the queue grows."""

from collections.abc import Sequence
from typing import Any

from sparetime.machine import Machine
from sparetime.model.states import State
from sparetime.model.task import Task
from sparetime.scheduling.admission import Admission
from sparetime.scheduling.waiting import Waiting, silence
from sparetime.store.store import Store
from sparetime.store.tables.task_lists import STATES, Filter, Row, TaskLists


class Listing:
    def __init__(self, store: Store, machine: Machine, admission: Admission) -> None:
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
        explain = Waiting(self._store, self._machine, self._admission, assume_runner).explain
        state, end = Row._fields.index("state"), len(Row._fields)
        return [
            (*row[: end - 1], explain(Row._make(row[:end])), *row[end:]) if row[state] == "pending" else row
            for row in self._lists.select(filter, limit, after, in_line, whole, extra)
        ]

    def by_state(self, filter: Filter, each: int | None) -> tuple[list[Row], bool]:
        """Up to `each` tasks of every state, and whether there are more: the line's head, else the newest."""
        rows: list[Row] = []
        cut = False
        for state in filter.states or STATES:
            select = self.line if state == State.PENDING else self.page
            found = select(filter._replace(states=[state]), each and each + 1)
            cut = cut or len(found) > (each or len(found))
            rows += found[:each] if state == State.PENDING else reversed(found[:each])
        return rows, cut

    def waiting_for(self, task: Task, assume_runner: bool = False) -> str | None:
        if task.state == State.RUNNING and (run := self._store.runs.current(task.id)):
            return silence(self._store, self._machine.host, run)
        if task.state != State.PENDING:
            return None
        wanted = Filter(ids=[task.id], archived=None, terminal=None)
        return next(
            (row.waiting_for for row in _rows(self.select(wanted, 1, assume_runner=assume_runner))), None
        )


def _rows(found: list[Any]) -> list[Row]:
    return list(map(Row._make, found))
