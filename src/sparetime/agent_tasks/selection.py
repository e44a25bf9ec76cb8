"""Lists of tasks as agents ask for them: by agent, type and status, and in the order of their age."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sparetime.agent_tasks.projection import KNOWN, MEANINGS, SPECIAL, STATUSES, UNSET
from sparetime.errors import Invalid
from sparetime.tasks.queue import Queue
from sparetime.tasks.records import Task
from sparetime.tasks.table import SELECT

# `status_of`, for the database. The index tasks_by_status is on this very expression.
STATUS_SQL = "CASE {} WHEN state = 'pending' AND {} THEN 'in-progress' {} END".format(
    " ".join(
        "WHEN state = '{}' AND reason = '{}' THEN '{}'".format(*pair, name) for name, pair in SPECIAL.items()
    ),
    "started_at IS NOT NULL AND resuming + attempts > 0",
    " ".join(f"WHEN state = '{state}' THEN '{status}'" for state, status in STATUSES.items()),
)
BATCH = 500
BY_AGE = "tasks_by_age"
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


def newest(queue: Queue, selection: Selection, limit: int) -> list[Task]:
    return _select(queue, selection, "ORDER BY created_at DESC, id DESC LIMIT :limit", limit=limit)


def batches(queue: Queue, selection: Selection) -> Iterator[list[Task]]:
    """Every selected task, oldest first, a few hundred at a time."""
    rest = f"AND (created_at, id) > (:at, :id) ORDER BY created_at, id LIMIT {BATCH}"
    at, id = -1.0, 0
    while tasks := _select(queue, selection, rest, at=at, id=id):
        yield tasks
        at, id = tasks[-1].created_at, tasks[-1].id


def count(queue: Queue, selection: Selection) -> int:
    sql = f"SELECT count(*) FROM tasks {_by_age(queue, selection)}"
    return int(queue.db.value(sql, **_values(selection)))


def counts(queue: Queue, selection: Selection) -> dict[str, int]:
    sql = f"SELECT {STATUS_SQL}, count(*) FROM tasks {_by_age(queue, selection)} GROUP BY 1"
    return dict(queue.db.rows(sql, **_values(selection)))


def _select(queue: Queue, selection: Selection, rest: str, **more: Any) -> list[Task]:
    """Going by age soon fills a page with what is common. What is rare is found through its own index."""
    values = _values(selection) | more
    if (ids := _few(queue, selection)) is None:
        return list(map(Task._make, queue.db.rows(f"{SELECT} {_by_age(queue, selection)} {rest}", **values)))
    # As one value, so that no planner takes it for a way in.
    holds = f"CASE WHEN {' AND '.join(_conditions(selection).values())} THEN 1 END = 1"
    rows = queue.db.rows(f"{SELECT} WHERE id IN (:ids) AND {holds} {rest}", ids=ids, **values)
    return list(map(Task._make, rows))


def _few(queue: Queue, selection: Selection) -> list[int] | None:
    """The tasks that pass one of the filters, if there is one that few pass."""
    where, db = _conditions(selection, spelled_out=True), queue.db
    named = {name for name in UNSET if getattr(selection, name) not in (None, "", UNSET[name])}
    if "agent" not in named:
        where.pop("agent", None)
    named |= {"status"} if selection.statuses or "agent" in named else set()
    named |= {"quarantined"} if selection.quarantined else set()
    for name, (index, settled) in INDEXES.items():
        if name in named:
            passes = " AND ".join(where[each] for each in settled if each in where)
            sql = f"SELECT id FROM tasks {db.prefer(index)} WHERE {passes} LIMIT {FEW}"
            if len(ids := db.column(sql, **_values(selection))) < FEW:
                return ids
    return None


def _by_age(queue: Queue, selection: Selection) -> str:
    return f"{queue.db.prefer(BY_AGE)} WHERE {' AND '.join(_conditions(selection).values())}"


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
        where |= {"state": "state IN (:states)", "status": f"{STATUS_SQL} IN (:statuses)"}
    return where


def _values(selection: Selection) -> dict[str, Any]:
    statuses = set(selection.statuses or KNOWN)
    if unknown := statuses - set(KNOWN):
        raise Invalid(f"Invalid status {min(unknown)[:40]!r}. Choose from: {', '.join(KNOWN)}.")
    under_way = {"pending", "unfinished"} if "in-progress" in statuses else set()
    states = {MEANINGS[each][0] for each in statuses} | under_way
    return selection._asdict() | {"statuses": sorted(statuses), "states": sorted(states)}
