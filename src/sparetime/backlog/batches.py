"""Adds many tasks at once: all of them or none, and only those that are new."""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from sparetime.backlog.item import MAX_ITEMS, Item, too_many
from sparetime.errors import Invalid
from sparetime.machine import Machine
from sparetime.model.actor import OPERATOR, Actor
from sparetime.model.task import names
from sparetime.queue import drafts
from sparetime.queue.defaults import with_defaults
from sparetime.queue.drafts import PLACEMENT
from sparetime.queue.intake import Intake, left_out
from sparetime.store.store import Store

Settings = Mapping[str, Any]

# An item adds to these settings of the whole batch. Any other that it has takes the batch's place.
COMBINED = ("tags", "depends_on", "add_caps", "remove_caps")
# Checking these asks git or reads the project, which is done once for all the items that share them.
SLOW = (*sorted(PLACEMENT), "host", "check", "second_opinion", "level", "add_caps", "remove_caps")
# These are read together.
TIMES = ("due", "every", "by", "zone")


class Planned(NamedTuple):
    place: str
    key: str  # a name of the task, by which the same item is known again
    fields: dict[str, Any]  # its columns
    after: Sequence[str]  # the keys of the items that it depends on
    depends_on: Sequence[str]  # the other tasks that it depends on

    def outline(self) -> dict[str, Any]:
        shown = ("title", "prompt", "dir", "level", "priority", "start", "model", "max_minutes", "max_usd")
        told = {name: self.fields.get(name) for name in (*shown, "due_at")}
        return told | {"place": self.place, "tags": names(self.fields["tags"])}


class Plan(NamedTuple):
    tasks: list[Planned]
    tag: str | None  # the one that was made up, for a batch over several projects
    notes: list[str]  # for the user


class Batches:
    def __init__(self, store: Store, machine: Machine, intake: Intake) -> None:
        self._store = store
        self._machine = machine
        self._intake = intake

    def plan(
        self,
        items: Mapping[str, Sequence[Item]],
        settings: Settings,
        source: str | None = None,
        in_order: bool = False,
    ) -> Plan:
        """Checks the items of each folder, and stores nothing. `source` is the name of their list."""
        if sum(map(len, items.values())) > MAX_ITEMS:
            raise too_many()
        first = next((each for listed in items.values() for each in listed), None)
        tag = (
            _tag_for(source or first.prompt)
            if first and len(items) > 1 and not settings.get("tags")
            else None
        )
        shared = {**settings, "tags": [tag]} if tag else settings
        planned, notes = dict[str, Planned](), list[str]()
        for dir, listed in items.items():
            folder = _Folder(self._store, self._machine, self._intake, {**shared, "dir": dir}, source)
            for task in folder.plan(listed, in_order):
                planned.setdefault(task.key, task)
            notes += folder.notes
        return Plan(list(planned.values()), tag, list(dict.fromkeys(notes)))

    def known(self, plan: Plan) -> dict[str, int]:
        """The tasks that earlier batches made of the same items, by key."""
        return self._store.tasks.named(task.key for task in plan.tasks)

    def add(self, plan: Plan, actor: Actor = OPERATOR) -> list[int]:
        """Returns the ids of the new tasks, which stand in line in the order of their items."""
        tasks = self._store.tasks
        with self._store.write():
            ids = self.known(plan)
            new, back = [task for task in plan.tasks if task.key not in ids], tasks.back_of_line()
            rows = (task.fields | {"position": back + index} for index, task in enumerate(new))
            added = tasks.insert_all(actor, rows)
            for task, task_id in zip(new, added, strict=True):
                tasks.name(task_id, task.key)
                ids[task.key] = task_id
            for task in new:
                if parents := [*(str(ids[key]) for key in task.after), *task.depends_on]:
                    with _blamed_on(task.place):
                        self._store.dependencies.set(ids[task.key], self._intake.parents(parents))
        return added


