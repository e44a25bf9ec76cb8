"""The chores that a user has added to their projects, and the choice of the next one to queue."""

import os
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sparetime.backlog.chores import files, rules
from sparetime.backlog.chores.files import Chore
from sparetime.backlog.chores.fit import fitting
from sparetime.backlog.item import Item
from sparetime.context.project import project_settings
from sparetime.errors import Invalid, NotFound, SparetimeError, StoreDown
from sparetime.machine import Machine
from sparetime.model.actor import OPERATOR, RUNNER, Actor, operator_only
from sparetime.model.chore import Attempt, Fate, Standing
from sparetime.model.states import State
from sparetime.model.task import Task
from sparetime.queue import drafts
from sparetime.queue.defaults import usual_settings
from sparetime.queue.drafts import Draft
from sparetime.queue.intake import Checked, Intake
from sparetime.queue.steering import Steering
from sparetime.scheduling.admission import Admission
from sparetime.scheduling.outlook import Capacity
from sparetime.store.store import Store
from sparetime.store.tables.chores import ChoreTable
from sparetime.times import describe

MOST_MINUTES = 60
LONGER = " It rests longer because its work was discarded."
LAST_PRIORITY = 5


class Status(NamedTuple):
    standing: Standing
    chore: Chore | None  # None if its file cannot be read
    attempts: Sequence[Attempt]
    obstacle: str | None  # what it waits for that is its own
    rests_until: float = 0


