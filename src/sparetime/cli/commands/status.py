"""Commands about the whole queue and the plan."""

import json
import subprocess
import sys
from contextlib import suppress

from sparetime.claude.usage import from_status_line
from sparetime.cli.checks import doubts
from sparetime.cli.command import JSON, argument, command, flag
from sparetime.cli.commands.usage import plan_fields, tonight_fields
from sparetime.cli.opening import open_queue
from sparetime.cli.outcome import changes, in_its_way
from sparetime.cli.output import fields, fit, paint, print_json, report, say
from sparetime.core import Queue
from sparetime.errors import SparetimeError
from sparetime.scheduling.due import parse_past
from sparetime.scheduling.readings import SECOND_HAND
from sparetime.store.tables.task_lists import Filter
from sparetime.times import describe, span

FOLDERS = ("pending", "running", "done", "unfinished", "failed")
LONGEST_STATUS_INPUT = 1_000_000


@command(JSON)
def status(as_json: bool) -> None:
    """Count the tasks, and say whether work runs, why, and when it is expected to."""
    queue = open_queue()
    seen, now = queue.overview.status(), queue.now()
    if as_json:
        return print_json(seen)
    for state in (*FOLDERS, *(state for state in ("proposed", "cancelled") if seen["counts"][state])):
        say(f"  {state:<12} {seen['counts'][state]}")
    hosts = [
        f"{host['name']}: "
        + (
            f"up, {host['running']} of {host['slots']} slots in use"
            if host["up"]
            else f"silent since {describe(host['seen_at'], now)}"
        )
        for host in seen["hosts"]
        if host["up"] or host["name"] != queue.machine.host
    ]
    if not seen["runner_up"]:
        hosts.insert(0, "none is up here. Start one with `sparetime run`.")
    print()
    fields(
        [
            ("Queue", f"{seen['state']}. {seen['reason']}"),
            ("Next start", seen["next_start"] and describe(seen["next_start"], now)),
            *(("Also held", hold["detail"]) for hold in seen["holds"] if hold["detail"] != seen["reason"]),
            *tonight_fields(seen),
            *plan_fields(seen, now),
            ("Runner", "\n".join(hosts)),
            ("Sandbox", seen["sandbox_problem"]),
        ]
    )
    return None


@command(
    argument(
        "--since", 'from this time, such as "yesterday 18:00", and leave the mark where it is', metavar="WHEN"
    ),
    JSON,
)
def digest(since: str | None, as_json: bool) -> None:
    """Tell what happened since you last looked."""
    queue = open_queue()
    queue.watch.catch_up()
    told = queue.overview.digest(parse_past(since, queue.now()) if since else None, mark_seen=not since)
    if as_json:
        return print_json(told)
    say(f"Since {describe(told['since'], queue.now())}" if told["since"] else "Since the beginning")
    told |= {name: [task for task in told[name] if not task["chore"]] for name in ("done", "failed")}
    for heading, name in (
        ("Needs you", "needs_you"),
        ("Done", "done"),
        ("Failed", "failed"),
        ("Chores", "chores"),
    ):
        if told[name]:
            print(f"\n{paint(f'{heading} ({len(told[name])})', 'bold')}")
        for task in told[name]:
            why = (
                task["ask"]["summary"]
                if task["ask"]
                else task["detail"] or "awaits approval" * (name == "needs_you")
            )
            opinion = task["opinion"] and f"second opinion: {task['opinion']['headline'].lower().rstrip('.')}"
            notes = [
                opinion,
                doubts(task),
                changes(task) or "no change" * bool(task["branch"] and name in ("done", "chores")),
                in_its_way(task),
                span(task["seconds_used"]) * (name == "done"),
                why,
            ]
            say(f"  {task['id']:>4}  {fit(task['title'], 60)}  ({fit('; '.join(filter(None, notes)), 160)})")
            if name == "chores" and task["result"]:
                say(f"        {fit(task['result'].strip().splitlines()[0], 160)}")
    if not (told["needs_you"] or told["done"] or told["failed"] or told["chores"]):
        say("\nNothing has finished, and nothing needs you.")
    say(
        f"\nAgents used {told['week_used_by_agents']:.1%} of a week ({told['tokens']:,} tokens,"
        f" ${told['cost_usd']:.2f} at API prices). {told['counts']['pending']} pending,"
        f" {told['counts']['running']} running."
    )
    if expired := told["week_expired_unused"]:
        say(f"{expired:.0%} of a week expired unused. `sparetime chores` has work for such capacity.")
    return None


@command(argument("--wrap", "your own status line command, whose output comes first", metavar="COMMAND"))
def statusline(wrap: str | None) -> None:
    """Be Claude Code's status line: record plan usage for free, and show the queue.

    In Claude Code's settings: "statusLine": {"type": "command", "command": "sparetime statusline"}
    """
    given = b"" if sys.stdin.isatty() else sys.stdin.buffer.read(LONGEST_STATUS_INPUT)
    own = (
        subprocess.run(wrap, shell=True, input=given, stdout=subprocess.PIPE).stdout.rstrip() if wrap else b""
    )
    try:
        queue = Queue()
        queue.machine.require_config()
        with suppress(ValueError, RecursionError):
            queue.capacity.readings().record(SECOND_HAND, *from_status_line(json.loads(given)))
        counts = queue.listing.counts(Filter(("proposed", "pending", "running", "unfinished")))
        parts = {
            "running": counts["running"],
            "pending": counts["pending"],
            "for you": counts["unfinished"] + counts["proposed"],
        }
        summary = ", ".join(f"{count} {label}" for label, count in parts.items() if count) or "idle"
        summary += " (held)" * bool(queue.store.holds.on(queue.machine.site))
    except SparetimeError:
        summary = "see `sparetime doctor`"
    sys.stdout.buffer.write(b" | ".join(filter(None, (own, f"sparetime: {summary}\n".encode()))))


@command(JSON)
def pause(as_json: bool) -> None:
    """Hold the queue. Running agents stop after their current tool call, and keep their place."""
    queue = open_queue()
    queue.pausing.pause()
    report(queue.overview.status(), "Paused. `sparetime resume` lets the queue go on.", as_json)


@command(flag("--force", "also lift a hold at a limit, as after a change of plan"), JSON)
def resume(force: bool, as_json: bool) -> None:
    """Let the queue go on."""
    queue = open_queue()
    queue.pausing.resume(force=force)
    still = "".join(
        f"\nStill held: {hold.explain(queue.now())}" for hold in queue.store.holds.on(queue.machine.site)
    )
    report(queue.overview.status(), f"Resumed.{still}", as_json)
