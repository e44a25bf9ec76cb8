"""`add` for many tasks at once: where their items come from, and how the result is shown."""

import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any, NamedTuple

from sparetime.backlog.batches import Plan
from sparetime.backlog.item import Item
from sparetime.cli.concluding import conclude_all
from sparetime.cli.output import hint, print_json, say, table
from sparetime.cli.stdin import given
from sparetime.core import Queue
from sparetime.errors import Invalid
from sparetime.queue.drafts import existing_folder

ROWS_SHOWN = 40


class Sources(NamedTuple):
    """The options of `add` that say what the tasks are."""

    prompt: str
    also: Sequence[str] = ()
    list_file: str | None = None
    issues: Sequence[str] = ()
    label: str | None = None
    chore: str | None = None


def add_many(prompt: str | None, settings: dict[str, Any], wait: bool, as_json: bool) -> int:
    in_order, preview = settings.pop("in_order", False), settings.pop("preview", False)
    options = {name: settings.pop(name) for name in Sources._fields if name in settings}
    sources = Sources(given(prompt or "", "prompt"), **options)
    _refuse_mixtures(sources, settings)
    queue, notes = Queue(), list[str]()
    queue.machine.require_config()
    folders = dict.fromkeys(str(existing_folder(dir)) for dir in (settings.pop("dir"), *sources.also))
    if sources.list_file is not None:
        listed = _read(sources.list_file, notes)
        items = dict.fromkeys(folders, listed)
    else:
        items = {folder: _items(queue, folder, sources, settings, notes) for folder in folders}
    name = os.path.basename(sources.list_file) if sources.list_file not in (None, "-") else None
    plan = queue.batches.plan(items, settings, name, in_order)
    if preview:
        return _preview(queue, plan, notes, as_json)
    added = queue.store.tasks.all_of(queue.batches.add(plan))
    if not as_json:
        rows = [[str(task.id), task.level, os.path.basename(task.dir), task.title] for task in added]
        _show("Added", "ID", rows, plan)
        _estimate(queue, [(task.dir, task.model) for task in added])
    for note in (*notes, *(plan.notes if added else ())):
        hint(note)
    return conclude_all(queue, added, wait, as_json)


def _refuse_mixtures(sources: Sources, settings: dict[str, Any]) -> None:
    listing = sources.list_file is not None, bool(sources.issues), sources.label is not None
    if sum(listing) + (sources.chore is not None) > 1:
        raise Invalid("Give only one of --from, --issue, --issues and --chore.")
    if sources.list_file is not None and sources.prompt:
        raise Invalid("With --from, the list has the prompts. Leave this one out, or add it to the list.")
    if sources.issues and sources.also:
        raise Invalid("An issue belongs to one project. Leave out --also, or use --issues LABEL.")
    if "session_id" in settings:
        raise Invalid("A conversation can be continued by one task only. Leave out --session-id.")
    if "title" in settings and (listing[0] or listing[2] or len(sources.issues) > 1):
        raise Invalid("Each of these tasks has a title of its own. Leave out --title; --tag groups them.")


def _items(
    queue: Queue, folder: str, sources: Sources, settings: dict[str, Any], notes: list[str]
) -> list[Item]:
    from sparetime.backlog import issues

    if sources.label is not None:
        return issues.labelled(existing_folder(folder), sources.label, notes, sources.prompt)
    found = [issues.numbered(existing_folder(folder), each, notes, sources.prompt) for each in sources.issues]
    if sources.chore is not None:
        found = [queue.chores.once(folder, sources.chore, sources.prompt)]
    # An option that the user typed counts for more than what an issue or a chore would have.
    own = [{name: value for name, value in each.settings.items() if name not in settings} for each in found]
    return [item._replace(settings=kept) for item, kept in zip(found, own, strict=True)] or [
        Item("", sources.prompt)
    ]


def _read(path: str, notes: list[str]) -> list[Item]:
    from sparetime.backlog.lists import MAX_BYTES, read_list, too_big

    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else open(os.path.expanduser(path), "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise Invalid(
            f"Cannot read {path}: {error.strerror}. Give the list's path from this folder."
        ) from None
    if len(data) > MAX_BYTES:
        raise too_big()
    listed = read_list(data.decode(errors="surrogateescape"), path)
    notes += listed.notes
    return listed.items


def _preview(queue: Queue, plan: Plan, notes: list[str], as_json: bool) -> int:
    known = queue.batches.known(plan)
    new = [task for task in plan.tasks if task.key not in known]
    if as_json:
        print_json([task.outline() for task in new])
    else:
        rows = [
            [t.place, t.fields["level"], os.path.basename(t.fields["dir"]), t.fields["title"]] for t in new
        ]
        _show("Would add", "FROM", rows, plan)
        _estimate(queue, [(task.fields["dir"], task.fields["model"]) for task in new])
    for note in (*notes, *plan.notes):
        hint(note)
    return 0


def _estimate(queue: Queue, tasks: list[tuple[str, str | None]]) -> None:
    if tasks:
        say(f"Expected to take {queue.capacity.estimate(tasks)}.")


def _show(verb: str, first_heading: str, rows: list[list[str]], plan: Plan) -> None:
    old = len(plan.tasks) - len(rows)
    earlier = f" {old:,} {'was' if old == 1 else 'were'} added before." if old else ""
    if not rows:
        return say(f"Nothing is new.{earlier}" if old else "There is nothing to add.")
    tagged = f", with the tag {plan.tag}" if plan.tag else ""
    say(f"{verb} {len(rows):,} task{'s' * (len(rows) > 1)}{tagged}.{earlier}")
    if len(rows) > ROWS_SHOWN:
        rows = [*rows[: ROWS_SHOWN - 2], ["…", "", "", f"{len(rows) - ROWS_SHOWN + 1:,} more"], rows[-1]]
    return table([first_heading, "LEVEL", "PROJECT", "TITLE"], rows)
