"""Learns what the user spends, and notices them at work, from Claude Code's transcripts. It reads no text."""

import threading
from functools import cache

from sparetime.capacity.ledger import HOURS_KEPT
from sparetime.capacity.meter import STEP_ASIDE
from sparetime.capacity.windows import HOUR, MINUTE
from sparetime.claude.transcripts.locations import project_name, transcripts_folder
from sparetime.claude.transcripts.spending import Session, Spending
from sparetime.machine import Machine
from sparetime.scheduling.readings import Readings
from sparetime.store.store import Store

# Claude Code's last write to a transcript comes a moment before we end its run.
SLACK_SECONDS = 2


class Activity:
    def __init__(self, store: Store, machine: Machine, readings: Readings) -> None:
        self._store = store
        self._readings = readings
        self._spending = Spending(transcripts_folder(machine.env))
        self._workspaces = project_name(machine.home.workspaces.resolve())
        self._memo = f"transcripts_read:{machine.host}"
        self._looked_at = 0.0
        self._lock = threading.Lock()

    def look(self, every: float) -> None:
        """Unless the last look was less than so many seconds ago."""
        with self._lock:
            if abs(self._store.now() - self._looked_at) > every:
                self._looked_at = self._store.now()
                self._learn()

    def _learn(self) -> None:
        store, spans = self._store, cache(self._spans_of_agents)
        replies, writes = self._spending.since(self._counted_until())
        now = store.now()

        def is_users(session: Session, at: float) -> bool:
            return at < now + MINUTE and not any(start <= at <= end for start, end in spans(session))

        spent = [(reply.at, reply.usd) for reply in replies if is_users(reply.session, reply.at)]
        recent = [at for at, session in writes if at > now - STEP_ASIDE and is_users(session, at)]
        if not spent and not recent:
            return
        with self._readings.learning() as meter:
            counted = self._counted_until()  # another runner on this host may have been quicker
            meter.user_spent((at, usd) for at, usd in spent if at > counted)
            meter.user_seen(min(now, max(recent, default=0.0)))
            store.memos.set(self._memo, max([counted, *(at for at, _ in spent)]))

    def _counted_until(self) -> float:
        return float(self._store.memos.get(self._memo, self._store.now() - HOURS_KEPT * HOUR))

    def _spans_of_agents(self, session: Session) -> list[tuple[float, float]]:
        """When a session was an agent's. The user may have begun it, or attached to it since."""
        if not (task := self._store.tasks.find(session.id)):
            return [(0.0, float("inf"))] if session.project.startswith(self._workspaces) else []
        runs = self._store.runs.of_task(task.id)
        return [(run.started_at, (run.ended_at or float("inf")) + SLACK_SECONDS) for run in runs]
