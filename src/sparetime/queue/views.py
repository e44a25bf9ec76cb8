"""Tasks as JSON, in the one shape that every door prints. Ids are strings; times are Unix seconds."""

import json
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from sparetime.errors import Invalid
from sparetime.model.ask import Ask
from sparetime.model.check import CheckRecord
from sparetime.model.opinion import Opinion
from sparetime.model.review import ReviewRecord
from sparetime.model.states import Approval, State
from sparetime.model.task import Task, names
from sparetime.queue.check_views import Standing, checks_of_row, checks_of_task
from sparetime.queue.landing_views import landing_of_row, landing_of_task
from sparetime.queue.listing import Listing
from sparetime.store.store import Store
from sparetime.store.tables.task_lists import Filter, Row

# What the dashboard's lists show beyond a `Row`, and what a whole task has beyond that.
SUMMARY = (
    *(
        "repo",
        "position",
        "line_rank",
        "mode",
        "every",
        "chore",
        "source",
        "agent",
        "type",
        "claimed_by",
        "files_changed",
    ),
    *("lines_added", "lines_removed", "updated_at", "started_at", "finished_at"),
)
MARKS = ("archived", "quarantined", "terminal", "dry_run", "awaits_review")
PLAIN = (
    *SUMMARY,
    *(
        "zone",
        "issue",
        "finish_by",
        "effort",
        "max_minutes",
        "max_usd",
        "retries",
        "base",
        "tip",
        "attempts",
        "seconds_used",
        "tokens",
    ),
)
FLAGS = (*MARKS, "in_place", "second_opinion")
LISTS = ("tags", "add_caps", "remove_caps")
PROGRESS = ("check_command", "tip", "landing", "locked_for")
NO_CHECKS, NO_REVIEW = CheckRecord(), ReviewRecord()


class Views:
    def __init__(self, store: Store, listing: Listing) -> None:
        self._store = store
        self._listing = listing

    def summaries(
        self, filter: Filter, limit: int, after: str = "", in_line: bool = False
    ) -> list[dict[str, Any]]:
        """A page for a list or a board. `after` is the last row's sort key, joined with underscores."""
        extra = (*SUMMARY, *MARKS, "tags", "verdict", "ask")
        fields = (*Row._fields, *extra)
        found = self._listing.select(
            filter, limit, _sort_key(after, in_line), in_line, extra=(*extra, *PROGRESS)
        )
        ids, end = [row[0] for row in found], len(fields)
        reviews, checks = self._store.reviews.of_tasks(ids), self._store.checks.of_tasks(ids)
        missed = self._store.asks.count_gone_without(ids)
        with_records = {*reviews, *checks, *missed}

        @cache  # most tasks have none of these records, and stand as many others do
        def progress(id: int, state: str, changed: int, in_review: bool, *facts: Any) -> tuple[Any, Any]:
            command, tip, landing, locked_for = facts
            standing = Standing(state, command, tip, changed)
            return (
                checks_of_row(standing, checks.get(id, NO_CHECKS), missed.get(id, 0)),
                landing_of_row(state, landing, in_review, locked_for, reviews.get(id, NO_REVIEW)),
            )

        rows = [dict(zip(fields, values, strict=False)) for values in found]
        for id, row, values in zip(ids, rows, found, strict=True):
            row["id"], row["tags"] = str(id), names(row["tags"]) if row["tags"] else []
            for name in MARKS:
                row[name] = row[name] == 1
            row["checks"], row["landing"] = progress(
                id if id in with_records else 0,
                row["state"],
                row["files_changed"],
                row["awaits_review"],
                *values[end:],
            )
            if row["ask"]:
                ask = self._store.asks.get(row["ask"])
                row["ask"] = {"id": str(ask.id), "kind": ask.kind, "summary": ask.summary}
        return rows

    def tasks(self, tasks: Sequence[Task]) -> list[dict[str, Any]]:
        """What the pending ones wait for is worked out for all of them together."""
        wanted = Filter([State.PENDING], ids=[task.id for task in tasks], archived=None, terminal=None)
        waits = {row.id: row.waiting_for for row in self._listing.page(wanted, None, whole=False)}
        return [self.task(task, waits.get(task.id)) for task in tasks]

    def task(self, task: Task, waiting_for: str | None = None) -> dict[str, Any]:
        ask, landed = self._store.asks.waiting(task.id), self._store.landings.latest(task.id)
        opinion = self._store.opinions.get(task.id)
        fields = task._asdict() | task.conversation._asdict() | task.workspace._asdict()
        return {
            **{name: fields[name] for name in (*Row._fields[:-1], *PLAIN)},
            **{name: bool(getattr(task, name)) for name in FLAGS},
            **{name: names(getattr(task, name)) for name in LISTS},
            "id": str(task.id),
            "waiting_for": waiting_for or self._listing.waiting_for(task),
            "repeat": _repeat_in_words(task),
            "approved": task.approval == Approval.GIVEN,
            "landing": landing_of_task(task, self._store.reviews.get(task.id), landed),
            "check": task.check_command,
            "checks": checks_of_task(task, self._store.checks.get(task.id), self._store.db.shared),
            "went_without": list(map(ask_json, self._store.asks.gone_without(task.id))),
            "depends_on": [str(parent.id) for parent in self._store.dependencies.parents(task.id)],
            "ask": ask_json(ask) if ask else None,
            "verdict": opinion and opinion.verdict,
            "opinion": opinion and _opinion_json(opinion, task),
            "report": json.loads(task.conversation.report) if task.conversation.report else None,
        }


def _repeat_in_words(task: Task) -> str | None:
    if not task.every:
        return None
    from sparetime.scheduling.repeats import in_words

    return in_words(task.every)


def ask_json(ask: Ask) -> dict[str, Any]:
    shown = ("kind", "tool", "reason", "summary", "text", "input", "created_at", "decision", "answer")
    return {"id": str(ask.id), "task_id": str(ask.task_id), **{name: getattr(ask, name) for name in shown}}


def _opinion_json(opinion: Opinion, task: Task) -> dict[str, Any]:
    shown = {name: getattr(opinion, name) for name in ("verdict", "headline", "summary")}
    findings = [finding._asdict() for finding in opinion.findings]
    return shown | {
        "findings": findings,
        "outdated": opinion.is_outdated(task),
        "cost_usd": round(opinion.cost_usd, 6),
    }


def record_json(record: NamedTuple) -> dict[str, Any]:
    """An event, entry, message, rule or line of the log."""
    fields = record._asdict()
    return fields | {name: str(fields[name]) for name in ("id", "task_id") if fields.get(name)}


def _sort_key(after: str, in_line: bool) -> list[float]:
    kinds = (int, float, int) if in_line else (int,)
    try:
        return [kind(part) for kind, part in zip(kinds, after.split("_"), strict=True)] if after else []
    except ValueError:
        raise Invalid(f"{after[:40]!r} is not the `next` of a page in this order.") from None
