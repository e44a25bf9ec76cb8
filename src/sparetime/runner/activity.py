"""Learns what the user spends, and notices them at work, from Claude Code's transcripts. It reads no text."""

import threading
from array import array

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

Spans = list[tuple[float, float]]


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
        # Weeks of history have a great many replies, which arrays hold in a tenth of the memory.
        times, dollars, seen_at = array("d"), array("d"), 0.0
        for session, written_at, replies in self._spending.since(self._counted_until()):
            now, spans = self._store.now(), self._spans_of_agents(session)
            for at, usd in replies:
                if _is_users(at, now, spans):
                    times.append(at)
                    dollars.append(usd)
            if written_at > now - STEP_ASIDE and _is_users(written_at, now, spans):
                seen_at = max(seen_at, min(now, written_at))
        if not times and not seen_at:
            return
        with self._readings.learning() as meter:
            counted = self._counted_until()  # another runner on this host may have been quicker
            meter.user_spent((at, usd) for at, usd in zip(times, dollars, strict=True) if at > counted)
            meter.user_seen(seen_at)
            self._store.memos.set(self._memo, max(counted, max(times, default=0.0)))

    def _counted_until(self) -> float:
        return float(self._store.memos.get(self._memo, self._store.now() - HOURS_KEPT * HOUR))

    def _spans_of_agents(self, session: Session) -> Spans:
        """When a session was an agent's. The user may have begun it, or attached to it since."""
        if session.project.startswith(self._workspaces) and not self._store.tasks.find(session.id):
            return [(0.0, float("inf"))]
        runs = self._store.runs.of_session(session.id)
        return [(run.started_at, (run.ended_at or float("inf")) + SLACK_SECONDS) for run in runs]


def _is_users(at: float, now: float, agents: Spans) -> bool:
    return at < now + MINUTE and not (agents and any(start <= at <= end for start, end in agents))
