"""Calls the operator for asks, holds and failures, once each."""

import logging

from sparetime.machine import Machine
from sparetime.model.ask import STALL_REASONS
from sparetime.model.history import Event
from sparetime.model.hold import HoldKind, resumption
from sparetime.model.states import StopReason
from sparetime.runner.delivery import deliver
from sparetime.store.store import Store

log = logging.getLogger(__name__)

# Stops that need nothing of the operator, or that the operator has already been called for.
QUIET_HOLDS = (HoldKind.OPERATOR, HoldKind.BACKOFF)
QUIET_STALLS = (*STALL_REASONS.values(), StopReason.DRY_RUN_COMPLETE)


class Notifier:
    def __init__(self, store: Store, machine: Machine) -> None:
        self._store = store
        self._machine = machine
        self._memo = f"notified:{self._machine.host}"
        self._cursor = self._store.memos.get(self._memo) or self._store.history.cursor()

    def catch_up(self) -> None:
        for event in self._store.history.since(self._cursor):
            if (title := self._title(event)) and self._claim(event):
                text = event.note + resumption(event.data.get("until"), self._store.now())
                for problem in deliver(
                    title, text, self._machine.config.notify_urls, self._machine.config.notify_desktop
                ):
                    log.warning("A notification was not delivered: %s", problem)
            self._cursor = event.id

    def _claim(self, event: Event) -> bool:
        """Two runners on one machine see the same events."""
        with self._store.write():
            if mine := self._store.memos.get(self._memo, 0) < event.id:
                self._store.memos.set(self._memo, event.id)
            return bool(mine)

    def _title(self, event: Event) -> str | None:
        if event.kind == "hold" and event.data["hold"] not in QUIET_HOLDS:
            return "Sparetime is held"
        if event.actor != "runner" or event.kind not in ("ask", "fail", "stall"):
            return None
        task = self._store.tasks.find(event.task_id or 0)
        if not task or event.data.get("reason") in QUIET_STALLS or event.data.get("optional"):
            return None
        return f"Task {task.id} {'failed' if event.kind == 'fail' else 'needs you'}: {task.title}"
