"""The stored history of plan usage, and the policy that learns from it."""

from collections.abc import Mapping

from sparetime.capacity.last_hour import LastHour
from sparetime.capacity.policy import Forecasting, Policy
from sparetime.capacity.uptime import SHORTEST_SLEEP
from sparetime.capacity.windows import RESET_JITTER, Reading, Window
from sparetime.machine import Machine
from sparetime.model.hold import HoldKind
from sparetime.model.task import Start
from sparetime.store.store import Store
from sparetime.store.tables.readings import ReadingTable, StoredReading

# The server's clock and ours differ, and a request right at the reset is often still refused.
RESET_MARGIN_SECONDS = 5
# An idle terminal repeats old values, so only a rise in its status line is news.
SECOND_HAND = "statusline"
WITH_A_REPLY = "run"


class Readings:
    def __init__(self, store: Store, machine: Machine, login: str) -> None:
        self._store = store
        self._machine = machine
        self._login = login
        self._table = ReadingTable(store.db, login)

    def policy(self) -> Policy:
        config = self._machine.config
        policy: Policy = Forecasting(config.reserve / 100)
        if config.policy == "last-hour":
            policy = LastHour(config.last_hour_min_left / 100, config.last_hour_minutes, config.reserve / 100)
        policy.restore(self._store.memos.get(f"policy:{self._login}", {}))
        return policy

    def record(
        self,
        source: str,
        five_hour: Window | None,
        seven_day: Window | None,
        models: Mapping[str, Window] | None = None,
    ) -> bool:
        """Stores what is news in a reading, and holds the queue at a spent limit. False if nothing was."""
        with self._store.write():
            now, before = self._store.now(), self.latest()
            windows = [None if window and window.ended(now) else window for window in (five_hour, seven_day)]
            if source == SECOND_HAND:
                windows = _risen(windows, before)
            if not any(windows) and not models:
                return False
            self._learn(Reading(now, *windows), before, source, models)
            self._hold_if_spent("five-hour", windows[0])
            self._hold_if_spent("weekly", windows[1])
            for family, window in (models or {}).items():
                self._hold_if_spent(f"weekly {family.title()}", window, family)
            return True

    def latest(self) -> Reading:
        """The newest sight of each window, unless it has reset since. `at` is 0 if there was none."""
        now = self._store.now()
        sights = [self._table.newest(name) for name in ("five_hour", "seven_day")]
        windows = [Window(*sight[1:]) if sight else None for sight in sights]
        at = max((sight[0] for sight in sights if sight), default=0.0)
        return Reading(at, *(window if window and not window.ended(now) else None for window in windows))

    def resets(self) -> list[float]:
        """When the newest sight of each window ends, even if that has passed."""
        sights = [self._table.newest(name) for name in ("five_hour", "seven_day")]
        return [sight[2] for sight in sights if sight and sight[2]]

    def models(self) -> dict[str, Window]:
        """The weekly windows of single families of models, such as opus, that have not reset."""
        stored = self._store.memos.get(f"models:{self._login}", {})
        windows = {family: Window(*window) for family, window in stored.items()}
        return {family: window for family, window in windows.items() if not window.ended(self._store.now())}

    def since(self, start: float) -> list[StoredReading]:
        return self._table.since(start)

    def expected_start(self, slots: int) -> float | None:
        """As the last reading had it: usage only rises until a reset, so no start can come sooner.

        It is kept until its grounds change, because it takes as long as a whole `sparetime ls` may.
        """
        read_at, seen, config = self.latest().at, self.user_seen_at(), self._machine.config
        grounds = [
            read_at,
            seen,
            slots,
            config.policy,
            config.reserve,
            config.last_hour_min_left,
            config.last_hour_minutes,
        ]
        known, start = self._store.memos.get(f"start:{self._login}", (None, None))
        if read_at and known != grounds:
            start = self.policy().expected_start(read_at, slots, last_user_activity=seen)
            self._store.memos.set(f"start:{self._login}", (grounds, start))
        return float(start) if start else None

    def request(self) -> None:
        """Asks a runner for a reading, although no work may be waiting for one."""
        self._store.memos.set(f"wanted:{self._login}", True)

    def take_request(self) -> bool:
        if wanted := bool(self._store.memos.get(f"wanted:{self._login}")):
            self._store.memos.set(f"wanted:{self._login}", False)
        return wanted

    def user_seen_at(self) -> float | None:
        seen: float | None = self._store.memos.get(f"user:{self._login}")
        return seen

    def saw_user(self, at: float) -> None:
        if at > (self.user_seen_at() or 0):
            self._store.memos.set(f"user:{self._login}", at)

    def _learn(
        self, reading: Reading, before: Reading, source: str, models: Mapping[str, Window] | None
    ) -> None:
        policy, since = self.policy(), before.at or reading.at
        ours = [run for run in self._store.runs.since(since) if run.login == self._login]
        seconds = sum((run.ended_at or reading.at) - max(run.started_at, since) for run in ours)
        active, replies = (self.user_seen_at() or 0) > since, len(ours) if source == WITH_A_REPLY else 0
        waited = reading.at - since < SHORTEST_SLEEP or self._work_waited(since)
        split = policy.observe(
            reading, agent_seconds=seconds, user_active=active, replies=replies, work_waited=waited
        )
        self._store.memos.set(f"policy:{self._login}", policy.state())
        if models:
            self._store.memos.set(f"models:{self._login}", self.models() | dict(models))
        shares = split.user / policy.windows_per_week, split.agents / policy.windows_per_week
        windows = (*(reading.five_hour or (None, None)), *(reading.seven_day or (None, None)))
        self._table.add(StoredReading._make((reading.at, source, *windows, *shares)), models)

    def _work_waited(self, since: float) -> bool:
        first = self._store.line.first_ready(self._machine.host, Start.SPARE)
        return first is not None and self._store.tasks.get(first).created_at <= since

    def _hold_if_spent(self, name: str, window: Window | None, model: str = "") -> None:
        if self._machine.config.billing == "plan" and window and window.used >= 1 and window.resets_at:
            until = window.resets_at + RESET_MARGIN_SECONDS
            if until > self._store.now():
                self._store.holds.place(
                    HoldKind.LIMIT, self._machine.site, f"The {name} limit is spent.", until, model
                )


def _risen(windows: list[Window | None], before: Reading) -> list[Window | None]:
    """Nothing, unless one window is ahead of what is known. The other then counts too, but cannot fall."""
    pairs = list(zip(windows, before[1:], strict=True))
    if not any(new and _ahead(new, old) for new, old in pairs):
        return [None, None]
    return [old if new and old and _ahead(old, new) else new for new, old in pairs]


def _ahead(window: Window, other: Window | None) -> bool:
    if other is None or window.continues(other):
        return other is None or window.used > other.used
    return (window.resets_at or 0) > (other.resets_at or 0) + RESET_JITTER
