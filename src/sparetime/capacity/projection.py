"""When each task should start and finish: the policy, played forward against the user's habits."""

from collections.abc import Callable, Sequence
from math import inf
from typing import NamedTuple

from sparetime.capacity.estimates import FIRST_GUESS, Cost
from sparetime.capacity.knowledge import Knowledge
from sparetime.capacity.policy import Decision, Policy, Work
from sparetime.capacity.reserves import FIRST_NIGHT_LASTS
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


class Terms(NamedTuple):
    """What spare work has to go by, besides the plan."""

    policy: Policy
    slots: int
    next_allowed: Callable[[float], float] = float
    unlisted_usd: float = 0.0  # of the tasks that wait behind the jobs
    allowance: float = 0.0
    allowance_until: float = 0.0
    last_ran_at: float = 0.0


class Expected(NamedTuple):
    start: float
    finish: float = inf


def work_of(jobs: Sequence[Job], terms: Terms, now: float) -> Work:
    """For spare jobs that run or are ready, in the order of the line."""
    waiting = next((job for job in jobs if not job.running), jobs[0] if jobs else None)
    usd, seconds = sum([job.cost.usd for job in jobs]), sum([job.cost.seconds for job in jobs])
    return Work(
        usd=usd + terms.unlisted_usd,
        next_usd=waiting.cost.usd if waiting else 0.0,
        usd_per_hour=Cost(usd, seconds).usd_per_hour if jobs else FIRST_GUESS.usd_per_hour,
        slots=terms.slots,
        running=sum([job.running for job in jobs]),
        begun=bool(waiting and waiting.begun),
        last_ran_at=terms.last_ran_at,
        allowance=max(0.0, terms.allowance) if now < terms.allowance_until else 0.0,
    )


def project(
    known: Knowledge, jobs: Sequence[Job], terms: Terms, now: float, until: float
) -> dict[int, Expected]:
    """By id, for the jobs that start before `until`. A reading that is no longer fresh is aged first."""
    future = _Future(known, jobs, terms, now)
    while future.left and future.now < until:
        future.step()
    return future.expected


class _Future:
    def __init__(self, known: Knowledge, jobs: Sequence[Job], terms: Terms, now: float) -> None:
        self.now = self._began = now
        self.left = {job.id: job for job in jobs}
        self.expected: dict[int, Expected] = {}
        self._known, self._terms = known, terms
        self._windows = [self._aged(window, known.read_at, now, 0.0) for window in known.windows]
        self._finished: set[int] = set()
        self._spent = [(now, known.agents_last_day)]

    def step(self) -> None:
        now = self.now
        ready = [j for j in self.left.values() if j.not_before <= now and self._finished.issuperset(j.after)]
        chosen, changes_at = self._choose(ready)
        longest = min(BUSY_STEP, *(job.cost.seconds for job in chosen)) if chosen else HOUR - now % HOUR
        moments = [changes_at, *(window.resets_at or inf for window in self._windows)]
        moments += [at for job in self.left.values() for at in (job.not_before, job.urgent_at) if at > now]
        self.now = min([now + max(1.0, longest), *(moment for moment in moments if moment > now)])
        for job in ready:
            if job.running:
                self.left[job.id] = job._replace(running=False)
        self._spend(now, sum([self._run(job, now) for job in chosen]))

    def _choose(self, ready: list[Job]) -> tuple[list[Job], float]:
        """The jobs that run now, and the next moment at which that may change."""
        now, terms = self.now, self._terms
        spent = [window.model for window in self._windows if window.used >= 1]
        ready = [job for job in ready if not any(family in job.model for family in spent)] if spent else ready
        urgent = [job for job in ready if job.urgent_at <= now]
        spare = [job for job in ready if job.urgent_at > now]
        if (opens := terms.next_allowed(now)) > now or not spare:
            return urgent[: terms.slots], opens
        decision = self._decide(spare)
        spare = [job for job in spare if not any(family in job.model for family in decision.models_kept)]
        return (urgent + spare[: decision.slots])[: terms.slots], decision.until

    def _decide(self, spare: list[Job]) -> Decision:
        now, known = self.now, self._known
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
        return self._terms.policy(then, work_of(spare, self._terms, now), now)

    def _run(self, job: Job, since: float) -> float:
        """Returns the dollars that the job spends in this step."""
        start = self.expected.get(job.id, Expected(since)).start
        usd, seconds = job.cost
        if (to_go := seconds - (self.now - since)) < 1:
            del self.left[job.id]
            self._finished.add(job.id)
            self.expected[job.id] = Expected(start, self.now)
            return usd
        rest = Cost(usd * to_go / seconds, to_go)
        self.left[job.id] = job._replace(cost=rest, running=True, begun=True)
        self.expected[job.id] = Expected(start)
        return usd - rest.usd

    def _spend(self, since: float, usd: float) -> None:
        self._windows = [self._aged(window, since, self.now, usd) for window in self._windows]
        if usd:
            self._spent.append((since, usd))
            allowance = self._terms.allowance - self._known.share_of(usd)
            self._terms = self._terms._replace(allowance=allowance, last_ran_at=self.now)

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
