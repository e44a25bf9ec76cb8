"""What a task needs besides a clear place in line: no hold, spare capacity, a slot, and its conversation.

Admission, the pausing of runs, `waiting_for` and the positions that pages show all ask here.
"""

from collections.abc import Callable, Collection
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from sparetime.machine import Machine
from sparetime.model.hold import Hold, Site
from sparetime.model.run import Run
from sparetime.scheduling.outlook import Capacity, Outlook
from sparetime.store.store import Store

if TYPE_CHECKING:
    from sparetime.scheduling.planner import Planner

OpenSessions = Callable[[], Collection[str]]
"""Gives the ids of the conversations that are open in a terminal on this machine."""


class Lack(StrEnum):
    TERMINAL = "terminal"  # its conversation is open in a terminal
    HOLD = "hold"  # the queue is held, or its model is
    CAPACITY = "capacity"  # the plan has nothing to spare
    MODEL = "model"  # what is left of its model's own window is kept for the user
    SLOT = "slot"  # as many agents are running as may


class Unmet(NamedTuple):
    lack: Lack
    model: str = ""  # the family of models, if only that one is stopped
    hold: Hold | None = None


class Conditions:
    """One moment at one site. Each fact is read when it is first needed, and then remembered."""

    def __init__(
        self, store: Store, machine: Machine, capacity: Capacity, open_sessions: OpenSessions, site: Site
    ) -> None:
        self._store = store
        self._machine = machine
        self._capacity = capacity
        self._open_sessions = open_sessions
        self.site = site

    def to_start(self, spare: bool, model: str | None, session_id: str | None = None) -> Unmet | None:
        """The first condition that a task does not meet."""
        if session_id and session_id in self._in_terminals:
            return Unmet(Lack.TERMINAL)
        return self._unmet(spare, model, self._live) or (None if self.free_slots else Unmet(Lack.SLOT))

    def to_go_on(self, run: Run, model: str | None) -> Unmet | None:
        """The same for a run that is under way. Where there is room for fewer agents, the newest give way."""
        return self._unmet(bool(run.spare), model, [other for other in self._live if other.id < run.id])

    @cached_property
    def free_slots(self) -> int:
        return max(0, self._machine.config.slots - sum(run.host == self.site.host for run in self._live))

    @cached_property
    def outlook(self) -> Outlook:
        return self._capacity.outlook(self.site, self.planner)

    @cached_property
    def planner(self) -> "Planner":
        return self._capacity.planner(self.site)

    @cached_property
    def usual_model(self) -> str:
        return self._capacity.usual_model()

    def _unmet(self, spare: bool, model: str | None, ahead: list[Run]) -> Unmet | None:
        if hold := next((hold for hold in self._holds if hold.stops(model or self.usual_model)), None):
            return Unmet(Lack.HOLD, hold.model, hold)
        if not spare:
            return None
        if not self.outlook.spare_slots:
            return Unmet(Lack.CAPACITY)
        for family in self.outlook.models_kept:
            if family in (model or self.usual_model).lower():
                return Unmet(Lack.MODEL, family)
        taken = sum(run.spare for run in ahead if run.login == self.site.login)
        return Unmet(Lack.SLOT) if taken >= self.outlook.spare_slots else None

    @cached_property
    def _holds(self) -> list[Hold]:
        return self._store.holds.on(self.site)

    @cached_property
    def _live(self) -> list[Run]:
        return self._store.runs.live()

    @cached_property
    def _in_terminals(self) -> Collection[str]:
        return self._open_sessions()
