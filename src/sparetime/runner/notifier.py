"""Calls the operator for asks, holds and failures, once each."""

import logging

from sparetime.runner.delivery import deliver
from sparetime.tasks.asks import STALL_REASONS
from sparetime.tasks.history import Event
from sparetime.tasks.queue import Queue

log = logging.getLogger(__name__)

# Stops that need nothing of the operator, or that the operator has already been called for.
QUIET_HOLDS = ("operator", "backoff")
QUIET_STALLS = (*STALL_REASONS.values(), "dry_run_complete")


class Notifier:
    def __init__(self, queue: Queue) -> None:
        self._queue = queue
        self._memo = f"notified:{queue.host}"
        self._cursor = queue.memos.get(self._memo) or queue.history.cursor()

    def catch_up(self) -> None:
        queue = self._queue
        for event in queue.history.since(self._cursor):
            if (title := self._title(event)) and self._claim(event):
                for problem in deliver(
                    title, event.note, queue.config.notify_urls, queue.config.notify_desktop
                ):
                    log.warning("A notification was not delivered: %s", problem)
            self._cursor = event.id

    def _claim(self, event: Event) -> bool:
        """Two runners on one machine see the same events."""
        with self._queue.db.write():
            if mine := self._queue.memos.get(self._memo, 0) < event.id:
                self._queue.memos.set(self._memo, event.id)
            return bool(mine)

    def _title(self, event: Event) -> str | None:
        if event.kind == "hold" and event.data["hold"] not in QUIET_HOLDS:
            return "Sparetime is held"
        if event.actor != "runner" or event.kind not in ("ask", "fail", "stall"):
            return None
        task = self._queue.tasks.find(event.task_id or 0)
        if not task or event.data.get("reason") in QUIET_STALLS:
            return None
        return f"Task {task.id} {'failed' if event.kind == 'fail' else 'needs you'}: {task.title}"
