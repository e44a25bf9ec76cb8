"""Lists of tasks: filtered, paged by key, and no slower as the queue grows."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sparetime.errors import Invalid
from sparetime.model.states import State
from sparetime.model.task import is_inside
from sparetime.store.database import Database
from sparetime.store.tables.line import FIRST_OBSTACLE, ORDER
from sparetime.store.tables.search import Search, TaskWords
from sparetime.store.tables.tasks import AWAITS_REVIEW, COMPUTED, WITH_RECORDS

STATES = tuple(map(str, State))
PROMPT_PREVIEW = 300
MAX_CHOICES = 1000
FEW = 200
NONE = "-"  # as a filter's agent or type: the tasks that have none
# "Either" is spelled out too, so that an index can seek past the flag to the id.
FLAG = {True: "= 1", False: "= 0", None: "IN (0, 1)"}
# These indexes hold the state before the id, so they serve a page only when the states are named.
BY_STATE_TOO = ("tasks_by_dir", "tasks_by_agent", "tasks_by_type")

_COMPUTED = COMPUTED | {
    "ask": "(SELECT id FROM asks WHERE task_id = tasks.id AND decision IS NULL) AS ask",
    "verdict": "(SELECT verdict FROM opinions WHERE opinions.task_id = tasks.id) AS verdict",
}
NEEDS = {
    "answer": "id IN (SELECT task_id FROM asks WHERE decision IS NULL)",
    "review": f"id IN (SELECT id FROM workspaces CROSS JOIN tasks WHERE id = task_id AND {AWAITS_REVIEW})",
}


class Row(NamedTuple):
    """What a list shows of a task. The fields are those of `Task` and its records, and `waiting_for`."""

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
    waiting_for: str | None  # the store gives an `Obstacle` or nothing, and `Listing` puts it into words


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


class Dated(NamedTuple):
    due_at: float
    title: str
    id: int
    state: str
    every: str | None
    zone: str | None
    skips: str


class TaskLists:
    def __init__(self, db: Database) -> None:
        self._db = db

    def select(
        self,
        filter: Filter,
        limit: int | None,
        after: Sequence[float] = (),
        in_line: bool = False,
        whole: bool = False,
        extra: Sequence[str] = (),
    ) -> list[Any]:
        """Tuples of a `Row`'s fields, then the `extra` ones. `after` is the sort key of the row before."""
        if in_line and State.PENDING not in (filter.states or STATES):
            return []
        filter = filter._replace(states=[State.PENDING]) if in_line else filter
        source, values = self.source(filter, in_line and not self._few(filter))
        order = ORDER if in_line else "id DESC"
        if after:
            source += f" AND ({ORDER}) > (:after)" if in_line else " AND id < (:after)"
        by_other_table = not source.startswith("tasks")
        if limit or by_other_table:  # ids first, so that only the rows of the page are read
            by = "task_id DESC" if by_other_table and not in_line else order
            source = f"tasks WHERE id IN (SELECT id FROM {source} ORDER BY {by} LIMIT {limit or 2**62:d})"
        texts = [name if whole else f"substr({name}, 1, {PROMPT_PREVIEW})" for name in ("result", "prompt")]
        obstacle = FIRST_OBSTACLE if State.PENDING in (filter.states or STATES) else "NULL"
        fields = (*Row._fields[:-3], *texts, obstacle, *extra)
        columns = ", ".join(_COMPUTED.get(name, name) for name in fields)
        joined = source.replace(" WHERE ", f"{WITH_RECORDS} WHERE ", 1)
        return self._db.rows(f"SELECT {columns} FROM {joined} ORDER BY {order}", after=after, **values)

    def due_between(self, filter: Filter, start: float, end: float, limit: int) -> list[Dated]:
        return self._dated(filter, "tasks_by_due", "due_at >= :start", limit, start=start, end=end)

    def series_before(self, filter: Filter, end: float, limit: int) -> list[Dated]:
        """The booked occurrence of each series."""
        return self._dated(
            filter, "tasks_repeating", "every IS NOT NULL AND state = 'pending'", limit, end=end
        )

    def counts(self, filter: Filter) -> dict[str, int]:
        """From the tallies, unless the filter asks for more than they tell apart."""
        finer = (filter.agent, filter.type, filter.tag, filter.text, filter.needs)
        if any(finer) or filter.ids is not None or filter.quarantined is not None:
            source, values = self.source(filter._replace(states=filter.states or STATES))
            select = f"SELECT state, count(*) FROM {source}"
        else:
            where, values = conditions(filter)
            select = f"SELECT state, sum(tasks) FROM tallies WHERE {where}"
        counted = self._db.rows(f"{select} GROUP BY state", **values)
        return dict.fromkeys(STATES, 0) | {state: int(count) for state, count in counted}

    def folders(self) -> list[str]:
        return self._distinct("dir")

    def knows_folder(self, folder: str) -> bool:
        return bool(self._db.row("SELECT 1 FROM tasks WHERE dir = :folder LIMIT 1", folder=folder))

    def choices(self, project: str | None = None) -> dict[str, list[str]]:
        """The values that a filter could take."""
        columns = {"projects": "dir", "agents": "agent", "types": "type", "tags": "tag"}
        if not project:
            return {name: self._distinct(column, MAX_CHOICES) for name, column in columns.items()}
        source, values = self.source(Filter(project=project, archived=None, terminal=None))
        inside = f"tasks LEFT JOIN tags ON task_id = id WHERE id IN (SELECT id FROM {source})"
        found = self._db.rows(f"SELECT DISTINCT {', '.join(columns.values())} FROM {inside}", **values)
        return {
            name: sorted({row[index] for row in found} - {None})[:MAX_CHOICES]
            for index, name in enumerate(columns)
        }

    def source(self, filter: Filter, in_line: bool = False) -> tuple[str, dict[str, Any]]:
        """What follows FROM. It names the narrowest index, which SQLite has no statistics to find."""
        index = _index(filter, in_line)
        if index == "task_words":
            wordless = filter._replace(text=None)
            if not self._few(wordless) and (by_words := self._by_words(filter)):
                return by_words
            index = _index(wordless, in_line)
        if index in BY_STATE_TOO:
            filter = filter._replace(states=filter.states or STATES)
        where, values = conditions(filter)
        if index == "tags":
            return f"tags CROSS JOIN tasks WHERE id = task_id AND tag = :tag AND {where}", values
        if index == "tasks_by_dir":
            where += " AND dir IN (:dirs)"
            values["dirs"] = [folder for folder in self.folders() if is_inside(folder, values["project"])]
        return f"tasks {self._db.prefer(index) if index else ''} WHERE {where}", values

    def _by_words(self, filter: Filter) -> tuple[str, dict[str, Any]] | None:
        words, search = TaskWords(self._db), Search(filter.text)
        if not (candidates := words.candidates(search)):
            return None
        found, sought = candidates
        where, values = conditions(filter._replace(text=words.left_to_check(search)))
        return f"{found} CROSS JOIN tasks WHERE id = task_id AND {where}", values | sought

    def _dated(self, filter: Filter, index: str, which: str, limit: int, **times: float) -> list[Dated]:
        where, values = conditions(filter)
        rows = self._db.rows(
            f"SELECT {', '.join(Dated._fields)} FROM tasks {self._db.prefer(index)}"
            f" WHERE {where} AND {which} AND due_at < :end ORDER BY due_at LIMIT {limit:d}",
            **times,
            **values,
        )
        return list(map(Dated._make, rows))

    def _few(self, filter: Filter) -> bool:
        """Whether an index leads to so few tasks that reading them all is the quickest way."""
        index = _index(filter, in_line=False)
        if index == "task_words":
            if not (candidates := TaskWords(self._db).candidates(Search(filter.text))):
                return self._few(filter._replace(text=None))
            source, values = candidates
        elif index in (*BY_STATE_TOO, "tasks_by_state"):
            source, values = self.source(filter._replace(text=None))
        else:
            return False
        return not self._db.row(f"SELECT 1 FROM {source} LIMIT 1 OFFSET {FEW}", **values)

    def _distinct(self, column: str, limit: int = 2**62) -> list[str]:
        """Hops along the column's index from one value to the next, where DISTINCT would read every row."""
        least = f"SELECT min({column}) FROM {'tags' if column == 'tag' else 'tasks'} WHERE {column}"
        return self._db.column(
            f"WITH RECURSIVE found (name) AS ({least} IS NOT NULL"
            f" UNION ALL SELECT ({least} > name) FROM found WHERE name IS NOT NULL)"
            f" SELECT name FROM found WHERE name IS NOT NULL LIMIT {limit}"
        )


