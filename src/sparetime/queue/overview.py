"""The queue at a glance, as JSON: what `status`, `usage` and `digest` say, for every door."""

from typing import Any

from sparetime.machine import Machine
from sparetime.model.task import Start
from sparetime.queue.listing import Listing
from sparetime.queue.usage import plan_json, usage_json
from sparetime.queue.views import Views
from sparetime.sandbox.probe import sandbox_problem
from sparetime.scheduling.admission import Admission
from sparetime.scheduling.outlook import Capacity
from sparetime.store.store import Store
from sparetime.store.tables.task_lists import Filter

DIGEST_TASKS = 200


class Overview:
    def __init__(
        self,
        store: Store,
        machine: Machine,
        listing: Listing,
        views: Views,
        admission: Admission,
        capacity: Capacity,
    ) -> None:
        self._store = store
        self._machine = machine
        self._listing = listing
        self._views = views
        self._admission = admission
        self._capacity = capacity

    def status(self, project: str | None = None, zone: str | None = None) -> dict[str, Any]:
        planner = self._capacity.planner()
        outlook, start = self._capacity.outlook(self._machine.site, planner), planner.next_start()
        live = self._store.runs.live()
        hosts: dict[str, dict[str, Any]] = {}
        for runner in sorted(self._store.runners.all(), key=lambda runner: runner.seen_at):
            up = bool(runner.serving) and self._store.runners.alive(runner.name)
            hosts[runner.host] = {
                "name": runner.host,
                "up": up or hosts.get(runner.host, {}).get("up", False),
                "slots": runner.slots,
                "running": sum(run.host == runner.host for run in live),
                "seen_at": runner.seen_at,
            }
        return {
            "counts": self._listing.counts(Filter(project=project)),
            "state": outlook.state,
            "reason": outlook.reason,
            "next_start": start if start and start > planner.now and not outlook.spare_slots else None,
            "spare_slots": outlook.spare_slots,
            "spare_waiting": bool(self._admission.peek(Start.SPARE)),
            "host": self._machine.host,
            "runner_up": hosts.get(self._machine.host, {}).get("up", False),
            "hosts": list(hosts.values()),
            "sandbox_problem": sandbox_problem(self._machine.env),
            **plan_json(self._store, self._machine, self._capacity, planner, zone),
        }

    def usage(self, days: float = 7) -> dict[str, Any]:
        return usage_json(self._store, self._machine, self._capacity, days)

    def digest(self, since: float | None = None, mark_seen: bool = True) -> dict[str, Any]:
        """What happened since the operator last looked, and all that waits for them."""
        now = self._store.now()
        start = self._store.memos.get("digest", 0) if since is None else since
        runs = self._store.runs.since(start)
        ids = self._store.history.ended_tasks(start, 10 * DIGEST_TASKS)

        def tasks(*states: str, ids: list[int] | None = ids) -> list[dict[str, Any]]:
            rows = self._listing.page(Filter(states, ids=ids), DIGEST_TASKS, whole=False)
            return list(map(self._views.task, self._store.tasks.all_of(row.id for row in rows)))

        readings = self._capacity.readings().since(start)
        done, failed = tasks("done"), tasks("failed")
        told = {
            "since": start or None,
            "done": done,
            "failed": failed,
            "chores": [task for task in (*done, *failed) if task["chore"]],
            "week_expired_unused": self._capacity.readings().expired_since(start),
            "needs_you": tasks("proposed", "unfinished", ids=None)
            + [each for each in tasks("running", ids=None) if each["ask"]],
            "counts": self._listing.counts(Filter()),
            "week_used_by_agents": sum(reading.by_agents for reading in readings),
            "week_used_by_you": sum(reading.by_user for reading in readings),
            "tokens": sum(run.tokens for run in runs),
            "cost_usd": round(sum(run.cost_usd for run in runs), 6),
        }
        if mark_seen:
            self._store.memos.set("digest", now)
        return told
