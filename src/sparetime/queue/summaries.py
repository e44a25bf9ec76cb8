"""Tasks as the rows of a list or a board. A row is a struct, which is made and encoded faster than a dict."""

from functools import cache
from typing import Any

from msgspec import defstruct

from sparetime.errors import Invalid
from sparetime.model.check import CheckRecord
from sparetime.model.review import ReviewRecord
from sparetime.model.task import names
from sparetime.queue.check_views import Standing, checks_of_row
from sparetime.queue.landing_views import landing_of_row
from sparetime.queue.listing import Listing
from sparetime.queue.views import MARKS, SUMMARY
from sparetime.store.store import Store
from sparetime.store.tables.task_lists import Filter, Row

AS_STORED = (*SUMMARY, "verdict", "ask")
TO_RENDER = ("state", "files_changed", "check_command", "tip", "landing", "locked_for", "tags", *MARKS)
NO_CHECKS, NO_REVIEW = CheckRecord(), ReviewRecord()

Summary = defstruct("Summary", (*Row._fields, *AS_STORED, "checks", "landing", "tags", *MARKS), gc=False)


class Summaries:
    def __init__(self, store: Store, listing: Listing) -> None:
        self._store = store
        self._listing = listing

    def page(self, filter: Filter, limit: int, after: str = "", in_line: bool = False) -> list[Any]:
        """Of `Summary`. `after` is the last row's sort key, joined with underscores."""
        extra, end = (*AS_STORED, *TO_RENDER), -len(TO_RENDER)
        found = self._listing.select(filter, limit, _sort_key(after, in_line), in_line, extra=extra)
        ids = [values[0] for values in found]
        reviews, checks = self._store.reviews.of_tasks(ids), self._store.checks.of_tasks(ids)
        missed = self._store.asks.count_gone_without(ids)
        with_records = {*reviews, *checks, *missed}

        @cache  # most tasks have none of these records, and stand as many others do
        def rendered(id: int, stored: tuple[Any, ...]) -> tuple[Any, ...]:
            state, changed, command, tip, landing, locked_for, tags, *marks = stored
            standing, in_review = Standing(state, command, tip, changed), marks[MARKS.index("awaits_review")]
            return (
                checks_of_row(standing, checks.get(id, NO_CHECKS), missed.get(id, 0)),
                landing_of_row(state, landing, in_review, locked_for, reviews.get(id, NO_REVIEW)),
                names(tags),
                *map(bool, marks),
            )

        rows: list[Any] = [
            Summary(*values[:end], *rendered(id if id in with_records else 0, values[end:]))
            for id, values in zip(ids, found, strict=True)
        ]
        for row in rows:
            row.id = str(row.id)
            if row.ask:
                ask = self._store.asks.get(row.ask)
                row.ask = {"id": str(ask.id), "kind": ask.kind, "summary": ask.summary}
        return rows


def _sort_key(after: str, in_line: bool) -> list[float]:
    kinds = (int, float, int) if in_line else (int,)
    try:
        return [kind(part) for kind, part in zip(kinds, after.split("_"), strict=True)] if after else []
    except ValueError:
        raise Invalid(f"{after[:40]!r} is not the `next` of a page in this order.") from None