class _Folder:
    """Plans the items of one project."""

    def __init__(
        self, store: Store, machine: Machine, intake: Intake, settings: Settings, source: str | None
    ) -> None:
        self._store = store
        self._machine = machine
        self._intake = intake
        self._settings = settings
        self._source = source
        self._bases: dict[str, dict[str, Any]] = {}
        self.notes: list[str] = []
        self._base(settings)  # so that a wrong option is not blamed on the first item

    def plan(self, items: Sequence[Item], in_order: bool) -> list[Planned]:
        keys, checked = dict[str, Item](), list[dict[str, Any]]()
        for item in items:
            with _blamed_on(item.place):
                fields = self._fields(item)
            if key := _key(item, fields, keys):
                keys[key] = item
                checked.append(fields)
        by_name = _by_name(keys)
        planned: list[Planned] = []
        for (key, item), fields in zip(keys.items(), checked, strict=True):
            own = item.settings.get("depends_on", ())
            after = [by_name[name.lower()] for name in own if name.lower() in by_name]
            after += [planned[-1].key] if in_order and planned else []
            others = [*self._settings.get("depends_on", ()), *(n for n in own if n.lower() not in by_name)]
            if others:
                with _blamed_on(item.place):
                    self._intake.parents(others)
            planned.append(Planned(item.place, key, fields, after, others))
        _refuse_circles(planned)
        return planned

    def _fields(self, item: Item) -> dict[str, Any]:
        own = {"title": self._settings.get("title"), **item.settings, "prompt": item.prompt}
        own |= {name: [*self._settings.get(name, ()), *own[name]] for name in COMBINED if name in own}
        if "dir" in own:
            own["dir"] = os.path.join(self._settings["dir"], os.path.expanduser(own["dir"]))
        if not own.keys().isdisjoint(TIMES):
            own = {name: self._settings[name] for name in TIMES if name in self._settings} | own
        base = self._base({**self._settings, **own})
        quick = {name: value for name, value in own.items() if name not in SLOW}
        fields = base | drafts.columns(quick, self._machine.config, self._store.now())
        fields["title"] = fields["title"] or drafts.title_of(item.prompt)
        origin = f"{self._source or 'a list'}, under {item.section}" if item.section else self._source
        return fields | {"issue": item.issue, "origin": origin}

    def _base(self, settings: Settings) -> dict[str, Any]:
        """The columns of a task with the batch's settings, in the place that these ask for."""
        slow = {name: settings[name] for name in SLOW if name in settings}
        if (key := repr(slow)) not in self._bases:
            draft, notes = with_defaults({**self._settings, **slow, "prompt": "-"}, self._machine.config)
            _, fields, edits_left_out = self._intake.check(draft)
            self.notes += notes + [left_out(fields["repo"], fields["base"])] * edits_left_out
            self._bases[key] = fields
        return self._bases[key]


def _key(item: Item, fields: Settings, taken: Mapping[str, Item]) -> str | None:
    """An item is known by its words, wherever it is moved to. None for a line that only repeats another."""
    words = [fields["dir"], item.identity or " ".join(item.prompt.split())]
    for identity in (words, [*words, item.section, item.label, sorted(item.settings.items())]):
        key = "item:" + hashlib.sha256(repr(identity).encode()).hexdigest()[:32]
        if not (other := taken.get(key)):
            return key
        if other._replace(place="", prompt="") == item._replace(place="", prompt=""):
            break
    return None


def _by_name(items: Mapping[str, Item]) -> dict[str, str]:
    """The key of each item by its id, or else by its title."""
    titles = {
        (item.settings.get("title") or drafts.title_of(item.prompt)).lower(): key
        for key, item in reversed(list(items.items()))
    }
    labels: dict[str, str] = {}
    for key, item in items.items():
        if item.label and labels.setdefault(item.label.lower(), key) != key:
            raise Invalid(f"{item.place}: An earlier task has the id {item.label[:40]!r} too. Change one.")
    return titles | labels


def _refuse_circles(planned: Sequence[Planned]) -> None:
    if not any(task.after for task in planned):
        return
    from graphlib import CycleError, TopologicalSorter

    try:
        TopologicalSorter({task.key: task.after for task in planned}).prepare()
    except CycleError as error:
        place = next(task.place for task in planned if task.key in error.args[1])
        raise Invalid(f"{place}: Through depends_on, this task would wait for itself.") from None


def _tag_for(text: str) -> str:
    return "-".join(re.findall(r"\w+", drafts.title_of(text).lower())[:6])[:60] or "batch"


@contextmanager
def _blamed_on(place: str) -> Iterator[None]:
    try:
        yield
    except Invalid as error:
        raise Invalid(f"{place}: {error}" if place else str(error)) from None
