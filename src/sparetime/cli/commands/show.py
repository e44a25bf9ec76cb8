"""The command that shows one task."""

import time

from sparetime.cli.checks import check_in_words, to_read_first
from sparetime.cli.command import ID, JSON, command
from sparetime.cli.conflict_marks import refresh_marks
from sparetime.cli.opening import open_queue
from sparetime.cli.opinion import opinion_lines
from sparetime.cli.outcome import changes, in_its_way, next_step
from sparetime.cli.output import fields, fit, paint, print_json, safe, say
from sparetime.model.states import State
from sparetime.store.tables.handoffs import Handoffs
from sparetime.times import describe, span

LONGEST_SHOWN = 4000


@command(ID, JSON)
def show(id: str, as_json: bool) -> None:
    """Show a task: its state, what it asks, its result and its history."""
    queue = open_queue()
    refresh_marks(queue)
    task, now = queue.store.tasks.get(id), queue.now()
    shown = queue.views.task(task)
    if as_json:
        return print_json(shown)
    marks = [task.reason, task.claimed_by and f"claimed by {task.claimed_by}"]
    marks += [mark for mark in ("archived", "quarantined", "dry_run") if shown[mark]]
    changed = [f"+{name}" for name in shown["add_caps"]] + [f"-{name}" for name in shown["remove_caps"]]
    handoff = Handoffs(queue.store.db).get(task.id)
    spent = f"{span(task.seconds_used)}, {task.tokens:,} tokens, ${task.cost_usd:.2f} at API prices"
    print(paint(safe(f"Task {task.id}: {task.title}"), "bold"))
    for line in to_read_first(shown):
        print(paint(safe(f"! {line}"), "yellow"))
    for line in opinion_lines(task, queue.store.opinions.get(task.id)):
        say(line)
    fields(
        [
            ("State", ", ".join([task.state, *filter(None, marks)])),
            ("Why", task.detail),
            ("Waiting for", shown["waiting_for"]),
            ("Dir", task.dir + " (in place)" * task.in_place),
            (
                "Branch",
                (
                    task.workspace.branch
                    and not task.dry_run
                    and f"{task.workspace.branch}, from {task.workspace.base}"
                )
                or None,
            ),
            ("From", task.issue or task.origin or (task.chore and f"the chore {task.chore}")),
            ("From agent", task.source),
            ("For agent", task.agent and f"{task.agent}{f', as {task.type}' if task.type else ''}"),
            ("Approval", handoff.approval if handoff.approval != task.detail else None),
            ("Changes", changes(shown)),
            ("Landing", in_its_way(shown)),
            ("Merged as", shown["landing"]["commit"] if task.merged and task.workspace.repo else None),
            ("Not merged", shown["landing"]["problem"] and shown["landing"]["problem"]["text"]),
            ("Level", f"{' '.join([task.level, *changed])}, mode {task.mode}"),
            ("Start", f"{task.start}, priority {task.priority}, on {task.host}"),
            ("Due", task.due_at and describe(task.due_at, now)),
            ("Deadline", task.finish_by and describe(task.finish_by, now)),
            ("Repeats", task.every and f"{shown['repeat']}, in {task.zone}"),
            ("Depends on", ", ".join(shown["depends_on"]) or None),
            ("Tags", ", ".join(shown["tags"]) or None),
            ("Model", " ".join(filter(None, (task.model, task.effort))) or None),
            ("Check", check_in_words(shown, now)),
            (
                "On the base",
                (cause := shown["checks"]["base_failure"]) and f"the check already fails: {cause}",
            ),
            ("Used", task.started_at and spent),
            ("Session", task.conversation.session_id),
        ]
    )
    ask = shown["ask"] or {}
    history = [
        time.strftime("%d %b %H:%M", time.localtime(event.at))
        + f"  {event.kind:10} {fit(' '.join(event.note.split()), 120)}"
        for event in queue.store.history.of_task(task.id)[-20:]
    ]
    # What awaits approval is shown whole: a yes covers all of it.
    _section("Prompt", task.prompt if task.state == State.PROPOSED else fit(task.prompt, LONGEST_SHOWN))
    _section("Context refs", "\n".join(map(str, handoff.payload.get("context_refs") or ())))
    _section(
        "Amendments", "\n".join(f"- {each.get('text')}" for each in handoff.payload.get("amendments") or ())
    )
    _section("Result", task.result and fit(task.result, LONGEST_SHOWN))
    _section(
        "Needs your attention",
        "\n".join(f"- {line}" for line in (shown["report"] or {}).get("attention", ())),
    )
    _section("Output so far", (shown["checks"]["running"] or {}).get("output", "").strip("\n"))
    _section("History", "\n".join(history))
    _section(f"Open {ask.get('kind')}", ask and f"{ask['reason']}\n\n{ask['text']}".strip())
    if step := next_step(queue, task):
        say(f"\n{step}")
    return None


def _section(heading: str, text: object) -> None:
    if text:
        print(f"\n{paint(heading, 'bold')}")
        say("\n".join(f"  {line}".rstrip() for line in str(text).split("\n")))
