"""Commands that show tasks."""

import json
import os
import sys
import time
from collections.abc import Mapping
from itertools import starmap
from typing import Any

from sparetime.cli.checks import check_in_words, to_read_first
from sparetime.cli.command import ID, JSON, argument, command, flag
from sparetime.cli.conflict_marks import refresh_marks
from sparetime.cli.opening import open_queue
from sparetime.cli.opinion import opinion_lines
from sparetime.cli.outcome import changes, in_its_way, next_step
from sparetime.cli.output import LONG_LIST, fields, fit, hint, paint, print_json, safe, say, table
from sparetime.model.review import ReviewRecord
from sparetime.model.states import State
from sparetime.model.task import names
from sparetime.queue.landing_views import outlook_json
from sparetime.queue.views import row_json
from sparetime.store.tables.handoffs import Handoffs
from sparetime.store.tables.task_lists import STATES, Filter, Row
from sparetime.times import describe, span

PAGE = 50
LONGEST_SHOWN = 4000


@command(
    argument(
        "--status --state", f"only these: {', '.join(STATES)}", dest="states", default="", metavar="A,B"
    ),
    argument("--dir", "only tasks in or below this folder"),
    argument("--tag", "only tasks with this tag"),
    argument("--agent", "only tasks for this agent"),
    argument(
        "--search", "only tasks with these words in their title, tags, prompt or result", metavar="WORDS"
    ),
    flag("--review", "only tasks whose work awaits review"),
    flag("--archived", "only archived tasks"),
    flag("--quarantined", "only quarantined tasks"),
    flag("--sessions", "only conversations that you began in Claude Code itself"),
    flag("--all", f"every task, not only {PAGE} of each state", dest="everything"),
    JSON,
)
def ls(
    states: str,
    dir: str | None,
    tag: str | None,
    agent: str | None,
    search: str | None,
    review: bool,
    archived: bool,
    quarantined: bool,
    sessions: bool,
    everything: bool,
    as_json: bool,
) -> None:
    """List tasks, and what each one waits for."""
    wanted = Filter(
        states=names(states.lower()),
        project=dir and os.path.realpath(os.path.expanduser(dir)),
        agent=agent,
        tag=tag,
        text=search,
        archived=archived,
        quarantined=quarantined or None,
        terminal=sessions,
        needs="review" if review else None,
    )
    queue = open_queue()
    queue.watch.catch_up() if review else refresh_marks(queue)
    if sessions:
        from sparetime.pages.sessions.index import Index

        Index(queue.store, queue.machine).catch_up()
    rows, cut = queue.listing.by_state(wanted, None if everything else PAGE)
    reviews = queue.store.reviews.troubled()
    if as_json:
        _print_rows(
            rows, {id: outlook_json(each.outlook) for id, each in reviews.items() if any(each.outlook)}
        )
    elif not rows:
        narrowed = wanted._replace(states=()) != Filter()
        say("Nothing awaits review." if review else "No task matches." if narrowed else "Queue is empty.")
    elif sys.stdout.isatty():
        cells = [
            [str(r.id), r.state, str(r.priority), os.path.basename(r.dir), r.title, _told(r, reviews)]
            for r in rows
        ]
        table(["ID", "STATUS", "PRI", "PROJECT", "TITLE", "NOTE"], cells)
    else:
        plain = [
            (r.id, r.state, r.level, r.priority, r.dir[-23:], f"{_note(r, reviews)}  [{r.title}]".lstrip())
            for r in rows
        ]
        header, *lines = (
            "{:<36}  {:<12}  {:<12}  {:<5}  {:<25}  {}".format(*each) for each in (_COLUMNS, *plain)
        )
        print("\n".join([header, "-" * 100, *map(safe, lines)]))
    if cut:
        hint(f"Only {PAGE} tasks of each state are shown. --all shows the rest.")


_COLUMNS = ("ID", "STATUS", "LEVEL", "PRI", "DIR", "NOTE")


def _print_rows(rows: list[Row], more: Mapping[int, Mapping[str, Any]]) -> None:
    """Tasks as JSON, each with any `more` that there is for its id."""
    if len(rows) <= LONG_LIST:
        return print_json([{**row_json(row), **more.get(row.id, {})} for row in rows])
    from msgspec import defstruct

    shown: list[Any] = list(starmap(defstruct("Shown", Row._fields, gc=False), rows))  # quicker than dicts
    for index, each in enumerate(shown):
        if each.id in more:
            shown[index] = {**row_json(rows[index]), **more[each.id]}
        each.id = str(each.id)
    return print_json(shown)


def _note(row: Row, reviews: Mapping[int, ReviewRecord]) -> str:
    if row.waiting_for:
        return f"waits for: {row.waiting_for}"
    if row.state == State.RUNNING and row.detail and not row.reason:
        return row.detail
    return "; ".join(filter(None, (row.reason, reviews.get(row.id, ReviewRecord()).in_words("its base"))))


def _told(row: Row, reviews: Mapping[int, ReviewRecord]) -> str:
    """The note for a person, who also wants to know what a task needs of them."""
    needy = row.state in (State.PROPOSED, State.UNFINISHED, State.FAILED)
    return ": ".join(filter(None, (_note(row, reviews), row.detail if needy else None)))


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


@command(flag("--json-out --json", "print JSON", dest="as_json"))
def next_(as_json: bool) -> int:
    """Show the task that would start next, without claiming it."""
    queue = open_queue()
    task = queue.admission.peek()
    if as_json:
        print_json(task and queue.views.task(task) | {"budget": {"max_minutes": task.max_minutes}})
    elif task:
        labelled = {"ID": task.id, "Dir": task.dir, "Level": task.level, "Priority": task.priority}
        fields([*labelled.items(), ("Dry-run", bool(task.dry_run)), ("Prompt", task.prompt[:200])])
    else:
        say("No tasks ready.")
    return 0 if task else 1


@command(
    argument("id", "the same as --task", nargs="?"),
    argument("--task", "only this task's lines; all of them, unless --date is given", metavar="ID"),
    argument("--date", "default: today", metavar="YYYY-MM-DD"),
    flag("-f --follow", "keep printing; with a task, until it is finished or needs you"),
    JSON,
)
def logs(id: str | None, task: str | None, date: str | None, follow: bool, as_json: bool) -> None:
    """Print what the queue and its agents did."""
    from sparetime.cli import progress
    from sparetime.model.states import AT_REST
    from sparetime.queue.log import LogLine

    def record(line: LogLine) -> dict[str, object]:
        return line._asdict() | {"task_id": line.task_id and str(line.task_id)}

    def write(line: LogLine) -> None:
        print(json.dumps(record(line)) if as_json else safe(str(line)), flush=follow)

    queue, key = open_queue(), id or task
    task_id = queue.store.tasks.get(key).id if key else None
    with queue.store.snapshot():  # so that no line falls between the past and the tail
        tail, lines = queue.log.tail(task_id), queue.log.of_day(date, task_id)
    if as_json and not follow:
        return print_json([record(line) for line in lines])
    for line in lines:
        write(line)
    if follow:
        progress.follow(
            queue, tail, lambda: not task_id or queue.store.tasks.get(task_id).state not in AT_REST, write
        )
    elif not lines:
        say(f"No log for {date or time.strftime('%Y-%m-%d')}")
    return None
