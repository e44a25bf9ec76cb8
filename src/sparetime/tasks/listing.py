"""Lists of tasks: filtered, paged by key, and no slower as the queue grows."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from sparetime.errors import Invalid
from sparetime.tasks.admission import OBSTACLE, Waiting
from sparetime.tasks.records import STATES, Task

if TYPE_CHECKING:
    from sparetime.tasks.queue import Queue

PROMPT_PREVIEW = 300
MAX_CHOICES = 1000

NEEDS = {
    "answer": "id IN (SELECT task_id FROM asks WHERE decision IS NULL)",
    "review": "files_changed > 0 AND state IN ('done', 'failed', 'unfinished')"
    " AND coalesce(reason, '') <> 'merged'",
}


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
    needs: str | None = None  # a key of NEEDS


class Listing:
    def __init__(self, queue: "Queue") -> None:
        self._queue = queue
        self._db = queue.db

    def page(
        self, filter: Filter, limit: int | None, before: int | None = None, whole: bool = True
    ) -> list[Row]:
        """Newest first. Without `whole`, prompts and results are cut short."""
        return self._rows(self.select(filter, limit, [before] if before else (), whole=whole))

    def line(self, filter: Filter, limit: int | None, whole: bool = True) -> list[Row]:
        """Pending tasks by priority, then first in, first out."""
        return self._rows(self.select(filter, limit, in_line=True, whole=whole))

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
        """Tuples of a `Row`'s fields, then the `extra` columns. `after` is the sort key of the row before."""
        self._queue.admission.release_due()
        if in_line and "pending" not in (filter.states or STATES):
            return []
        where, values = conditions(filter._replace(states=["pending"]) if in_line else filter)
        key, direction, beyond = ("priority, position, id", "", ">") if in_line else ("id", "DESC", "<")
        if after:
            where += f" AND ({key}) {beyond} (:after)"
        texts = [name if whole else f"substr({name}, 1, {PROMPT_PREVIEW})" for name in ("result", "prompt")]
        columns = ", ".join([*Row._fields[:-3], *texts, OBSTACLE, *extra])
        found = self._db.rows(
            f"SELECT {columns} FROM tasks WHERE {where} ORDER BY {key} {direction} LIMIT :limit",
            limit=limit or 2**62,
            after=after,
            **values,
        )
        explain, end = Waiting(self._queue, assume_runner).explain, len(Row._fields)
        state = Row._fields.index("state")
        return [
            (*row[: end - 1], explain(Row._make(row[:end])), *row[end:]) if row[state] == "pending" else row
            for row in found
        ]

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
        wanted = Filter(ids=[task_id], archived=None, terminal=None)
        return next(iter(self._rows(self.select(wanted, 1, assume_runner=assume_runner))), None)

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

    def folders(self) -> list[str]:
        return self._distinct("tasks", "dir")

    def knows_folder(self, folder: str) -> bool:
        return bool(self._db.row("SELECT 1 FROM tasks WHERE dir = :folder LIMIT 1", folder=folder))

    def choices(self, project: str | None = None) -> dict[str, list[str]]:
        """The values that a filter could take."""
        sources = {"projects": "dir", "agents": "agent", "types": "type", "tags": "tag"}
        if not project:
            return {
                name: self._distinct("tags" if column == "tag" else "tasks", column)
                for name, column in sources.items()
            }
        where, values = conditions(Filter(project=project, archived=None, terminal=None))
        inside = f"tasks LEFT JOIN tags ON task_id = id WHERE {where}"
        return {
            name: self._db.column(
                f"SELECT DISTINCT {column} FROM {inside} AND {column} IS NOT NULL"
                f" ORDER BY 1 LIMIT {MAX_CHOICES}",
                **values,
            )
            for name, column in sources.items()
        }

    def _distinct(self, table: str, column: str) -> list[str]:
        """Hops along the column's index from one value to the next, where DISTINCT would read every row."""
        least = f"SELECT min({column}) FROM {table} WHERE {column}"
        return self._db.column(
            f"WITH RECURSIVE found (name) AS ({least} IS NOT NULL"
            f" UNION ALL SELECT ({least} > name) FROM found WHERE name IS NOT NULL)"
            f" SELECT name FROM found WHERE name IS NOT NULL LIMIT {MAX_CHOICES}"
        )

    def _rows(self, found: list[Any]) -> list[Row]:
        return list(map(Row._make, found))


def is_inside(folder: str, project: str) -> bool:
    return f"{folder}/".startswith(project.rstrip("/") + "/")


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
    if filter.needs:
        where.append(NEEDS[filter.needs])
    if filter.ids is not None:
        where.append("id IN (:ids)")
        values["ids"] = list(filter.ids)
    for index, word in enumerate((filter.text or "").lower().split()[:20]):
        where.append(
            f"lower(id || ' ' || title || ' ' || tags || ' ' || prompt) LIKE :word{index} ESCAPE '!'"
        )
        values[f"word{index}"] = "%" + word.translate({ord(char): f"!{char}" for char in "!%_"}) + "%"
    return " AND ".join(where) or "1 = 1", values
