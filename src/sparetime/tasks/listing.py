"""Lists of tasks: filtered, paged by key, and no slower as the queue grows."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from sparetime.errors import Invalid
from sparetime.tasks.admission import OBSTACLE, Waiting
from sparetime.tasks.records import STATES, Task

if TYPE_CHECKING:
    from sparetime.tasks.queue import Queue

PROMPT_PREVIEW = 300


class Row(NamedTuple):
    """What a list shows of a task. The fields are those of `Task`, and `waiting_for`."""

    id: int
    uuid: str
    state: str
    reason: str | None
    detail: str | None
    title: str
    dir: str
    host: str
    level: str
    priority: int
    start: str
    model: str | None
    branch: str | None
    session_id: str | None
    due_at: float | None
    not_before: float | None
    cost_usd: float
    created_at: float
    result: str | None
    prompt: str
    waiting_for: str | None


class Filter(NamedTuple):
    states: Sequence[str] = ()
    project: str | None = None  # a folder; tasks in folders below it count too
    agent: str | None = None
    type: str | None = None
    tag: str | None = None
    text: str | None = None
    ids: Sequence[int] | None = None
    archived: bool | None = False  # None for both
    quarantined: bool | None = None
    terminal: bool | None = False


class Listing:
    def __init__(self, queue: "Queue") -> None:
        self._queue = queue
        self._db = queue.db

    def page(
        self, filter: Filter, limit: int | None, before: int | None = None, whole: bool = True
    ) -> list[Row]:
        """Newest first. Without `whole`, prompts and results are cut short."""
        where, values = conditions(filter)
        if before:
            where += " AND id < :before"
        return self._rows(f"{where} ORDER BY id DESC", limit, whole, before=before, **values)

    def line(
        self, filter: Filter, limit: int | None, after: int | None = None, whole: bool = True
    ) -> list[Row]:
        """Pending tasks by priority, then first in, first out."""
        where, values = conditions(filter._replace(states=["pending"]))
        order = "priority, position, id"
        if after:
            where += f" AND ({order}) > (SELECT {order} FROM tasks WHERE id = :after)"
        return self._rows(f"{where} ORDER BY {order}", limit, whole, after=after, **values)

    def by_state(self, filter: Filter, each: int | None) -> tuple[list[Row], bool]:
        """Up to `each` tasks of every state: the head of the line, and the newest of the rest."""
        rows: list[Row] = []
        cut = False
        for state in filter.states or STATES:
            select = self.line if state == "pending" else self.page
            found = select(filter._replace(states=[state]), each and each + 1)
            cut = cut or len(found) > (each or len(found))
            rows += found[:each] if state == "pending" else reversed(found[:each])
        return rows, cut

    def one(self, task_id: int, assume_runner: bool = False) -> Row | None:
        return next(iter(self._rows("id = :id", 1, False, assume_runner, id=task_id)), None)

    def head(self) -> int | None:
        return next((row.id for row in self.line(Filter(), 1, whole=False)), None)

    def position_before(self, task: Task) -> float:
        """A place in line between this task and the one ahead of it."""
        ahead = self._db.value(
            "SELECT max(position) FROM tasks WHERE state = 'pending' AND terminal = 0 AND archived = 0"
            " AND priority = :priority AND position < :at",
            priority=task.priority,
            at=task.position,
        )
        return task.position - 1 if ahead is None else float(ahead + task.position) / 2

    def counts(self, filter: Filter) -> dict[str, int]:
        where, values = conditions(filter._replace(states=filter.states or STATES))
        counted = self._db.rows(f"SELECT state, count(*) FROM tasks WHERE {where} GROUP BY state", **values)
        return dict.fromkeys(STATES, 0) | dict(counted)

    def _rows(
        self, where: str, limit: int | None, whole: bool, assume_runner: bool = False, **values: Any
    ) -> list[Row]:
        self._queue.admission.release_due()
        texts = [name if whole else f"substr({name}, 1, {PROMPT_PREVIEW})" for name in ("result", "prompt")]
        columns = ", ".join([*Row._fields[:-3], *texts, OBSTACLE])
        found = self._db.rows(
            f"SELECT {columns} FROM tasks WHERE {where} LIMIT :limit", limit=limit or 2**62, **values
        )
        waiting, make = Waiting(self._queue, assume_runner), Row._make
        return [
            make((*row[:-1], waiting.explain(row))) if row.state == "pending" else row
            for row in map(make, found)
        ]


def conditions(filter: Filter) -> tuple[str, dict[str, Any]]:
    """The filter as SQL on `tasks`. States and flags are spelled out, so that partial indexes apply."""
    if unknown := set(filter.states) - set(STATES):
        raise Invalid(f"Unknown state {min(unknown)[:40]!r}. Choose from: {', '.join(STATES)}.")
    flags = {name: getattr(filter, name) for name in ("archived", "quarantined", "terminal")}
    where = [f"{name} = {int(wanted)}" for name, wanted in flags.items() if wanted is not None]
    values: dict[str, Any] = {}
    if filter.states:
        quoted = ", ".join(f"'{state}'" for state in filter.states)
        where.append(f"state IN ({quoted})" if len(filter.states) > 1 else f"state = {quoted}")
    for name in ("agent", "type"):
        if wanted := getattr(filter, name):
            where.append(f"{name} = :{name}")
            values[name] = wanted
    if filter.project:
        where.append("(dir = :project OR substr(dir, 1, :length) = :inside)")
        inside = filter.project.rstrip("/") + "/"
        values |= {"project": filter.project, "inside": inside, "length": len(inside)}
    if filter.tag:
        where.append("id IN (SELECT task_id FROM tags WHERE tag = :tag)")
        values["tag"] = filter.tag.lower()
    if filter.ids is not None:
        where.append("id IN (:ids)")
        values["ids"] = list(filter.ids)
    for index, word in enumerate((filter.text or "").lower().split()[:20]):
        where.append(
            f"lower(id || ' ' || title || ' ' || tags || ' ' || prompt) LIKE :word{index} ESCAPE '!'"
        )
        values[f"word{index}"] = "%" + word.translate({ord(char): f"!{char}" for char in "!%_"}) + "%"
    return " AND ".join(where) or "1 = 1", values
