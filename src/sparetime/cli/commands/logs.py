"""The command that prints the log."""

import json
import time

from sparetime.cli import progress
from sparetime.cli.command import JSON, argument, command, flag
from sparetime.cli.opening import open_queue
from sparetime.cli.output import print_json, safe, say
from sparetime.model.states import AT_REST
from sparetime.queue.log import LogLine


@command(
    argument("id", "the same as --task", nargs="?"),
    argument("--task", "only this task's lines; all of them, unless --date is given", metavar="ID"),
    argument("--date", "default: today", metavar="YYYY-MM-DD"),
    flag("-f --follow", "keep printing; with a task, until it is finished or needs you"),
    JSON,
)
def logs(id: str | None, task: str | None, date: str | None, follow: bool, as_json: bool) -> None:
    """Print what the queue and its agents did."""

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
