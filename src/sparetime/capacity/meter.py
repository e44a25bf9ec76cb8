"""Takes in readings and spending as they come, and turns them into knowledge."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from sparetime.capacity.habits import Habits, learn_habits
from sparetime.capacity.knowledge import Knowledge
from sparetime.capacity.ledger import Ledger, add, hour_of
from sparetime.capacity.rates import Accounts, explain
from sparetime.capacity.uptime import uptime_after
from sparetime.capacity.windows import (
    FRESH_FOR,
    HOUR,
    MINUTE,
    ROUNDING,
    WEEK,
    Reading,
    Window,
    main_window,
)

# A pause shorter than this is thinking, not leaving.
STEP_ASIDE = 20 * MINUTE
# Sources round and lag differently. A larger fall within one window is real, such as an early reset.
LARGEST_DIP = 0.025
# Habits and rates are worked out again at each reading at first, and later this often.
RELEARN_EVERY = 12 * HOUR


class Split(NamedTuple):
    """Who caused the week's rise since the reading before, in shares."""

    user: float = 0.0
    agents: float = 0.0


class Marks(NamedTuple):
    """What the meter must remember from one reading to the next."""

    learned_at: float = 0.0
    user_seen_at: float = 0.0
    elsewhere_until: float = 0.0  # a rise that nothing here explains shows the user at work until then
    agents_were_busy: bool = False
    user_usd: float = 0.0  # spent since the week last rose
    agents_usd: float = 0.0


