"""What one document watches, and what has changed in it since the document was last told."""

from collections.abc import Mapping
from typing import NamedTuple

from sparetime.errors import Forbidden
from sparetime.model.task import is_inside
from sparetime.pages.calls import Calls
from sparetime.pages.line import Place, places
from sparetime.pages.rows import Row, any_task

SCOPES = ("app", "all")
# With more news than this, reading every row again is the quicker way.
MOST_NEWS = 500


class Change(NamedTuple):
    full: bool
    rows: list[Row]
    gone: list[str]


class Watch:
    """A view is a scope, or the id of one task. The document gives each a name, and never uses one twice."""

    def __init__(self) -> None:
        self._told: dict[str, dict[int, tuple[str, int]]] = {}  # by name and id: the row's key and hash
        self._cursor = 0
        self._places: dict[int, Place] = {}

    def news(self, calls: Calls, views: Mapping[str, str]) -> dict[str, Change | Forbidden]:
        stirred = self._stirred(calls)
        rows = (
            calls.rows().select(any_task(calls.folder(None))._replace(ids=list(stirred))) if stirred else []
        )
        self._told = {name: self._told[name] for name in views if name in self._told}
        news: dict[str, Change | Forbidden] = {}
        for name, view in views.items():
            try:
                change = self._change(calls, name, view, stirred, rows)
            except Forbidden as refusal:
                self._told.pop(name, None)
                news[name] = refusal
                continue
            if change.full or change.rows or change.gone:
                news[name] = change
        return news

    def _stirred(self, calls: Calls) -> set[int] | None:
        """The tasks whose rows may have changed, or None if any may have."""
        queue = calls.queue
        if not self._told:
            self._cursor = queue.store.history.cursor()
        events = queue.store.history.since(self._cursor, MOST_NEWS)
        if len(events) == MOST_NEWS or any(event.kind in ("sessions", "page") for event in events):
            self._cursor = queue.store.history.cursor()
            return None
        self._cursor = events[-1].id if events else self._cursor
        queue.store.line.release_due()
        before, self._places = self._places, places(queue.store, queue.admission.conditions())
        stirred = {task_id for task_id, _ in before.items() ^ self._places.items()}
        stirred.update(event.task_id for event in events if event.task_id)
        # A row names the task ahead of it, whose key changes as it starts.
        stirred.update([task_id for task_id, place in self._places.items() if place.ahead in stirred])
        # A prompt reaches the agent, and money is spent, with no event.
        return stirred.union(run.task_id for run in queue.store.runs.live())

    def _change(
        self, calls: Calls, name: str, view: str, stirred: set[int] | None, rows: list[Row]
    ) -> Change:
        folder, full = calls.folder(view if view in SCOPES else None), name not in self._told
        told = self._told.setdefault(name, {})
        if full or stirred is None:
            wanted = any_task(folder)._replace(ids=None if view in SCOPES else [int(view)])
            rows, stirred = calls.rows().select(wanted), set(told)
        elif view in SCOPES:
            rows = [row for row in rows if not folder or is_inside(row.dir, folder)]
        else:
            rows = [row for row in rows if row.id == int(view)]
        gone = [told.pop(task_id)[0] for task_id in (stirred & told.keys()) - {row.id for row in rows}]
        changed = [row for row in rows if told.get(row.id) != (row.key, hash(row.json))]
        for row in changed:
            if row.id in told and told[row.id][0] != row.key:
                gone.append(told[row.id][0])
            told[row.id] = row.key, hash(row.json)
        return Change(full, sorted(changed), gone)