def conditions(filter: Filter) -> tuple[str, dict[str, Any]]:
    """The filter as SQL on `tasks`. States and flags are spelled out, so that partial indexes apply."""
    if unknown := set(filter.states) - set(STATES):
        raise Invalid(f"Unknown state {min(unknown)[:40]!r}. Choose from: {', '.join(STATES)}.")
    where = [f"terminal {FLAG[filter.terminal]}", f"archived {FLAG[filter.archived]}"]
    if filter.quarantined is not None:
        where.append(f"quarantined {FLAG[filter.quarantined]}")
    values: dict[str, Any] = {}
    if filter.states:
        quoted = ", ".join(f"'{state}'" for state in filter.states)
        where.append(f"state IN ({quoted})" if len(filter.states) > 1 else f"state = {quoted}")
    for name in ("agent", "type"):
        if (wanted := getattr(filter, name)) == NONE:
            where.append(f"{name} IS NULL")
        elif wanted:
            where.append(f"{name} = :{name}")
            values[name] = wanted
    if filter.project:
        where.append("(dir = :project OR substr(dir, 1, :length) = :inside)")
        inside = filter.project.rstrip("/") + "/"
        values |= {"project": inside[:-1] or "/", "inside": inside, "length": len(inside)}
    if filter.tag:
        where.append("EXISTS (SELECT 1 FROM tags own WHERE own.task_id = tasks.id AND own.tag = :tag)")
        values["tag"] = filter.tag.lower()
    if filter.needs:
        where.append(NEEDS[filter.needs])
    if filter.ids is not None:
        where.append("id IN (:ids)")
        values["ids"] = list(filter.ids)
    words, sought = Search(filter.text).conditions()
    return " AND ".join(where + words), values | sought


def _index(filter: Filter, in_line: bool) -> str | None:
    """The first that applies: few tasks have an ask or a mark, and most are done."""
    search = Search(filter.text)
    choices = (
        (None, filter.ids is not None or filter.needs or search.ids),
        ("tasks_quarantined", filter.quarantined),
        ("tasks_in_line", in_line),
        ("task_words", search.words),
        ("tasks_by_dir", filter.project),
        ("tasks_by_agent", filter.agent and filter.agent != NONE),
        ("tasks_by_type", filter.type and filter.type != NONE),
        ("tags", filter.tag and "done" in (filter.states or STATES)),
        ("tasks_by_state", filter.states),
    )
    return next((index for index, applies in choices if applies), "tasks_listed")
