"""Commands that put work in the queue, or change it."""

from typing import Any

from sparetime.cli.command import ID, JSON, LEFT_OUT, ON_OR_OFF, WAIT, Argument, argument, command, flag
from sparetime.cli.concluding import conclude
from sparetime.cli.output import hint, say
from sparetime.cli.stdin import given
from sparetime.core import Queue
from sparetime.errors import Invalid
from sparetime.model.task import Start, Task, names
from sparetime.queue.defaults import with_defaults
from sparetime.queue.drafts import Draft
from sparetime.queue.intake import left_out
from sparetime.scheduling.series import first_from
from sparetime.times import describe


def _setting(names: str, help: str, **options: Any) -> Argument:
    """One that is left out is not passed at all, so that the defaults apply."""
    return argument(names, help, default=LEFT_OUT, **options)


def _list(flags: str, help: str, dest: str) -> Argument:
    return _setting(flags, help, dest=dest, type=names, action="extend", metavar="A,B")


def _start(name: str, help: str) -> Argument:
    return _setting(f"--{name}", help, dest="start", action="store_const", const=name)


SETTINGS = (
    _setting("--title", "default: the prompt's first line"),
    _setting("-l --level", "observer, craftsman (default), committer, deployer, or one of your own"),
    _list("--allow", "capabilities to add to the level", "add_caps"),
    _list("--deny", "capabilities to take from the level", "remove_caps"),
    _setting("-p --priority", "1 (first) to 5; default 3", type=int, metavar="N"),
    _start("now", "start at once, without waiting for spare capacity"),
    _start("manual", "wait for `sparetime start`"),
    _start("spare", "wait for spare capacity (default)"),
    _setting("--due", 'not before this: "tonight", "in 2h", "friday 9am", or ISO 8601', metavar="WHEN"),
    _setting("--by", "a deadline: takes from the reserve only if it would otherwise be late", metavar="WHEN"),
    _setting("--every", 'repeat: a cron expression, or a phrase such as "weekday at 9"', metavar="WHEN"),
    _list("--depends-on", "tasks that must be done first; this one starts from their results", "depends_on"),
    _list("--tag", "labels", "tags"),
    _setting(
        "--mode", "auto (default): ask only beyond the level; ask: before every change; plan: plan first"
    ),
    _setting("--model", "as for claude --model"),
    _setting("--effort", "low, medium, high, xhigh or max"),
    _setting(
        "--check",
        'must pass for the task to be done; default: the project\'s, or a proposed one; "" for none',
        metavar="COMMAND",
    ),
    _setting(
        "--second-opinion",
        "a fresh agent reviews the work once its check has passed",
        action=ON_OR_OFF,
    ),
    _setting("--max-minutes", "time budget; default 120", type=int, metavar="N"),
    _setting("--max-usd", "budget in dollars, at API prices", type=float, metavar="N"),
    _setting(
        "--retries",
        "tries after any failure; default: 2 after a crash or server error",
        type=int,
        metavar="N",
    ),
    _setting(
        "--base", "the branch to start from and merge into; default: the one checked out", metavar="REF"
    ),
    _setting("--in-place", "work in the folder itself, not on a branch", action=ON_OR_OFF),
    _setting("--dry-run", "work on a copy and change nothing; see the diff", action=ON_OR_OFF),
    _setting("--host", "the machine to run on, or any; default: this one", metavar="NAME"),
)
MANY = (
    _setting(
        "--from",
        "a task for each item of a checklist, lines, CSV or YAML; - is standard input",
        dest="list_file",
        metavar="FILE",
    ),
    _setting(
        "--issue",
        "a task for each of these GitHub issues",
        dest="issues",
        type=names,
        action="extend",
        metavar="N",
    ),
    _setting("--issues", "a task for each open GitHub issue with this label", dest="label", metavar="LABEL"),
    _setting("--chore", "do this chore once; see `sparetime chores`", metavar="NAME"),
    _setting("--also", "another project that gets the same tasks", action="append", metavar="DIR"),
    _setting("--in-order", "each of the tasks depends on the one before it", action="store_true"),
    _setting("--preview", "show what would be added, and add nothing", action="store_true"),
)


