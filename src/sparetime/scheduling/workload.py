"""The waiting and running tasks as the policy sees them, each with an estimate. Make one for each look."""

from collections.abc import Sequence
from functools import cache, cached_property
from math import inf

from sparetime.capacity.deadlines import latest_start
from sparetime.capacity.estimates import SAMPLES, Cost, estimate
from sparetime.capacity.knowledge import Knowledge
from sparetime.capacity.projection import Job
from sparetime.model.run import Run
from sparetime.model.task import Start
from sparetime.store.store import Store
from sparetime.store.tables.workload import Demand, WorkloadTable

# So many tasks are weighed one by one. Those behind them are counted, and taken to be alike.
LISTED, COUNTED = 100, 5000


class Workload:
    def __init__(self, store: Store, hosts: Sequence[str], usual_model: str) -> None:
        self._store = store
        self._hosts = hosts
        self._usual_model = usual_model
        self._table = WorkloadTable(store.db, hosts)
        self._spent = cache(self._table.spent)
        self.estimate = cache(self._estimate)
        self._job = cache(self._as_job)

    @cached_property
    def runs(self) -> list[Run]:
        return [run for run in self._store.runs.live() if run.host in self._hosts]

    @cached_property
    def present(self) -> list[Job]:
        """Those that run, and then the head of the line."""
        spare = {run.task_id: run.spare for run in self.runs}
        running = [
            self._job(each)._replace(running=True, urgent_at=inf if spare[each.id] else 0.0)
            for each in self._table.among(list(spare))
        ]
        return running + [self._job(each) for each in self._ready if each.id not in spare]

    @cached_property
    def unlisted(self) -> int:
        return 0 if len(self._ready) < LISTED else max(0, self._table.count_ready(COUNTED) - LISTED)

    @property
    def unlisted_usd(self) -> float:
        return self.unlisted and self.unlisted * sum(job.cost.usd for job in self.present) / len(self.present)

    def coming(self, until: float) -> list[Job]:
        """The same, with those that wait for a time before `until` or for other tasks."""
        running = [job for job in self.present if job.running]
        waiting = sorted({*self._ready, *self._table.later(until, LISTED)}, key=lambda each: each[:3])
        return running + [self._job(each) for each in waiting if all(each.id != job.id for job in running)]

    @cached_property
    def deadlines(self) -> list[Demand]:
        return self._table.with_deadlines(LISTED)

    def latest_starts(self, known: Knowledge, slots: int) -> dict[int, float]:
        """By id, for the spare tasks that have a deadline and those that they depend on."""
        starts: dict[int, float] = {}
        counted: dict[int, Cost] = {}
        for task in self.deadlines:
            chain = self._with_ancestors(task)
            counted |= {each.id: self._still_needs(each) for each in chain}
            in_a_row = sum(counted[each.id].seconds for each in chain)
            usd, seconds = map(sum, zip(*counted.values(), strict=True))
            cost = Cost(usd, max(in_a_row, seconds / slots))
            start = latest_start(known, cost, task.finish_by or inf, self._store.now())
            starts = {each.id: start for each in chain if each.start == Start.SPARE} | starts
        return starts

    def has_history(self) -> bool:
        return bool(self._spent(None, SAMPLES))

    @cached_property
    def _ready(self) -> list[Demand]:
        self._store.line.release_due()
        return self._table.ready(LISTED)

    def _estimate(self, dir: str | None, model: str | None) -> Cost:
        anywhere, here = self._spent(None, SAMPLES), self._spent(dir, SAMPLES) if dir else []
        alike = [each for each in here or anywhere if each.model == model]
        groups = (anywhere, here, alike)
        return estimate([Cost(each.cost_usd, each.seconds_used) for each in group] for group in groups)

    def _still_needs(self, task: Demand) -> Cost:
        return self.estimate(task.dir, task.model).after(Cost(task.cost_usd, task.seconds_used))

    def _as_job(self, task: Demand) -> Job:
        return Job(
            task.id,
            self._still_needs(task),
            (task.model or self._usual_model).lower(),
            begun=task.started_at is not None,
            not_before=task.not_before or 0.0,
            after=self._unmet_parents(task),
            urgent_at=inf if task.start == Start.SPARE else 0.0,
            wanted_at=max(task.created_at, task.due_at or 0.0),
        )

    def _unmet_parents(self, task: Demand) -> tuple[int, ...]:
        parents = self._store.dependencies.parents(task.id) if task.blockers else []
        return tuple(parent.id for parent in parents if not parent.met)

    def _with_ancestors(self, task: Demand) -> list[Demand]:
        chain = [task]
        for each in chain:  # which grows meanwhile
            if len(chain) < LISTED:
                chain += [
                    found for found in self._table.pending(self._unmet_parents(each)) if found not in chain
                ]
        return chain
