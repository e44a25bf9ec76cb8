"""Lists of tasks as agents ask for them: by agent, type and status, and in the order of their age."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sparetime.errors import Invalid
from sparetime.model.agent_status import KNOWN, MEANINGS, UNSET
from sparetime.model.states import State
from sparetime.model.task import Task
from sparetime.store.database import Database
from sparetime.store.tables.tasks import select_tasks

BATCH = 500
FEW = 100
# For each filter: the index that finds its tasks, and the conditions that this index settles by itself.
INDEXES = {
    "quarantined": ("tasks_quarantined", ("quarantined",)),
    "status": ("tasks_by_status", ("terminal", "status", "archived", "agent")),
    "type": ("tasks_by_type", ("type", "state", "terminal", "archived")),
    "source": ("tasks_by_source", ("source", "archived")),
}


class Selection(NamedTuple):
    agent: str | None = None
    source: str | None = None
    type: str | None = None
    statuses: Sequence[str] = ()
    archived: bool | None = False  # None for both
    quarantined: bool | None = False


class AgentLists:
    def __init__(self, db: Database) -> None:
        self._db = db

    def newest(self, selection: Selection, limit: int) -> list[Task]:
        return self._select(selection, "created_at DESC, id DESC", limit)

    def batches(self, selection: Selection) -> Iterator[list[Task]]:
        """Every selected task, oldest first, a few hundred at a time."""
        at, id = -1.0, 0
        later = "AND (created_at, id) > (:at, :id)"
        while tasks := self._select(selection, "created_at, id", BATCH, later, at=at, id=id):
            yield tasks
            at, id = tasks[-1].created_at, tasks[-1].id

    def count(self, selection: Selection) -> int:
        return int(self._db.value(f"SELECT count(*) FROM {self._by_age(selection)}", **_values(selection)))

    def counts(self, selection: Selection) -> dict[str, int]:
        select = f"SELECT agent_status, count(*) FROM {self._by_age(selection)} GROUP BY 1"
        return dict(self._db.rows(select, **_values(selection)))

    def _select(
        self, selection: Selection, order: str, limit: int, also: str = "", **more: Any
    ) -> list[Task]:
        """Going by age soon fills a page with what is common. What is rare is found through its own index."""
        if (ids := self._few(selection)) is None:
            source = self._by_age(selection)
        else:
            # As one value, so that no planner takes the conditions for a way in.
            holds = f"CASE WHEN {' AND '.join(_conditions(selection).values())} THEN 1 END = 1"
            source = f"tasks WHERE id IN (:ids) AND {holds}"
        page = f"SELECT id FROM {source} {also} ORDER BY {order} LIMIT {limit:d}"
        values = _values(selection) | more
        return select_tasks(self._db, f"WHERE id IN ({page}) ORDER BY {order}", ids=ids or [], **values)

    def _few(self, selection: Selection) -> list[int] | None:
        """The tasks that pass one of the filters, if there is one that few pass."""
        where = _conditions(selection, spelled_out=True)
        named = {name for name in UNSET if getattr(selection, name) not in (None, "", UNSET[name])}
        if "agent" not in named:
            where.pop("agent", None)
        named |= {"status"} if selection.statuses or "agent" in named else set()
        named |= {"quarantined"} if selection.quarantined else set()
        for name, (index, settled) in INDEXES.items():
            if name in named:
                passes = " AND ".join(where[each] for each in settled if each in where)
                select = f"SELECT id FROM tasks {self._db.prefer(index)} WHERE {passes} LIMIT {FEW}"
                if len(ids := self._db.column(select, **_values(selection))) < FEW:
                    return ids
        return None

    def _by_age(self, selection: Selection) -> str:
        return (
            f"tasks {self._db.prefer('tasks_by_age')} WHERE {' AND '.join(_conditions(selection).values())}"
        )


def _conditions(selection: Selection, spelled_out: bool = False) -> dict[str, str]:
    """`spelled_out` lists every value of a column that is left open, so that an index can step over it."""
    where = {"terminal": "terminal = 0"} | ({"archived": "archived IN (0, 1)"} if spelled_out else {})
    for name in ("archived", "quarantined"):
        if (flag := getattr(selection, name)) is not None:
            where[name] = f"{name} = {int(flag)}"
    for name, unset in UNSET.items():
        if wanted := getattr(selection, name):
            where[name] = f"coalesce({name}, :{name}) = :{name}" if wanted == unset else f"{name} = :{name}"
    if selection.statuses or spelled_out:
        where["status"] = "agent_status IN (:statuses)"
    return where | ({"state": "state IN (:states)"} if spelled_out else {})


def _values(selection: Selection) -> dict[str, Any]:
    statuses = set(selection.statuses or KNOWN)
    if unknown := statuses - set(KNOWN):
        raise Invalid(f"Invalid status {min(unknown)[:40]!r}. Choose from: {', '.join(KNOWN)}.")
    under_way = {State.PENDING, State.UNFINISHED} if "in-progress" in statuses else set()
    states = {MEANINGS[each].state for each in statuses} | under_way
    return selection._asdict() | {"statuses": sorted(statuses), "states": sorted(states)}
