"""Lists of tasks as agents ask for them: by agent, type and status, and in the order of their age."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sparetime.errors import Invalid
from sparetime.handoff.projection import KNOWN, MEANINGS, SPECIAL, STATUSES, UNSET
from sparetime.tasks.queue import Queue
from sparetime.tasks.records import Task
from sparetime.tasks.table import SELECT

# `status_of`, for the database.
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
    where, values = _conditions(selection)
    return int(
        queue.db.value(f"SELECT count(*) FROM tasks {queue.db.prefer(BY_AGE)} WHERE {where}", **values)
    )


def counts(queue: Queue, selection: Selection) -> dict[str, int]:
    where, values = _conditions(selection)
    return dict(queue.db.rows(f"SELECT {STATUS_SQL}, count(*) FROM tasks WHERE {where} GROUP BY 1", **values))


def _select(queue: Queue, selection: Selection, rest: str, **more: Any) -> list[Task]:
    """Going by age soon fills a page with what is common. What is rare is found through its own index."""
    db, (where, values) = queue.db, _conditions(selection)
    if index := _narrowest(selection):
        ids = db.column(f"SELECT id FROM tasks {db.prefer(index)} WHERE {where} LIMIT {FEW}", **values)
        if len(ids) < FEW:
            return list(map(Task._make, db.rows(f"{SELECT} WHERE id IN (:ids) {rest}", ids=ids, **more)))
    return list(
        map(Task._make, db.rows(f"{SELECT} {db.prefer(BY_AGE)} WHERE {where} {rest}", **values, **more))
    )


def _narrowest(selection: Selection) -> str | None:
    if selection.quarantined:
        return "tasks_quarantined"
    named = [name for name in ("agent", "type") if getattr(selection, name) not in (None, "", UNSET[name])]
    return f"tasks_by_{named[0]}" if named else "tasks_by_state" if selection.statuses else None


def _conditions(selection: Selection) -> tuple[str, dict[str, Any]]:
    if unknown := set(selection.statuses) - set(KNOWN):
        raise Invalid(f"Invalid status {min(unknown)[:40]!r}. Choose from: {', '.join(KNOWN)}.")
    flags = {name: getattr(selection, name) for name in ("archived", "quarantined")}
    where = ["terminal = 0", *(f"{name} = {int(flag)}" for name, flag in flags.items() if flag is not None)]
    values: dict[str, Any] = {name: wanted for name in UNSET if (wanted := getattr(selection, name))}
    for name, wanted in values.items():
        where.append(f"coalesce({name}, :{name}) = :{name}" if wanted == UNSET[name] else f"{name} = :{name}")
    if statuses := set(selection.statuses):
        where += ["state IN (:states)", f"{STATUS_SQL} IN (:statuses)"]
        under_way = ("pending", "unfinished") if "in-progress" in statuses else ()
        values |= {
            "statuses": list(statuses),
            "states": [*(MEANINGS[each][0] for each in statuses), *under_way],
        }
    return " AND ".join(where), values
