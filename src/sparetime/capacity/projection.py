"""When each task should start and finish: the policy, played forward against the user's habits."""

from collections.abc import Callable, Sequence
from itertools import islice
from math import inf
from typing import NamedTuple

from sparetime.capacity.estimates import FIRST_GUESS, Cost
from sparetime.capacity.knowledge import Knowledge
from sparetime.capacity.policy import Decision, Policy, Work
from sparetime.capacity.reserves import FIRST_NIGHT_LASTS, NIGHT
from sparetime.capacity.windows import DAY, HOUR, MINUTE, WEEK, Window

HORIZON = WEEK + DAY
BUSY_STEP = 10 * MINUTE
# The user is taken to open a short window in an hour that is this much busier than their average.
BUSY_HOUR = 1.5


class Job(NamedTuple):
    """A task, as far as capacity is concerned."""

    id: int
    cost: Cost  # what it still needs
    model: str = ""
    running: bool = False
    begun: bool = False
    not_before: float = 0.0
    after: tuple[int, ...] = ()  # the tasks that must finish first
    urgent_at: float = inf  # from then on it does not wait for spare capacity
    wanted_at: float = 0.0  # when it was queued, or is due

    def recent(self, now: float) -> bool:
        return now < self.wanted_at + NIGHT


class Terms(NamedTuple):
    """What spare work has to go by, besides the plan."""

    policy: Policy
    slots: int
    next_allowed: Callable[[float], float] = float
    unlisted_usd: float = 0.0  # of the tasks that wait behind the jobs
    allowance: float = 0.0
    allowance_until: float = 0.0
    last_ran_at: float = 0.0


def work_of(jobs: Sequence[Job], terms: Terms, now: float) -> Work:
    """For spare jobs that run or are ready, in the order of the line."""
    waiting = next((job for job in jobs if not job.running), jobs[0] if jobs else None)
    head = jobs[: terms.slots + 1]
    speed = Cost(sum([job.cost.usd for job in head]), sum([job.cost.seconds for job in head]))
    return Work(
        usd=sum([job.cost.usd for job in jobs]) + terms.unlisted_usd,
        next_usd=waiting.cost.usd if waiting else 0.0,
        usd_per_hour=(speed if jobs else FIRST_GUESS).usd_per_hour,
        slots=terms.slots,
        running=sum([job.running for job in jobs]),
        begun=bool(waiting and waiting.begun),
        last_ran_at=terms.last_ran_at,
        allowance=max(0.0, terms.allowance) if now < terms.allowance_until else 0.0,
        recent_usd=sum([job.cost.usd for job in jobs if job.recent(now)]),
    )


