"""The command for standing chores."""

import os
from collections.abc import Sequence
from pathlib import Path

from sparetime.backlog.chores import files
from sparetime.backlog.chores.standing import Status
from sparetime.cli.command import JSON, argument, command
from sparetime.cli.concluding import warn_if_no_runner
from sparetime.cli.output import print_json, report, say, table
from sparetime.core import Queue
from sparetime.errors import Invalid
from sparetime.queue.drafts import existing_folder


@command(
    argument("action", "list (default), add, remove or show", nargs="?", default="list"),
    argument("dir", "the project's folder", nargs="?"),
    argument(
        "names",
        "the chores; without any, add takes those that fit, and remove all",
        nargs="*",
        metavar="NAME",
    ),
    JSON,
)
def chores(action: str, dir: str | None, names: list[str], as_json: bool) -> None:
    """List, add or remove standing work for an empty queue.

    A chore runs only when nothing else waits and the capacity would otherwise expire. `chores list DIR` also
    has that project's own chores, and `chores show DIR NAME` prints a chore's file.
    """
    if action not in ("list", "add", "remove", "show") or (names and action == "list"):
        raise Invalid(
            "Use `sparetime chores [list [DIR]]`, or `sparetime chores add|remove|show DIR NAME...`."
        )
    queue = Queue()
    if action == "list":
        return _list(queue, existing_folder(dir) if dir else None, as_json)
    if not dir or (action == "show" and len(names) != 1):
        raise Invalid(f"Give the project's folder and a chore, as in `sparetime chores {action} . tests`.")
    if action == "show":
        chore = files.chore_named(existing_folder(dir), names[0])
        return report(
            chore.outline() | {"prompt": chore.prompt}, chore.path.read_text("utf-8-sig").rstrip(), as_json
        )
    if action == "remove":
        removed = queue.chores.remove(dir, names)
        return report({"removed": removed}, f"Removed {', '.join(removed)}", as_json)
    added = queue.chores.add(dir, names)
    if as_json:
        return print_json(list(map(queue.chores.outline, added)))
    _standing(queue, added)
    warn_if_no_runner(queue)
    return None


def _list(queue: Queue, dir: Path | None, as_json: bool) -> None:
    added = queue.chores.statuses(str(dir) if dir else None)
    known = files.all_chores(dir)
    if as_json:
        offered = [chore.outline() | {"dir": None, "added": False} for chore in known]
        return print_json([*map(queue.chores.outline, added), *offered])
    if added:
        _standing(queue, added)
        print()
    rows = [
        [each.name, each.level or "", files.in_words(each.rest), each.about or each.title] for each in known
    ]
    table(["CHORE", "LEVEL", "REST", "WHAT IT DOES"], rows)
    return say(f"\nAdd some with `sparetime chores add {dir or 'DIR'} NAME...`.")


def _standing(queue: Queue, statuses: Sequence[Status]) -> None:
    rows = [
        [
            os.path.basename(status.standing.dir),
            status.standing.name,
            next((f"task {each.task_id}, {each.fate}" for each in status.attempts), ""),
            queue.chores.waiting_for(status),
        ]
        for status in statuses
    ]
    table(["PROJECT", "CHORE", "LAST", "WAITING FOR"], rows)
