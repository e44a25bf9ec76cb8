"""How a task from an agent or a file enters the queue. Unlike the operator's, its folder may not exist."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from sparetime.checks.proposal import propose_check
from sparetime.context.project import project_settings
from sparetime.machine import Machine
from sparetime.model.actor import Actor
from sparetime.model.ask import AskKind
from sparetime.model.handoff import Handoff
from sparetime.model.states import FINISHED, StopReason
from sparetime.model.task import Task
from sparetime.queue import drafts
from sparetime.queue.drafts import Draft
from sparetime.queue.placing import default_check
from sparetime.scheduling.folders import folder_to_lock
from sparetime.scheduling.series import NO_REPEAT
from sparetime.store.store import Store
from sparetime.store.tables.handoffs import Handoffs

# Most settings of most arrivals, which are checked once for all of them.
USUAL = Draft._field_defaults


class Arrival(NamedTuple):
    draft: Draft
    handoff: Handoff
    columns: dict[str, Any]  # what a draft cannot say: at least its uuid and its state
    keys: tuple[str, ...] = ()  # other names that it goes by
    question: str | None = None  # what it waits for the operator to answer
    edits_left_out: bool = False  # the checkout has uncommitted edits, which the task will not see


class Arrivals:
    """Make one for each batch: it remembers what git said of each folder."""

    def __init__(self, store: Store, machine: Machine) -> None:
        machine.require_config()
        self._store = store
        self._machine = machine
        self._handoffs = Handoffs(self._store.db)
        self.place = cache(_place)
        self._propose = cache(propose_check)
        self._usual = drafts.columns(USUAL, self._machine.config, self._store.now())

    def checked(self, arrival: Arrival) -> Arrival:
        """With all its columns. Whatever is slow or can be refused happens here, outside the write lock."""
        draft = arrival.draft
        said = {name: value for name, value in draft._asdict().items() if value != USUAL.get(name)}
        fields = self._usual | drafts.columns(said, self._machine.config, self._store.now())
        place, dirty = self.place(draft.dir, draft.base, draft.in_place, draft.dry_run)
        if draft.check is None:
            fields |= default_check(
                fields | place, place["check_command"], self._machine.config, self._propose
            )
        if draft.second_opinion is None:
            del fields["second_opinion"]
        fields = {"host": self._machine.host, **place, **fields, **arrival.columns}
        fields["title"] = fields["title"] or drafts.title_of(draft.prompt)
        if fields["state"] in FINISHED:
            fields |= NO_REPEAT | {"not_before": None}
        # Half are empty, as the table's defaults are, and an import pays for each value that it binds.
        columns = {name: value for name, value in fields.items() if value not in (None, "")}
        return arrival._replace(columns=columns, edits_left_out=dirty)

    def enter(self, arrival: Arrival, actor: Actor) -> Task:
        return self._store.tasks.get(self.enter_all([arrival], actor)[0])

    def enter_all(self, batch: Sequence[Arrival], actor: Actor) -> list[int]:
        with self._store.write():
            ids = self._store.tasks.insert_all(actor, [arrival.columns for arrival in batch])
            for task_id, arrival in zip(ids, batch, strict=True):
                self._complete(task_id, arrival)
        return ids

    def _complete(self, task_id: int, arrival: Arrival) -> None:
        self._handoffs.save(task_id, arrival.handoff)
        for key in arrival.keys:
            self._store.tasks.name(task_id, key)
        if arrival.question:
            self._store.asks.open(task_id, AskKind.QUESTION, arrival.question)


def stopped_for(word: str) -> dict[str, Any]:
    """The fields of a task that another system, or another version, stopped for this reason."""
    if word in tuple(StopReason) and word != StopReason.IMPORTED:
        return {"stop_reason": StopReason(word)}
    return {"stop_reason": StopReason.IMPORTED, "imported_reason": word}


def _place(
    dir: str, base: str | None = None, in_place: bool = False, dry_run: bool = False
) -> tuple[dict[str, Any], bool]:
    """As `drafts.placement`, with the project's check and its wish for a second opinion."""
    dir = os.path.abspath(os.path.expanduser(dir))
    if not os.path.isdir(dir):
        folder = None if dry_run else folder_to_lock(dir)
        return {"dir": dir, "dry_run": dry_run, "folder": folder, "base": None, "check_command": None}, False
    place, dirty = drafts.placement(dir, base, in_place, dry_run)
    settings, has_workspace = project_settings(Path(dir)), bool(place["repo"] or dry_run)
    return place | {
        "check_command": settings.check,
        "second_opinion": settings.second_opinion and has_workspace,
    }, dirty
