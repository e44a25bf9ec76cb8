"""How a command that moves a task ends: with the task as it stands, or once it has come to rest."""

from collections.abc import Mapping, Sequence
from typing import Any

from sparetime.cli.checks import check_in_words, to_read_first
from sparetime.cli.opinion import opinion_lines
from sparetime.cli.output import STATE_STYLES, hint, paint, print_json, safe, say
from sparetime.core import Queue
from sparetime.model.ask import AskKind
from sparetime.model.review import Outlook
from sparetime.model.states import AT_REST, State, StopReason
from sparetime.model.task import Task


def conclude(queue: Queue, task: Task, wait: bool, as_json: bool) -> int:
    if wait:
        from sparetime.cli.progress import see_through

        return outcome(queue, see_through(queue, task), as_json)
    if as_json:
        print_json(queue.views.task(task))
    _say_what_it_waits_for(queue, task, as_json)
    return 0


def conclude_all(queue: Queue, tasks: Sequence[Task], wait: bool, as_json: bool) -> int:
    """The same for any number of tasks. Their JSON is an array."""
    if wait:
        from sparetime.cli.progress import see_all_through

        tasks = see_all_through(queue, tasks)
    if as_json:
        print_json(queue.views.tasks(tasks))
    for task in tasks if wait and not as_json else ():
        outcome(queue, task, as_json)
    if tasks and not wait:
        _say_what_it_waits_for(queue, tasks[0], as_json)
    return int(wait and not all(task.ran_through for task in tasks))


def warn_if_no_runner(queue: Queue) -> bool:
    if missing := not queue.store.runners.serving():
        hint("No runner is up. Start one with `sparetime run`, or for good with `sparetime service install`.")
    return missing


def _say_what_it_waits_for(queue: Queue, task: Task, as_json: bool) -> None:
    if task.state == State.PENDING and task.host == queue.machine.host and warn_if_no_runner(queue):
        return
    if not as_json and (waiting_for := queue.listing.waiting_for(task)):
        hint(f"Waiting for: {waiting_for}")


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