class Meter:
    def __init__(self) -> None:
        self.ledger = Ledger()
        self._known = Knowledge()
        self._marks = Marks()
        self._seen_at: dict[str, float] = {}

    @property
    def windows(self) -> tuple[Window, ...]:
        return self._known.windows

    @property
    def read_at(self) -> float:
        return self._known.read_at

    def user_spent(self, replies: Iterable[tuple[float, float]]) -> None:
        """The time and the dollars of each reply to the user."""
        marks = self._marks
        for at, dollars in replies:
            add(self.ledger.user, hour_of(at), dollars)
            fresh = at >= self._known.read_at
            marks = marks._replace(
                user_seen_at=max(marks.user_seen_at, at),
                user_usd=marks.user_usd + dollars * fresh,
                learned_at=marks.learned_at if at >= marks.learned_at - HOUR else 0.0,
            )
        self._marks = marks

    def user_seen(self, at: float) -> None:
        self._marks = self._marks._replace(user_seen_at=max(self._marks.user_seen_at, at))

    def agents_spent(self, at: float, dollars: float) -> None:
        if dollars > 0:
            add(self.ledger.agents, hour_of(at), dollars)
            self._marks = self._marks._replace(agents_usd=self._marks.agents_usd + dollars)

    def record(
        self,
        reading: Reading,
        *,
        agents_busy: bool = False,
        with_reply: bool = False,
        work_waited: bool = True,
    ) -> Split:
        """`agents_busy` and `work_waited` describe the time since the reading before."""
        known, at = self._known, reading.at
        before = {window.name: window for window in known.windows}
        seen = [_held_level(new, before.get(new.name)) for new in reading.windows if not new.ended(at)]
        rises = {new.name: self._book(new, before.get(new.name), at) for new in seen}
        week = main_window(seen)
        fell = week if week and not week.short and _fell(week, before.get(week.name)) else None
        # A model's window is reported only now and then, so its absence says nothing, unless the week fell.
        kept = [
            old
            for old in known.windows
            if old.name not in rises and (not (fell or old.ended(at)) if old.model else not reading.complete)
        ]
        windows = tuple(sorted((*seen, *kept), key=lambda window: (window.model, window.length)))
        main = main_window(windows)
        split = self._attribute(seen, rises, rises.get(main.name, 0.0) if main else 0.0, at, agents_busy)
        self._known = known._replace(
            first_read_at=known.first_read_at or at,
            read_at=at if reading.complete and main else known.read_at,
            windows=windows,
            in_flight=rises if with_reply and self._marks.agents_were_busy else {},
            agents_total=known.agents_total + split.agents,
            uptime=uptime_after(known.uptime, at - known.read_at, work_waited),
            fell_until=fell.ends_at(at) if fell else known.fell_until,
        )
        return split

    def knowledge(self, now: float) -> Knowledge:
        if self._should_relearn(now):
            self._relearn(now)
        known, marks, hour = self._known, self._marks, hour_of(now)
        day = self._users_last_day(hour)
        at_work_until = marks.user_seen_at and marks.user_seen_at + STEP_ASIDE
        return known._replace(
            user_last_hour=day[-1] + day[-2] * (1 - now % HOUR / HOUR),
            user_last_day=sum(day) - day[0] * (now % HOUR / HOUR),
            user_until=max(at_work_until, marks.elsewhere_until),
            agents_last_day=sum([self.ledger.agents.get(each, 0.0) for each in range(hour - 20, hour + 1)]),
        )

    def accounts(self, now: float) -> Accounts | None:
        main = self._known.main
        return explain(self.ledger, main, self.windows, now) if main else None

    def habits_from(self, accounts: Accounts, until: float) -> Habits:
        """The habits that the history before `until` shows."""
        main = self._known.main
        assert main
        first_reply = min(self.ledger.user, default=hour_of(until)) * HOUR
        watched = max(0.0, until - min(self._known.first_read_at, first_reply))
        use = accounts.use[: max(0, hour_of(until) - accounts.first_hour)]
        week_usd = WEEK / main.length / accounts.rates[main.name].user
        return learn_habits(use, accounts.first_hour, watched, week_usd)

    def _book(self, new: Window, old: Window | None, at: float) -> float:
        """Enters a window's rise in the ledger. Returns it, unless it is from before the first reading."""
        since, self._seen_at[new.name] = self._seen_at.get(new.name, 0.0), at
        if old and (new.continues(old) or new.resets_at == old.resets_at):
            rise = max(0.0, new.used - old.used)
        else:
            rise, since = new.used, min(at, max(since, new.ends_at(at) - new.length))
        self.ledger.rose(new.name, since, at, rise)
        return rise if old else 0.0

    def _attribute(
        self, seen: list[Window], rises: dict[str, float], rise: float, at: float, busy: bool
    ) -> Split:
        """Splits the week's rise, and notices a user who is at work on another device."""
        marks, last_read = self._marks, self._known.read_at
        ours = busy or marks.agents_were_busy
        risen = next((window for window in seen if rises[window.name] > ROUNDING / 2), None)
        elsewhere_until = marks.elsewhere_until
        if risen and not ours and marks.user_seen_at < last_read and at - last_read <= FRESH_FOR:
            # The sign lapses with its window. If they are still at work, the next one shows it.
            elsewhere_until = min(at + STEP_ASIDE, risen.ends_at(at))
        spent = marks.user_usd + marks.agents_usd
        by_agents = rise * (marks.agents_usd / spent if spent else ours)
        user_usd, agents_usd = (0.0, 0.0) if rise else (marks.user_usd, marks.agents_usd)
        self._marks = Marks(marks.learned_at, marks.user_seen_at, elsewhere_until, busy, user_usd, agents_usd)
        return Split(rise - by_agents, by_agents)

    def _users_last_day(self, last: int) -> list[float]:
        """Dollars in each of 25 hours. A rise in an hour when nothing was spent here is the user's too."""
        ledger, main = self.ledger, self._known.main
        rises = ledger.rises.get(main.name, {}) if main else {}
        rate = self._known.rates[main.name].user if main else 1.0
        return [
            ledger.user.get(hour) or (0.0 if hour in ledger.agents else rises.get(hour, 0.0) / rate)
            for hour in range(last - 24, last + 1)
        ]

    def _should_relearn(self, now: float) -> bool:
        marks, known = self._marks, self._known
        due = marks.learned_at + min(RELEARN_EVERY, (marks.learned_at - known.first_read_at) / 4)
        return now >= due or any(window.name not in known.rates for window in known.windows)

    def _relearn(self, now: float) -> None:
        self.ledger.forget_old(now)
        if accounts := self.accounts(now):
            self._known = self._known._replace(rates=accounts.rates, habits=self.habits_from(accounts, now))
            self._marks = self._marks._replace(learned_at=now)

    def state(self) -> dict[str, Any]:
        return {
            "ledger": self.ledger.state(),
            "known": self._known._asdict(),
            "marks": self._marks,
            "seen_at": self._seen_at,
        }

    @classmethod
    def restored(cls, state: dict[str, Any]) -> "Meter":
        meter = cls()
        meter.ledger.restore(state["ledger"])
        meter._known = Knowledge.restored(state["known"])
        meter._marks, meter._seen_at = Marks(*state["marks"]), dict(state["seen_at"])
        return meter


def _fell(new: Window, old: Window | None) -> bool:
    return old is not None and new.continues(old) and new.used < old.used


def _held_level(new: Window, old: Window | None) -> Window:
    """Ignores a small dip, so that no rise counts twice."""
    if old and 0 < old.used - new.used < LARGEST_DIP and new.continues(old):
        return new._replace(used=old.used)
    return new
