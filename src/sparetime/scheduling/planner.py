"""The policy's view of one login at one moment: what may run now, and what is expected to run when."""

from collections.abc import Iterable
from functools import cached_property, partial
from math import inf

from sparetime.capacity.knowledge import Knowledge
from sparetime.capacity.last_hour import LastHour
from sparetime.capacity.policy import Decision, Forecasting, Policy, Work
from sparetime.capacity.projection import HORIZON, Job, Projection, Terms, work_of
from sparetime.capacity.rates import Rate
from sparetime.capacity.windows import DAY, WEEK, Window
from sparetime.machine import Machine
from sparetime.model.hold import Site
from sparetime.model.task import ANY_HOST
from sparetime.scheduling.allowance import Allowance, allowance_of
from sparetime.scheduling.hours import next_allowed
from sparetime.scheduling.learned import learned
from sparetime.scheduling.tonight import Estimate, Tonight, why_kept
from sparetime.scheduling.workload import Workload
from sparetime.scheduling.zones import next_morning
from sparetime.store.store import Store
from sparetime.times import midnight


class Planner:
    """Each fact is read when it is first needed, and then remembered."""

    def __init__(
        self, store: Store, machine: Machine, site: Site, usual_model: str, budget_left: float | None
    ) -> None:
        """`budget_left` is today's, with API billing."""
        self._store = store
        self._config = machine.config
        self._site = site
        self._budget_left = budget_left
        self.now = store.now()
        slots = {each.host: each.slots for each in store.runners.serving() if each.login == site.login}
        self.slots = sum(slots.values()) or machine.config.slots
        self.workload = Workload(store, [*{site.host, ANY_HOST, *slots}], usual_model)

    @cached_property
    def known(self) -> Knowledge:
        if self._budget_left is None:
            return learned(self._store, self._site.login)
        budget = self._config.daily_budget_usd or 1
        day = Window("budget", DAY, "", 1 - self._budget_left / budget, midnight(self.now, 1))
        return Knowledge(self.now, self.now, (day,), {day.name: Rate(0.0, 1 / budget)})

    @cached_property
    def allowance(self) -> Allowance | None:
        return allowance_of(self._store, self._site.login, self.known)

    @cached_property
    def decision(self) -> Decision:
        spare = [job for job in self.workload.present if job.urgent_at]
        return self._terms.policy(self.known, work_of(spare, self._terms, self.now), self.now)

    @cached_property
    def why(self) -> str:
        """Why so much of the week is kept."""
        window = self.known.main
        reserve = window and self.decision.reserves.get(window.name)
        if not window or not reserve or self._config.policy != "forecast":
            return ""
        return why_kept(window, reserve, self.known.habits.guess, self._config.reserve / 100, self.now)

    @cached_property
    def latest_starts(self) -> dict[int, float]:
        return self.workload.latest_starts(self.known, self.slots) if self.workload.deadlines else {}

    @cached_property
    def projection(self) -> Projection:
        """For the tasks near the head of the line. It has none until the plan has been read."""
        return Projection(self.known, self._jobs if self.known.read_at else [], self._terms, self.now)

    def expects_nothing_of(self, task_id: int, ready_at: float) -> bool:
        """Whether the task was weighed for a week or more, and no start was found for it."""
        weighed = task_id in self._weighed and ready_at < self.now + HORIZON - WEEK
        return weighed and not self.projection.start_of(task_id)

    def next_start(self) -> float | None:
        """Of any task that waits for capacity or a hold. It is `now` if one can start at once."""
        return self.projection.start_of(*(job.id for job in self.workload.present if not job.running))

    def tonight(self, zone: str | None = None) -> Tonight:
        morning = next_morning(self.now, zone)
        due = [job for job in self._coming if job.not_before < morning]
        count = len(due) + self.workload.unlisted
        if not self.known.read_at:
            return Tonight(None, count, morning, self._priced(due), "")
        finished = self.projection.finishes(morning)
        done = [job for job in due if job.id in finished]
        return Tonight(len(done), count, morning, self._priced(done), self.why)

    def estimate(self, tasks: Iterable[tuple[str, str | None]]) -> Estimate:
        return self._priced([Job(0, self.workload.estimate(*task)) for task in tasks])

    def would_expire(self, dir: str, model: str | None) -> bool:
        cost = self.workload.estimate(dir, model)
        if self._budget_left is not None or self._terms.next_allowed(self.now) > self.now:
            return False
        work = Work(inf, cost.usd, cost.usd_per_hour, self.slots, last_ran_at=self._terms.last_ran_at)
        decision = self._terms.policy(self.known, work, self.now)
        kept = any(family in (model or "").lower() for family in decision.models_kept)
        return bool(decision.slots) and not kept and not self._store.holds.on(self._site)

    @cached_property
    def _terms(self) -> Terms:
        allowance = self.allowance or Allowance(0.0, 0.0, 0.0)
        return Terms(
            self._policy(),
            self.slots,
            partial(next_allowed, self._config.hours),
            self.workload.unlisted_usd,
            allowance.left,
            allowance.until,
            self.now if self.workload.runs else self._store.runs.last_end(),
        )

    @cached_property
    def _coming(self) -> list[Job]:
        return self.workload.coming(self.now + HORIZON)

    @cached_property
    def _jobs(self) -> list[Job]:
        """Without those that a hold stops for no known time."""
        holds, jobs = self._store.holds.on(self._site), []
        for job in self._coming:
            free_at = max([job.not_before, *(hold.until or inf for hold in holds if hold.stops(job.model))])
            urgent_at = min(job.urgent_at, self.latest_starts.get(job.id, inf))
            if free_at < inf:
                jobs.append(job._replace(not_before=free_at, urgent_at=urgent_at))
        return jobs

    @cached_property
    def _weighed(self) -> set[int]:
        return {job.id for job in self._jobs}

    def _policy(self) -> Policy:
        config = self._config
        if self._budget_left is not None:
            return _within_budget
        if config.policy == "last-hour":
            return LastHour(config.last_hour_min_left / 100, config.last_hour_minutes, config.reserve / 100)
        return Forecasting(config.reserve / 100)

    def _priced(self, jobs: list[Job]) -> Estimate:
        usd, seconds = sum(job.cost.usd for job in jobs), sum(job.cost.seconds for job in jobs)
        share = self.known.share_of(usd) if self.known.main and self._budget_left is None else None
        return Estimate(usd, seconds, share, guess=not self.workload.has_history())


def _within_budget(known: Knowledge, work: Work, now: float) -> Decision:
    (day,) = known.windows
    if day.used >= 1:
        return Decision(0, "Today's budget is spent.", until=day.ends_at(now))
    return Decision(
        work.slots, f"${(1 - day.used) / known.rates[day.name].agents:.2f} of today's budget is left."
    )