class Projection:
    """It looks only as far ahead as it is asked to. A reading that is no longer fresh is aged first."""

    def __init__(self, known: Knowledge, jobs: Sequence[Job], terms: Terms, now: float) -> None:
        self._now = self._began = now
        self._known, self._terms = known, terms
        self._windows = [self._aged(window, known.read_at, now, 0.0) for window in known.windows]
        self._left = {job.id: job for job in jobs}
        self._parents = {parent for job in jobs for parent in job.after}
        self._starts: dict[int, float] = {}
        self._finishes: dict[int, float] = {}
        self._spent = [(now, known.agents_last_day)]
        self._sort()

    def start_of(self, *ids: int) -> float | None:
        """The first start of any of these jobs, or None if none is expected within the horizon."""
        wanted = {id for id in ids if id in self._left or id in self._starts}
        while wanted and wanted.isdisjoint(self._starts) and self._now < self._began + HORIZON:
            self._step()
        return min((self._starts[id] for id in wanted if id in self._starts), default=None)

    def finishes(self, until: float) -> dict[int, float]:
        """By id, for the jobs that are finished by then."""
        while self._left and self._now < until:
            self._step()
        return {id: at for id, at in self._finishes.items() if at <= until}

    def _sort(self) -> None:
        """Finds the jobs that are ready, and the next moment at which others are."""
        now, jobs = self._now, self._left.values()
        ready = [
            job for job in jobs if job.not_before <= now and all(id in self._finishes for id in job.after)
        ]
        self._urgent = [job.id for job in ready if job.urgent_at <= now]
        self._spare = [job.id for job in ready if job.urgent_at > now]
        self._spare_usd = sum(self._left[id].cost.usd for id in self._spare)
        self._recent = list(self._spare)
        self._running = [job.id for job in ready if job.running]
        moments = (at for job in jobs for at in (job.not_before, job.urgent_at) if at > now)
        self._sort_at = min(moments, default=inf)

    def _step(self) -> None:
        since = self._now
        chosen, changes_at = self._choose()
        idle = HOUR if since < self._began + DAY else 2 * HOUR
        longest = min(BUSY_STEP, *(job.cost.seconds for job in chosen)) if chosen else idle - since % HOUR
        moments = [changes_at, self._sort_at, *(window.resets_at or inf for window in self._windows)]
        self._now = min([since + max(1.0, longest), *(moment for moment in moments if moment > since)])
        for id in self._running:
            self._left[id] = self._left[id]._replace(running=False)
        self._spend(since, sum([self._run(job, since) for job in chosen]))
        self._running = [job.id for job in chosen if job.id in self._left]
        if self._now >= self._sort_at or any(job.id in self._parents for job in chosen):
            self._sort()

    def _choose(self) -> tuple[list[Job], float]:
        """The jobs that run now, and the next moment at which that may change."""
        slots, spent = self._terms.slots, [window.model for window in self._windows if window.used >= 1]
        urgent = self._first(slots, self._urgent, spent)
        if (opens := self._terms.next_allowed(self._now)) > self._now or not self._spare:
            return urgent, opens
        decision = self._decide()
        spare = self._first(decision.slots, self._spare, decision.models_kept)
        return (urgent + spare)[:slots], decision.until

    def _first(self, count: int, ids: list[int], but_models: Sequence[str]) -> list[Job]:
        jobs = (self._left[id] for id in ids)
        return list(islice((job for job in jobs if not any(name in job.model for name in but_models)), count))

    def _decide(self) -> Decision:
        now, known, terms = self._now, self._known, self._terms
        passed = now - min(self._began, known.read_at)
        usual_day = known.habits.expected(now - DAY, now)
        then = known._replace(
            read_at=now,
            windows=tuple(self._windows),
            in_flight=known.in_flight if now == self._began and not known.unknown(now) else {},
            user_last_hour=known.user_last_hour * max(0.0, 1 - passed / HOUR),
            user_last_day=usual_day + (known.user_last_day - usual_day) * max(0.0, 1 - passed / DAY),
            agents_last_day=sum([usd for at, usd in self._spent if now - at < FIRST_NIGHT_LASTS]),
        )
        work = work_of(self._first(terms.slots + 1, self._spare, ()), terms, now)
        self._recent = [id for id in self._recent if id in self._left and self._left[id].recent(now)]
        recent_usd = sum([self._left[id].cost.usd for id in self._recent])
        work = work._replace(usd=self._spare_usd + terms.unlisted_usd, recent_usd=recent_usd)
        return terms.policy(then, work, now)

    def _run(self, job: Job, since: float) -> float:
        """Returns the dollars that the job spends in this step."""
        self._starts.setdefault(job.id, since)
        line = self._urgent if job.urgent_at <= since else self._spare
        usd, seconds = job.cost
        if (to_go := seconds - (self._now - since)) < 1:
            del self._left[job.id]
            line.remove(job.id)
            self._finishes[job.id] = self._now
        else:
            rest = Cost(usd * to_go / seconds, to_go)
            self._left[job.id] = job._replace(cost=rest, running=True, begun=True)
            usd -= rest.usd
        self._spare_usd -= usd * (line is self._spare)
        return usd

    def _spend(self, since: float, usd: float) -> None:
        self._windows = [self._aged(window, since, self._now, usd) for window in self._windows]
        if usd:
            self._spent.append((since, usd))
            allowance = self._terms.allowance - self._known.share_of(usd)
            self._terms = self._terms._replace(allowance=allowance, last_ran_at=self._now)

    def _aged(self, window: Window, since: float, until: float, agents_usd: float) -> Window:
        habits, rate = self._known.habits, self._known.rates[window.name]
        used, reset = window.used, window.resets_at
        if reset is None:
            average = habits.totals[-1] * (until - since) / WEEK
            if not agents_usd and window.short and habits.expected(since, until) <= BUSY_HOUR * average:
                return window
            reset = since + window.length
        if reset <= until and window.short:
            return window._replace(used=0.0, resets_at=None)
        if reset <= until:
            since = until - (until - reset) % window.length
            used, reset, agents_usd = 0.0, since + window.length, 0.0
        used += rate.user * habits.expected(since, until) + rate.agents * agents_usd
        return window._replace(used=min(1.0, used), resets_at=reset)