class Chores:
    def __init__(
        self,
        store: Store,
        machine: Machine,
        intake: Intake,
        steering: Steering,
        admission: Admission,
        capacity: Capacity,
    ) -> None:
        self._store = store
        self._machine = machine
        self._intake = intake
        self._steering = steering
        self._admission = admission
        self._capacity = capacity
        self._table = ChoreTable(store.db)

    def add(self, dir: str, names: Sequence[str], actor: Actor = OPERATOR) -> list[Status]:
        """With no names, those that fit the project."""
        operator_only(actor, "add a chore")
        folder = drafts.existing_folder(dir)
        named = [files.chore_named(folder, name) for name in names] or fitting(
            files.all_chores(folder), folder
        )
        if not (chosen := {chore.name: chore for chore in named}):
            raise Invalid(
                f"No chore fits the files that git has in {folder}. `sparetime chores` lists them all."
            )
        for chore in chosen.values():
            self._checked(str(folder), chore, ())
        with self._store.write():
            for name in chosen:
                self._table.add(self._machine.host, str(folder), name)
            self._store.history.record(None, actor, "chores", f"Added to {folder}: {', '.join(chosen)}.")
        return [status for status in self.statuses(str(folder)) if status.standing.name in chosen]

    def remove(self, dir: str, names: Sequence[str], actor: Actor = OPERATOR) -> list[str]:
        """With no names, all of the project's. A task of theirs that has not begun is cancelled."""
        operator_only(actor, "remove a chore")
        folder = os.path.realpath(os.path.expanduser(dir))
        with self._store.write():
            added = {each.name: each for each in self._table.on(self._machine.host) if each.dir == folder}
            chosen = list(dict.fromkeys(map(files.plain_name, names))) or list(added)
            if not chosen or (missing := [name for name in chosen if name not in added]):
                what = f"the chore {missing[0][:60]}" if chosen else "any chore"
                raise NotFound(
                    f"{folder} does not have {what}. `sparetime chores` lists those that are added."
                )
            for name in chosen:
                self._table.remove(added[name])
                for task in (
                    self._store.tasks.get(each.task_id) for each in self._table.attempts(added[name], 1)
                ):
                    if task.state == State.PENDING and not task.started_at:
                        self._steering.cancel(task.id, actor, "Its chore was removed.")
            self._store.history.record(None, actor, "chores", f"Removed from {folder}: {', '.join(chosen)}.")
        return chosen

    def statuses(self, dir: str | None = None) -> list[Status]:
        return [self._status(each) for each in self._table.on(self._machine.host) if dir in (None, each.dir)]

    def suggestions(self, dir: str) -> list[Chore]:
        """The chores that fit a project, and that it does not have."""
        added = {each.name for each in self._table.on(self._machine.host) if each.dir == dir}
        return [chore for chore in fitting(files.all_chores(Path(dir)), Path(dir)) if chore.name not in added]

    def outline(self, status: Status) -> dict[str, Any]:
        name, last = status.standing.name, next(iter(status.attempts), None)
        return (status.chore.outline() if status.chore else {"name": name, "title": name}) | {
            "dir": status.standing.dir,
            "added": True,
            "waiting_for": self.waiting_for(status),
            "rests_until": status.rests_until or None,
            "last": last and {"id": str(last.task_id), "fate": last.fate},
        }

    def waiting_for(self, status: Status) -> str:
        """In words, the first thing that keeps a chore from running."""
        found = status.obstacle or self._common_obstacle() or self._task_for(status)
        return found if isinstance(found, str) else "A runner, which starts it when it is next idle."

    def queue_next(self) -> Task | None:
        """Queues the chore that has waited longest, if nothing else waits and the capacity would expire."""
        if not (added := self._table.on(self._machine.host)) or self._common_obstacle():
            return None
        if rested := [status for status in map(self._status, added) if not status.obstacle]:
            self._capacity.readings().watch()
        for status in sorted(rested, key=lambda status: status.standing.queued_at or 0):
            if isinstance(checked := self._task_for(status), Checked):
                return self._queue(status.standing, checked)
        return None

    def once(self, dir: str, name: str, request: str = "") -> Item:
        """A chore as an ordinary task, whether or not the project has it. It may be added again and again."""
        chore = files.chore_named(Path(dir), name)
        attempts = self._table.attempts(Standing("", dir, chore.name, 0, None), rules.REMEMBERED)
        settings = self._settings(dir, chore, attempts, request)
        return Item(
            "", settings.pop("prompt"), settings | {"second_opinion": True}, identity=str(uuid.uuid4())
        )

    def _task_for(self, status: Status) -> Checked | str:
        """The task that a rested chore would be, if that could start this moment. Else what it waits for."""
        assert status.chore
        dir = status.standing.dir
        try:
            model = project_settings(Path(dir)).model
            if not self._capacity.would_expire(dir, model) or self._admission.conditions().to_start(
                True, model
            ):
                return "Capacity that would otherwise expire."
            return self._checked(dir, status.chore, status.attempts)
        except StoreDown:
            raise
        except SparetimeError as error:
            return f"A fix. {error}"

    def _common_obstacle(self) -> str | None:
        if self._machine.config.billing == "api":
            return "A plan. With API billing no capacity expires, so chores do not run."
        if self._table.unreviewed() >= rules.MAX_UNREVIEWED:
            return f"Your review. Chores stop at {rules.MAX_UNREVIEWED} results that are not reviewed."
        if self._admission.peek() or any(run.host == self._machine.host for run in self._store.runs.live()):
            return "An empty queue. Other tasks go first."
        if self._table.has_spare_work_before(self._machine.host, self._store.now() + files.DAY):
            return "An empty queue. Tasks that are due within a day go first."
        return None

    def _status(self, standing: Standing) -> Status:
        attempts, now = self._table.attempts(standing, rules.REMEMBERED), self._store.now()
        try:
            chore = files.chore_named(drafts.existing_folder(standing.dir), standing.name)
        except SparetimeError as error:
            return Status(standing, None, attempts, f"A fix. {error}")
        until, obstacle = rules.rests_until(chore, standing, attempts), None
        if last := rules.unsettled(attempts):
            in_review = last.fate == Fate.IN_REVIEW
            obstacle = (
                f"Your review of task {last.task_id}." if in_review else f"Its task, {last.task_id}, to end."
            )
        elif until > now:
            longer = rules.rest_after(chore, attempts) > chore.rest
            obstacle = f"The end of its rest, {describe(until, now)}." + LONGER * longer
        return Status(standing, chore, attempts, obstacle, until)

    def _queue(self, standing: Standing, checked: Checked) -> Task | None:
        with self._store.write():  # the user, or another runner, may have acted meanwhile
            if standing not in self._table.on(self._machine.host) or self._common_obstacle():
                return None
            self._table.note_queued(standing)
            return self._intake.insert(checked, RUNNER).task

    def _checked(self, dir: str, chore: Chore, attempts: Sequence[Attempt]) -> Checked:
        draft = Draft(**self._settings(dir, chore, attempts))
        checked = self._intake.check(draft, chore=chore.name, may_ask=False, priority=LAST_PRIORITY)
        if not checked.fields["repo"]:
            raise Invalid(
                f"Chores work on a branch, and {dir} has no git commit to start from. Make one first."
            )
        return checked._replace(fields=checked.fields | {"second_opinion": True})

    def _settings(
        self, dir: str, chore: Chore, attempts: Sequence[Attempt], request: str = ""
    ) -> dict[str, Any]:
        usual = usual_settings(Path(dir), self._machine.config, chore.level).settings
        return {
            **usual,
            "dir": dir,
            "title": chore.title,
            "prompt": rules.prompt_of(chore, attempts, request),
            "tags": ["chore", chore.name],
            "max_minutes": min(MOST_MINUTES, usual.get("max_minutes", MOST_MINUTES)),
        }
