"""How a task has turned out, and what to do next, in words."""

from collections.abc import Mapping
from typing import Any

from sparetime.cli.checks import check_in_words, to_read_first
from sparetime.cli.opinion import opinion_lines
from sparetime.cli.output import STATE_STYLES, paint, print_json, safe, say
from sparetime.core import Queue
from sparetime.model.ask import AskKind
from sparetime.model.review import Outlook
from sparetime.model.states import AT_REST, State, StopReason
from sparetime.model.task import Task


def outcome(queue: Queue, task: Task, as_json: bool) -> int:
    """Exit code 0 means done, or a dry run that is complete."""
    shown = queue.views.task(task)
    if as_json:
        print_json(shown)
    else:
        reason = f" ({task.reason})" if task.reason else ""
        print(f"Task {task.id} is {paint(task.state, STATE_STYLES[task.state])}{safe(reason)}.")
        for text in (
            task.detail if task.state != State.DONE else task.result,
            changes(task.workspace._asdict()),
            *opinion_lines(task, queue.store.opinions.get(task.id)),
            task.ran_through and f"Check: {check_in_words(shown, queue.now())}",
            *(f"! {line}" for line in to_read_first(shown)),
            next_step(queue, task),
        ):
            if text:
                say(text)
    return 0 if task.ran_through else 1


def changes(task: Mapping[str, Any]) -> str | None:
    if not (files := task["files_changed"]):
        return None
    return f"{files} file{'s' * (files != 1)} changed, +{task['lines_added']} -{task['lines_removed']}"


def in_its_way(task: Mapping[str, Any]) -> str | None:
    """What a task in review conflicts with or waits for."""
    outlook = Outlook(*(task["landing"][name] for name in Outlook._fields))
    return outlook.in_words(task["base"]) or None


def next_step(queue: Queue, task: Task) -> str | None:
    if ask := queue.store.asks.waiting(task.id):
        how = {
            AskKind.PERMISSION: "--allow, --always or --deny",
            AskKind.QUESTION: "TEXT",
            AskKind.PLAN: "--allow, or a note",
        }
        return f"Next: sparetime answer {task.id} {how[ask.kind]}"
    if task.state == State.PROPOSED:
        return f"Next: sparetime approve {task.id}"
    if task.state in AT_REST and queue.store.asks.gone_without(task.id):
        allow = f"sparetime answer {task.id} --allow, to give it what it went without and resume"
        step = task.ran_through and _for_its_work(queue, task)
        return f"{step}\n  or: {allow}" if step else f"Next: {allow}"
    return _for_its_work(queue, task)


def _for_its_work(queue: Queue, task: Task) -> str | None:
    if task.stop_reason == StopReason.CHECK_BROKEN:
        return f"Next: sparetime edit {task.id} --check COMMAND, then retry"
    if task.awaits_review and task.ran_through:
        if queue.store.reviews.get(task.id).needs_update:
            return f"Next: sparetime update {task.id}"
        return f"Next: sparetime diff {task.id}, then merge or discard"
    if task.state in (State.UNFINISHED, State.FAILED):
        return f"Next: sparetime logs {task.id}, then send or retry"
    return None
