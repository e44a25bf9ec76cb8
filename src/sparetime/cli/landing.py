"""How the command line shows a diff, and the progress of a landing."""

import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from sparetime.cli.checks import doubts
from sparetime.cli.outcome import changes
from sparetime.cli.output import confirm, hint, paint, safe, say
from sparetime.core import Queue
from sparetime.errors import Conflict
from sparetime.model.task import Task

if TYPE_CHECKING:
    from sparetime.landing.diffs import Diff
    from sparetime.landing.outcome import Outcome

STYLES = ((("diff --git", "+++", "---"), "bold"), ("@@", "cyan"), ("+", "green"), ("-", "red"))
MOST_ON_A_TERMINAL = 5_000_000
OUTPUT_LINES = 8


def print_patch(diff: "Diff") -> None:
    is_terminal = sys.stdout.isatty()
    patch = diff.patch(max_bytes=MOST_ON_A_TERMINAL if is_terminal else 1)
    if not patch.text:
        hint("It has changed nothing.")
    elif not is_terminal:
        diff.write_to(sys.stdout.buffer)
    else:
        for line in safe(patch.text).splitlines():
            print(paint(line, next((style for start, style in STYLES if line.startswith(start)), None)))
        if patch.cut:
            hint("The rest is too long for a terminal. Send the diff to a file or a pager, or give --stat.")


def ask_to_merge(queue: Queue, tasks: Sequence[Task]) -> None:
    reviews = queue.store.reviews.troubled()
    for task in tasks:
        base = task.workspace.base or task.dir
        in_its_way = task.id in reviews and reviews[task.id].in_words(base)
        notes = (doubts(queue.views.task(task)), changes(task.workspace._asdict()), in_its_way)
        line = f"{task.id:>4}  {os.path.basename(task.project)} {base}  {task.title}"
        print(safe(f"{line}  ({'; '.join(str(note) for note in notes if note)})"), file=sys.stderr)
    if not confirm(f"Merge {'this task' if len(tasks) == 1 else f'these {len(tasks)} tasks'}?"):
        raise Conflict("Nothing was merged.")


def announce_check(task: Task) -> None:
    hint(f"Checking task {task.id} on the merged result")


def print_outcome(outcome: "Outcome") -> "Outcome":
    task, problem = outcome.task, outcome.problem
    if not problem:
        print(paint("Merged", "green"), safe(f"task {task.id} into {outcome.into}: {task.title}"), flush=True)
        return outcome
    print(paint("Left", "yellow"), safe(f"task {task.id}: {task.title}\n  {problem.text}"), flush=True)
    for line in problem.output.rstrip().splitlines()[-OUTPUT_LINES:]:
        print(paint(safe(f"    {line}"), "dim"), flush=True)
    return outcome


def sum_up(outcomes: Sequence["Outcome"]) -> None:
    if not outcomes:
        return say("No finished task is ready to merge.")
    left = {each.task.id: each.problem for each in outcomes if each.problem}
    say(f"{len(outcomes) - len(left)} of {len(outcomes)} landed.")
    if ids := [str(id) for id, problem in left.items() if problem.is_mended_by_update]:
        say(f"Next: sparetime update {' '.join(ids)}")
    return None


def outcome_json(queue: Queue, outcome: "Outcome") -> dict[str, Any]:
    problem = outcome.problem and outcome.problem._asdict()
    return queue.views.task(outcome.task) | {
        "commit": outcome.commit,
        "into": outcome.into,
        "problem": problem,
    }
