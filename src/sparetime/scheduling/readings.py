"""One login's plan usage: the stored readings, and the meter that learns from them."""

from collections.abc import Iterable, Sequence
from functools import partial

from sparetime.capacity.ledger import hour_of
from sparetime.capacity.uptime import SHORTEST_SLEEP
from sparetime.capacity.windows import HOUR, RESET_JITTER, Reading, Window, main_window
from sparetime.machine import Machine
from sparetime.model.task import Start
from sparetime.scheduling.history import ALL_KEPT, HOURLY_KEPT, thinned, windows_of
from sparetime.scheduling.learned import learned
from sparetime.scheduling.learning import learning, stored_meter
from sparetime.scheduling.limit_holds import follow_windows
from sparetime.store.store import Store
from sparetime.store.tables.readings import ReadingTable, StoredReading

# An idle terminal repeats old values, so only a rise in its status line is news.
SECOND_HAND = "statusline"
WITH_A_REPLY = "run"
# After an early reset, a larger rise in a status line is taken for a value from before it.
LARGEST_RISE_AFTER_A_FALL = 0.1
WATCH_SECONDS = HOUR


class Readings:
    def __init__(self, store: Store, machine: Machine, login: str) -> None:
        self._store = store
        self._machine = machine
        self._login = login
        self._table = ReadingTable(store.db, login)
        self.known = partial(learned, store, login)
        self.meter = partial(stored_meter, store, login)
        self.learning = partial(learning, store, login)

    def latest(self) -> Reading:
        """The newest sight of each window, unless it has reset since. `at` is 0 if there was none."""
        known, now = self.known(), self._store.now()
        return Reading(known.read_at, tuple(window for window in known.windows if not window.ended(now)))

    def record(
        self, source: str, windows: Iterable[Window], complete: bool = True, agents_usd: float = 0.0
    ) -> bool:
        """Stores what is news in a reading, and keeps the holds in step. False if nothing was."""
        now = self._store.now()
        seen = tuple(window for window in windows if not window.ended(now))
        if source == SECOND_HAND:
            seen, complete = self._news(seen, complete)
        if not seen and not agents_usd:
            return False
        with self.learning() as meter:
            now, before, since = self._store.now(), meter.windows, meter.read_at
            meter.agents_spent(now, agents_usd)
            if not seen:
                return False
            split = meter.record(
                Reading(now, seen, complete),
                agents_busy=any(run.login == self._login for run in self._store.runs.since(since or now)),
                with_reply=source == WITH_A_REPLY,
                work_waited=now - since < SHORTEST_SLEEP or self._work_waited(since),
            )
            self._table.add(StoredReading(now, source, *split, seen))
            if self._machine.config.billing == "plan":
                asked = seen if source not in (SECOND_HAND, WITH_A_REPLY) else ()
                site = self._machine.site._replace(login=self._login)
                follow_windows(self._store, site, before, meter.windows, seen, asked)
        return True

    def since(self, start: float) -> list[StoredReading]:
        return self._table.between(start)

    def expired_since(self, start: float) -> float:
        """The shares of a week that were unused at the resets since then, as far as this machine knows."""
        now, last_sights = self._store.now(), {}
        for stored in self._table.between(start - HOURLY_KEPT):
            main = main_window(windows_of(stored))
            if main and not main.short and start < main.ends_at(now) <= now:
                last_sights[round(main.ends_at(now) / HOUR)] = stored.at, main
        if not last_sights:
            return 0.0
        later, rates = self.meter().ledger.user, self.known().rates
        unused = 0.0
        for at, week in last_sights.values():
            usd = sum(later.get(hour, 0.0) for hour in range(hour_of(at) + 1, hour_of(week.ends_at(now))))
            unused += max(0.0, 1 - week.used - (usd and usd * rates[week.name].user))
        return unused

    def thin(self) -> None:
        now = self._store.now()
        with self._store.write():
            old = self._table.between(0, now - ALL_KEPT)
            if len(fewer := thinned(old, now)) < len(old):
                self._table.replace_before(now - ALL_KEPT, fewer)

    def request(self) -> None:
        """Asks a runner for a reading, although no work may be waiting for one."""
        self._store.memos.set(self._memo("wanted"), True)

    def take_request(self) -> bool:
        if wanted := bool(self._store.memos.get(self._memo("wanted"))):
            self._store.memos.set(self._memo("wanted"), False)
        return wanted

    def watch(self) -> None:
        """Keeps readings coming for the next half hour at least, as if spare work were waiting."""
        if self._store.memos.get(self._memo("watched"), 0) < self._store.now() + WATCH_SECONDS / 2:
            self._store.memos.set(self._memo("watched"), self._store.now() + WATCH_SECONDS)

    def watched(self) -> bool:
        return bool(self._store.memos.get(self._memo("watched"), 0) > self._store.now())

    def credits_are_off(self) -> bool:
        """Whether a request at a limit is refused rather than billed, as the last reply had it."""
        return bool(self._store.memos.get(self._memo("credits_off")))

    def note_credits(self, off: bool) -> None:
        if off != self.credits_are_off():
            self._store.memos.set(self._memo("credits_off"), off)

    def _news(self, seen: Sequence[Window], complete: bool) -> tuple[tuple[Window, ...], bool]:
        """Nothing, unless one window is ahead of what is known. The others then count, but cannot fall."""
        known, now = self.known(), self._store.now()
        before = {window.name: window for window in known.windows if not window.ended(now)}
        pairs = [(new, before.get(new.name)) for new in seen]
        if now < known.fell_until and any(
            old and not old.short and new.used > old.used + LARGEST_RISE_AFTER_A_FALL for new, old in pairs
        ):
            return (), False
        if not any(not old or _ahead(new, old) for new, old in pairs):
            return (), False
        names = {window.name for window in seen}
        whole = all(old.model or not old.resets_at or name in names for name, old in before.items())
        return tuple(old if old and _ahead(old, new) else new for new, old in pairs), complete and whole

    def _work_waited(self, since: float) -> bool:
        first = self._store.line.first_ready(self._machine.host, Start.SPARE)
        return first is not None and self._store.tasks.get(first).created_at <= since

    def _memo(self, name: str) -> str:
        return f"{name}:{self._login}"


def _ahead(window: Window, other: Window) -> bool:
    if window.continues(other):
        return window.used > other.used
    return (window.resets_at or 0) > (other.resets_at or 0) + RESET_JITTER
