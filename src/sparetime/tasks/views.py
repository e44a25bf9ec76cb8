"""Tasks as JSON, in the one shape that every door prints. Ids are strings; times are Unix seconds."""

import json
from typing import TYPE_CHECKING, Any, NamedTuple

from sparetime.errors import Invalid
from sparetime.tasks.asks import Ask
from sparetime.tasks.listing import Filter, Row
from sparetime.tasks.records import Task, names

if TYPE_CHECKING:
    from sparetime.tasks.queue import Queue

# What the dashboard's lists show beyond a `Row`, and what a whole task has beyond that.
SUMMARY = (
    *("repo", "position", "mode", "every", "source", "agent", "type", "claimed_by", "files_changed"),
    *("lines_added", "lines_removed", "updated_at", "started_at", "finished_at"),
)
MARKS = ("archived", "quarantined", "terminal", "dry_run")
PLAIN = (
    *SUMMARY,
    *(
        "zone",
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
FLAGS = (*MARKS, "in_place")
LISTS = ("tags", "add_caps", "remove_caps")
OPEN_ASK = "(SELECT id FROM asks WHERE task_id = tasks.id AND decision IS NULL) AS ask"


def row_json(row: Row) -> dict[str, Any]:
    return dict(zip(Row._fields, row, strict=True), id=str(row.id))


def summaries(
    queue: "Queue", filter: Filter, limit: int, after: str = "", in_line: bool = False
) -> list[dict[str, Any]]:
    """A page for a list, a board or cards. `after` is the last row's sort key, joined with underscores."""
    extra = (*SUMMARY, *MARKS, "tags")
    found = queue.listing.select(filter, limit, _sort_key(after, in_line), in_line, extra=(*extra, OPEN_ASK))
    fields = (*Row._fields, *extra, "ask")
    rows = [dict(zip(fields, row, strict=True)) for row in found]
    for row in rows:
        row["id"], row["tags"] = str(row["id"]), names(row["tags"])
        for name in MARKS:
            row[name] = bool(row[name])
        if row["ask"]:
            ask = queue.asks.get(row["ask"])
            row["ask"] = {"id": str(ask.id), "kind": ask.kind, "summary": ask.summary}
    return rows


def task_json(queue: "Queue", task: Task) -> dict[str, Any]:
    ask = queue.asks.waiting(task.id)
    return {
        **{name: getattr(task, name) for name in (*Row._fields[:-1], *PLAIN)},
        **{name: bool(getattr(task, name)) for name in FLAGS},
        **{name: names(getattr(task, name)) for name in LISTS},
        "id": str(task.id),
        "waiting_for": queue.waiting_for(task),
        "check": task.check_command,
        "depends_on": [str(parent.id) for parent in queue.dependencies.parents(task.id)],
        "ask": ask_json(ask) if ask else None,
        "report": json.loads(task.report) if task.report else None,
    }


def ask_json(ask: Ask) -> dict[str, Any]:
    shown = ("kind", "tool", "reason", "summary", "text", "input", "created_at", "decision", "answer")
    return {"id": str(ask.id), "task_id": str(ask.task_id), **{name: getattr(ask, name) for name in shown}}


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
