"""Tasks as JSON, in the one shape that every door prints. Ids are strings; times are Unix seconds."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from sparetime.model.ask import Ask
from sparetime.model.opinion import Opinion
from sparetime.model.states import Approval, State
from sparetime.model.task import Task, names
from sparetime.queue.check_views import checks_of_task
from sparetime.queue.landing_views import landing_of_task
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


class Views:
    def __init__(self, store: Store, listing: Listing) -> None:
        self._store = store
        self._listing = listing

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
