"""Whether work may run now, and if not, why and until when: holds, hours, money and the policy together.

The policy is imported when it is first asked, so that a light command with no spare work never loads it.
"""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from sparetime.machine import Machine
from sparetime.model.actor import OPERATOR, RUNNER, Actor
from sparetime.model.hold import Hold, Site
from sparetime.model.states import State
from sparetime.model.task import Start
from sparetime.scheduling.hours import next_allowed
from sparetime.store.store import Store
from sparetime.times import midnight

if TYPE_CHECKING:
    from sparetime.scheduling.planner import Planner
    from sparetime.scheduling.readings import Readings
    from sparetime.scheduling.tonight import Estimate, Tonight


class Outlook(NamedTuple):
    state: str  # burning, chilling or held
    reason: str
    spare_slots: int  # for all the hosts of this login together
    models_kept: tuple[str, ...] = ()  # families of models whose own window is down to the reserve


class Capacity:
    def __init__(self, store: Store, machine: Machine) -> None:
        self._store = store
        self._machine = machine

    def planner(self, site: Site | None = None) -> "Planner":
        from sparetime.scheduling.planner import Planner

        budget = self.budget_left() if self._machine.config.billing == "api" else None
        return Planner(self._store, self._machine, site or self._machine.site, self.usual_model(), budget)

    def outlook(self, site: Site, planner: "Planner | None" = None) -> Outlook:
        if hold := queue_wide(self._store.holds.on(site)):
            return Outlook("held", hold.detail, 0)
        planner = planner or self.planner(site)
        slots, reason, _, models_kept, limited_by, _ = planner.decision
        if slots and next_allowed(self._machine.config.hours, planner.now) > planner.now:
            return Outlook("chilling", "Spare work waits for the hours that you allow.", 0)
        if limited_by and limited_by == planner.known.main:
            reason = planner.why or reason
        return Outlook("burning" if slots else "chilling", reason, slots, models_kept)

    def tonight(self) -> "Tonight":
        return self.planner().tonight()

    def estimate(self, tasks: Iterable[tuple[str, str | None]]) -> "Estimate":
        """For new tasks, each given by its folder and its model."""
        return self.planner().estimate(tasks)

    def would_expire(self, dir: str, model: str | None = None) -> bool:
        """Whether a new task could start now on capacity that the reset would otherwise take."""
        return self.planner().would_expire(dir, model or self.usual_model())

    def spend(
        self, percent: float, until: float | None = None, actor: Actor = OPERATOR, zone: str | None = None
    ) -> None:
        from sparetime.scheduling.allowance import allow

        allow(self._store, self._machine, percent, until, actor, zone)
        if percent and (readings := self.readings()).known().unknown(self._store.now()):
            readings.request()

    def keep_deadlines(self) -> None:
        """Spare tasks that would otherwise be late become `now` tasks."""
        planner, tasks = self.planner(), self._store.tasks
        for task_id, start in planner.latest_starts.items():
            if start > self._store.now():
                continue
            with self._store.write():
                if (task := tasks.find(task_id)) and (task.state, task.start) == (State.PENDING, Start.SPARE):
                    note = "It waits for spare capacity no longer, or a deadline would be missed."
                    tasks.change(task_id, RUNNER, "start", note, start=Start.NOW)

    def readings(self, login: str | None = None) -> "Readings":
        from sparetime.scheduling.readings import Readings

        return Readings(self._store, self._machine, login or self._machine.config.login)

    def usual_model(self) -> str:
        """The model that Claude Code last chose here for a task that names none."""
        return str(self._store.memos.get(f"model:{self._machine.host}", ""))

    def note_usual_model(self, model: str) -> None:
        if model != self.usual_model():
            self._store.memos.set(f"model:{self._machine.host}", model)

    def budget_left(self) -> float:
        """What may still be spent today, with API billing."""
        spent = sum(
            run.cost_usd
            for run in self._store.runs.since(midnight(self._store.now()))
            if run.login == self._machine.site.login
        )
        return (self._machine.config.daily_budget_usd or 0) - spent


def queue_wide(holds: Sequence[Hold]) -> Hold | None:
    """The first hold that stops every model."""
    return next((hold for hold in holds if not hold.model), None)
