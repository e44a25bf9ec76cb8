"""Tasks as JSON, in the one shape that every door prints. Ids are strings; times are Unix seconds."""

import json
from typing import TYPE_CHECKING, Any

from sparetime.tasks.asks import Ask
from sparetime.tasks.listing import Row
from sparetime.tasks.records import Task, names

if TYPE_CHECKING:
    from sparetime.tasks.queue import Queue

PLAIN = (
    *("every", "zone", "source", "agent", "type", "claimed_by", "mode", "effort", "max_minutes", "max_usd"),
    *("retries", "repo", "base", "tip", "files_changed", "lines_added", "lines_removed", "attempts"),
    *("seconds_used", "tokens", "updated_at", "started_at", "finished_at"),
)
FLAGS = ("archived", "quarantined", "terminal", "dry_run", "in_place")
LISTS = ("tags", "add_caps", "remove_caps")


def row_json(row: Row) -> dict[str, Any]:
    return dict(zip(Row._fields, row, strict=True), id=str(row.id))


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
