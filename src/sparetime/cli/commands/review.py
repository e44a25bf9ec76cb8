"""Commands for what a task changed."""

import os
import sys
from collections.abc import Sequence

from sparetime.cli.checks import to_read_first
from sparetime.cli.command import ID, JSON, WAIT, argument, command, flag
from sparetime.cli.concluding import conclude
from sparetime.cli.landing import (
    announce_check,
    ask_to_merge,
    outcome_json,
    print_outcome,
    print_patch,
    sum_up,
)
from sparetime.cli.opinion import opinion_lines
from sparetime.cli.output import hint, print_json, report, say, table
from sparetime.cli.several import SEVERAL, Chosen
from sparetime.core import Queue
from sparetime.errors import Conflict, Invalid, SparetimeError
from sparetime.model.merge_style import MergeStyle
from sparetime.model.review import MergeRequest, Outlook, tasks_named
from sparetime.model.states import AT_REST
from sparetime.model.task import Task

IDS = argument("ids", "the tasks' ids, uuids or session ids", nargs="*", metavar="ID")


@command(ID, flag("--stat", "only the files and their counts"), JSON)
def diff(id: str, stat: bool, as_json: bool) -> None:
    """Show what merging a task would change on its base, as that is now."""
    queue = Queue()
    task = queue.store.tasks.get(id)
    with queue.diffs.of(task) as shown:
        facts = shown.facts()
        if as_json:
            files = [change._asdict() for change in shown.changes()]
            return print_json({"files": files, "diff": shown.patch().text, **facts})
        for line in opinion_lines(task, queue.store.opinions.get(task.id)):
            hint(line)
        for line in to_read_first(queue.views.task(task)):
            hint(f"! {line}")
        if stat:
            rows = [[each.status, f"+{each.added} -{each.removed}", each.path] for each in shown.changes()]
            table(["CHANGE", "LINES", "FILE"], rows)
        else:
            print_patch(shown)
    if in_its_way := Outlook(facts["conflicts"], (), facts["waits_for"]).in_words(facts["base"]):
        hint(f"These are the task's own changes. It {in_its_way}.")
    if adopted := facts["adopted"]:
        hint(f"Merging also commits your untracked files that it started from: {', '.join(adopted)}")
    return None


@command(
    IDS,
    flag(
        "--all", "every task that is done and awaits review; on a terminal, it asks first", dest="everything"
    ),
    argument("--dir", "with --all, only tasks in or below this folder"),
    flag("-y --yes", "with --all, do not ask"),
    flag("--squash", "land each task as one commit"),
    flag("--rebase", "replay each task's commits on its base"),
    flag("--merge", "fast-forward, or make a merge commit; the default, unless the project sets another"),
    flag("--no-check", "do not run the check on the merged result"),
    JSON,
)
def merge(
    ids: list[str],
    everything: bool,
    dir: str | None,
    yes: bool,
    no_check: bool,
    as_json: bool,
    **styles: bool,
) -> int:
    """Land tasks on the branches that they started from, parents first.

    Where the base has moved, a task's check runs on the merged result before the base does. A task that
    conflicts, fails its check or would touch your uncommitted edits is left as it was, and the rest land.
    """
    if bool(ids) == everything or (dir and ids):
        raise Invalid("Name the tasks to merge, or give --all. `sparetime ls --review` lists them.")
    if len(chosen := [MergeStyle(name) for name, given in styles.items() if given]) > 1:
        raise Invalid("Give only one of --squash, --rebase and --merge.")
    queue, request = Queue(), MergeRequest(next(iter(chosen), None), check=not no_check)
    tasks = _ready(queue, dir, ask=not yes) if everything else _named(queue, ids)
    outcomes = queue.merges.land({task.id: request for task in tasks}, on_check=announce_check, listed=tasks)
    if len(ids) == 1:
        [outcome] = outcomes
        if outcome.problem:
            hint(outcome.problem.output.rstrip()) if outcome.problem.output else None
            raise Conflict(outcome.problem.text)
        report(outcome_json(queue, outcome), f"Merged task {outcome.task.id} into {outcome.into}", as_json)
        return 0
    told = [outcome if as_json else print_outcome(outcome) for outcome in outcomes]
    print_json([outcome_json(queue, outcome) for outcome in told]) if as_json else sum_up(told)
    return int(any(outcome.problem for outcome in told))


