"""The one place that decides what runs next: the first task in line that meets the conditions."""

from functools import cache
from typing import NamedTuple

from sparetime.ids import new_uuid
from sparetime.machine import Machine
from sparetime.model.actor import RUNNER, Actor
from sparetime.model.hold import Site
from sparetime.model.run import Run
from sparetime.model.states import StopReason
from sparetime.model.task import Start, Task
from sparetime.model.transitions import Transition
from sparetime.scheduling.conditions import Conditions, Lack, OpenSessions
from sparetime.scheduling.outlook import Capacity
from sparetime.scheduling.series import book_next
from sparetime.store.store import Store

MODEL_KEPT = "What is left of this model's week is kept for you."


class Offer(NamedTuple):
    """What a runner is willing to take."""

    runner: str
    only: int | None = None  # this one task
    on_reserve: bool = False  # spare tasks too, whatever the policy says


class Admission:
    def __init__(
        self, store: Store, machine: Machine, capacity: Capacity, open_sessions: OpenSessions
    ) -> None:
        self._store = store
        self._machine = machine
        self._capacity = capacity
        self._open_sessions = open_sessions

    def conditions(self, site: Site | None = None, sessions: OpenSessions | None = None) -> Conditions:
        site, sessions = site or self._machine.site, sessions or self._open_sessions
        return Conditions(self._store, self._machine, self._capacity, sessions, site)

    def peek(self, start: Start | None = None) -> Task | None:
        """The task that this host would start next, if holds, capacity and slots were no object."""
        in_terminals: list[int] = []
        while found := self._store.line.first_ready(self._machine.host, start, but=in_terminals):
            task = self._store.tasks.get(found)
            if not (session_id := task.conversation.session_id) or session_id not in self._open_sessions():
                return task
            in_terminals.append(task.id)
        return None

    def admit(self, offer: Offer) -> Run | None:
        """Starts the best task that may start. It looks first, so that an idle runner takes no lock."""
        sessions = cache(self._open_sessions)  # files, which need not be read again under the lock
        if not self._choose(offer, self.conditions(sessions=sessions)):
            return None
        with self._store.write():
            task = self._choose(offer, self.conditions(sessions=sessions))
            return self._start(task, offer) if task else None

    def reason_to_pause(self, run: Run, model: str | None) -> tuple[StopReason, str] | None:
        """Why a run should stop after its current tool call: a word, and a sentence."""
        conditions = self.conditions()
        if not (unmet := conditions.to_go_on(run, model)):
            return None
        if unmet.hold:
            return StopReason(unmet.hold.kind), unmet.hold.detail
        if unmet.lack == Lack.CAPACITY:
            return StopReason.CAPACITY, conditions.outlook.reason
        fewer = "There is room for fewer agents now."
        return StopReason.CAPACITY, MODEL_KEPT if unmet.lack == Lack.MODEL else fewer

    def set_one_per_folder(self, on: bool, actor: Actor) -> None:
        with self._store.write():
            if on != self._store.line.one_per_folder():
                self._store.line.set_one_per_folder(on)
                note = f"One task per folder is {'on' if on else 'off'}."
                self._store.history.record(None, actor, "switch", note)

    def _choose(self, offer: Offer, conditions: Conditions) -> Task | None:
        """Passes over a task only for what is its own: its conversation, or its model."""
        tasks: list[int] = []
        models: list[str] = []
        while conditions.free_slots:
            usual = conditions.usual_model if models else ""
            if not (
                found := self._store.line.first_ready(
                    self._machine.host, None, offer.only, tasks, models, usual
                )
            ):
                break
            task = self._store.tasks.get(found)
            unmet = conditions.to_start(_is_spare(task, offer), task.model, task.conversation.session_id)
            if not unmet:
                return task
            if unmet.lack == Lack.TERMINAL:
                tasks.append(task.id)
            elif unmet.model and unmet.model not in models:
                models.append(unmet.model)
            else:
                break
        return None

    def _start(self, task: Task, offer: Offer) -> Run:
        store, conversation = self._store, task.conversation
        if task.every:
            book_next(store, task)
        # Claude Code refuses an id that it has seen, so one that never became a conversation is dropped.
        session_id = conversation.session_id if conversation.resumable else new_uuid()
        note = f"{'Resumed' if conversation.briefed else 'Started'} on {self._machine.host}."
        store.tasks.transition(task.id, Transition.RUN, RUNNER, note, goes_first=False, session_id=session_id)
        return store.runs.open(
            task_id=task.id,
            runner=offer.runner,
            folder=task.folder if store.line.one_per_folder() else None,
            spare=_is_spare(task, offer),
            **self._machine.site._asdict(),
        )


def _is_spare(task: Task, offer: Offer) -> bool:
    return task.start == Start.SPARE and not offer.on_reserve