@command(
    argument("dir", "the project's folder"),
    argument("prompt", "what to do, or - to read it from standard input", nargs="?"),
    *MANY,
    *SETTINGS,
    _setting("--session-id", "continue this Claude Code conversation", metavar="UUID"),
    WAIT,
    JSON,
)
def add(prompt: str | None, wait: bool, as_json: bool, **settings: Any) -> int:
    """Add a task, or many from a list or from issues.

    In a git repository it works on a private copy, and its result goes to the branch sparetime/ID.
    """
    if not settings.keys() <= set(Draft._fields):
        from sparetime.cli.batch import add_many

        return add_many(prompt, settings, wait, as_json)
    if prompt is None:
        raise Invalid("Say what should be done: give a PROMPT, or --from FILE. See `sparetime add --help`.")
    queue = Queue()
    queue.machine.require_config()
    draft, notes = with_defaults({**settings, "prompt": given(prompt, "prompt")}, queue.machine.config)
    task, edits_left_out, _ = queue.intake.add(draft)
    if not as_json:
        say(f"Added task {task.id}")
        _echo(queue, task)
        echo_tonight(queue, task)
    for note in notes + [left_out(task.workspace.repo, task.workspace.base)] * edits_left_out:
        hint(note)
    return conclude(queue, task, wait, as_json)


@command(
    ID,
    _setting("--prompt", "a new prompt, or - to read it from standard input"),
    _setting("--dir", "another folder"),
    *SETTINGS,
    JSON,
)
def edit(id: str, as_json: bool, **changes: Any) -> int:
    """Change a task's settings.

    An empty value, as in --due "", clears a setting. On a repeating task, --due alone moves only the next
    occurrence; give --every with it to put off the whole series.
    """
    queue = Queue()
    if "prompt" in changes:
        changes["prompt"] = given(changes["prompt"], "prompt")
    before, task = queue.store.tasks.get(id), queue.intake.edit(id, changes)
    if not as_json:
        say(f"Edited task {task.id}")
        _echo(queue, task)
        if before.every and not task.every and "every" not in changes:
            say("  Only this occurrence has moved. The series goes on as a new task.")
    return conclude(queue, task, False, as_json)


@command(
    ID,
    argument("occurrence", 'the first one at or after this time, such as "thursday"'),
    argument("--to", "its new time", metavar="WHEN"),
    flag("--skip", "leave it out"),
    JSON,
)
def reschedule(id: str, occurrence: str, to: str | None, skip: bool, as_json: bool) -> int:
    """Move or skip one occurrence of a repeating task. The others stay as they are."""
    from sparetime.scheduling.due import parse_due

    if bool(to) == skip:
        raise Invalid("Give either --to WHEN or --skip.")
    queue = Queue()
    now = queue.now()
    at = first_from(queue.store.tasks.get(id), parse_due(occurrence, now))
    task = queue.intake.reschedule(id, at, parse_due(to, now) if to else None)
    if not as_json:
        outcome = f"is now task {task.id}, due {describe(task.due_at or now, now)}" if to else "is skipped"
        say(f"The occurrence of {describe(at, now)} {outcome}.")
    return conclude(queue, task, False, as_json)


def echo_tonight(queue: Queue, task: Task) -> None:
    if task.start != Start.SPARE or not (tonight := queue.capacity.tonight()).tasks:
        return
    if tonight.done is None:
        hint(f"Queued: {tonight.summary}")
    else:
        say(f"  tonight: {tonight.summary}")
    if tonight.why:
        say(f"  reserve: {tonight.why}")
    if tonight.why and tonight.done != tonight.tasks:
        say("  `sparetime spend PERCENT` lets spare work take more of the week.")


def _echo(queue: Queue, task: Task) -> None:
    say(f"  level: {task.level}  |  priority: {task.priority}  |  dir: {task.dir}")
    if task.workspace.branch and not task.dry_run:
        say(f"  branch: {task.workspace.branch}, from {task.workspace.base}")
    if task.check_command:
        guessed = ' (proposed from the project\'s files; --check "" for none)' * task.check_proposed
        say(f"  check: {task.check_command}{guessed}")
    if task.due_at:
        say(f"  due: {describe(task.due_at, queue.now())}")
    if task.finish_by:
        say(f"  by: {describe(task.finish_by, queue.now())}")
    if task.every:
        from sparetime.scheduling.repeats import in_words

        say(f"  repeats: {in_words(task.every)}, in {task.zone} (`{task.every}`)")