def _named(queue: Queue, ids: Sequence[str]) -> list[Task]:
    return list({task.id: task for task in map(queue.store.tasks.get, ids)}.values())


def _ready(queue: Queue, dir: str | None, ask: bool) -> list[Task]:
    project, asks = dir and os.path.realpath(os.path.expanduser(dir)), ask and sys.stdin.isatty()
    if asks:
        queue.watch.catch_up()
    for id, doubt in queue.merges.doubted(project).items():
        hint(f"Task {id} is left out. {doubt} To land it anyway: sparetime merge {id}")
    tasks = queue.merges.ready(project)
    if tasks and asks:
        ask_to_merge(queue, tasks)
    return tasks


@command(IDS._replace(options=IDS.options | {"nargs": "+"}), WAIT, JSON)
def update(ids: list[str], wait: bool, as_json: bool) -> int:
    """Bring tasks up to date with their base, now. Their agents settle any conflict and mend the check.

    Each then awaits review again. If the base merges cleanly and the check passes, no agent is needed.
    """
    queue, started = Queue(), []
    for task in (tasks := _named(queue, ids)):
        try:
            started.append(queue.review.update(task.id))
        except SparetimeError as error:
            if len(tasks) == 1:
                raise
            hint(str(error))
        else:
            say(f"Updating task {task.id} from {task.workspace.base}") if not as_json else None
    if len(ids) == 1:
        return conclude(queue, started[0], wait, as_json)
    if wait:
        from sparetime.cli.progress import see_through

        started = [see_through(queue, task) for task in started]
    if as_json:
        print_json([queue.views.task(task) for task in started])
    elif wait:
        for task in started:
            conclude(queue, task, wait, as_json)
    elif started:
        conclude(queue, started[0], wait, as_json)
    return int(len(started) < len(tasks) or any(t.state in AT_REST and not t.ran_through for t in started))


@command(ID, JSON)
def undo(id: str, as_json: bool) -> None:
    """Revert a merged task with a new commit. Its work goes back on its branch."""
    queue = Queue()
    task = queue.review.undo(id)
    report(queue.views.task(task), f"Undid task {task.id}. {task.detail}", as_json)
    children = (queue.store.tasks.get(child) for child in queue.store.dependencies.children(task.id))
    if merged := [child.id for child in children if child.merged]:
        hint(f"Still merged, and built on it: {tasks_named(merged)}.")


@command(ID, JSON)
def pr(id: str, as_json: bool) -> None:
    """Push a task's branch and open a pull request, through gh."""
    address = Queue().review.pull_request(id)
    report({"url": address}, address, as_json)


@command(*SEVERAL, JSON)
def discard(ids: list[str], tag: str | None, as_json: bool) -> int:
    """Delete tasks' branches and workspaces. The tasks stay, as cancelled.

    A tag or a range takes the tasks that have stopped with work that is not merged.
    """

    def throw_away(before: Task) -> Task:
        task, work = queue.review.discard(before.id), before.workspace
        if work.files_changed and work.branch and not before.dry_run and not before.merged:
            hint(f"To get task {task.id} back: git branch {work.branch} {work.tip}")
        return task

    queue = Queue()
    chosen = Chosen(
        queue, ids, tag, lambda t: t.state in AT_REST and t.workspace.files_changed and not t.merged
    )
    discarded = chosen.each(throw_away)
    return chosen.report(discarded, lambda task: f"Discarded the work of task {task.id}", False, as_json)
