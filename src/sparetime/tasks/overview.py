"""The queue at a glance, as JSON: what `status`, `usage` and `digest` say, for every door."""

from typing import TYPE_CHECKING, Any

from sparetime.capacity.windows import DAY, FRESH_FOR, Window
from sparetime.sandbox.probe import sandbox_problem
from sparetime.tasks.listing import Filter
from sparetime.tasks.outlook import budget_left, look
from sparetime.tasks.views import task_json

if TYPE_CHECKING:
    from sparetime.tasks.queue import Queue

DIGEST_TASKS = 200


def status(queue: "Queue", project: str | None = None) -> dict[str, Any]:
    outlook = look(queue, queue.site, estimate=True)
    live = queue.runs.live()
    hosts: dict[str, dict[str, Any]] = {}
    for runner in sorted(queue.runners.all(), key=lambda runner: runner.seen_at):
        up = bool(runner.serving) and queue.runners.alive(runner.name)
        hosts[runner.host] = {
            "name": runner.host,
            "up": up or hosts.get(runner.host, {}).get("up", False),
            "slots": runner.slots,
            "running": sum(run.host == runner.host for run in live),
            "seen_at": runner.seen_at,
        }
    return {
        "counts": queue.listing.counts(Filter(project=project)),
        "state": outlook.state,
        "reason": outlook.reason,
        "next_start": outlook.next_start,
        "spare_slots": outlook.spare_slots,
        "spare_waiting": bool(queue.admission.first("spare")),
        "holds": [hold._asdict() for hold in queue.holds.on(queue.site)],
        "host": queue.host,
        "runner_up": hosts.get(queue.host, {}).get("up", False),
        "hosts": list(hosts.values()),
        "sandbox_problem": sandbox_problem(queue.env),
        **_windows(queue, outlook.reserve_five_hour, outlook.reserve_seven_day),
    }


def usage(queue: "Queue", days: float = 7) -> dict[str, Any]:
    outlook, readings, now = look(queue, queue.site), queue.readings(), queue.now()
    return {
        **_windows(queue, outlook.reserve_five_hour, outlook.reserve_seven_day),
        "models": {family: window._asdict() for family, window in readings.models().items()},
        "history": [reading._asdict() for reading in readings.since(now - days * DAY)],
        "forecast": [hour._asdict() for hour in readings.policy().forecast(now)],
    }


def digest(queue: "Queue", since: float | None = None, mark_seen: bool = True) -> dict[str, Any]:
    """What happened since the operator last looked, and all that waits for them."""
    now = queue.now()
    start = queue.memos.get("digest", 0) if since is None else since
    runs = queue.runs.since(start)
    ids = queue.db.column(
        "SELECT task_id FROM events WHERE at >= :start AND state IN ('done', 'failed')"
        f" ORDER BY at DESC LIMIT {10 * DIGEST_TASKS}",
        start=start,
    )

    def tasks(*states: str, ids: list[int] | None = ids) -> list[dict[str, Any]]:
        rows = queue.listing.page(Filter(states, ids=ids), DIGEST_TASKS, whole=False)
        return [task_json(queue, queue.tasks.get(row.id)) for row in reversed(rows)]

    readings = queue.readings().since(start)
    told = {
        "since": start or None,
        "done": tasks("done"),
        "failed": tasks("failed"),
        "needs_you": tasks("proposed", "unfinished", ids=None)
        + [each for each in tasks("running", ids=None) if each["ask"]],
        "counts": queue.listing.counts(Filter()),
        "week_used_by_agents": sum(reading.by_agents for reading in readings),
        "week_used_by_you": sum(reading.by_user for reading in readings),
        "tokens": sum(run.tokens for run in runs),
        "cost_usd": round(sum(run.cost_usd for run in runs), 6),
    }
    if mark_seen:
        queue.memos.set("digest", now)
    return told


def _windows(queue: "Queue", *reserves: float | None) -> dict[str, Any]:
    """A window is null while its usage is unknown."""
    latest, config = queue.readings().latest(), queue.config
    fresh = queue.now() - latest.at <= FRESH_FOR

    def shown(window: Window | None, reserve: float | None) -> dict[str, Any] | None:
        return {**window._asdict(), "reserve": reserve} if window and fresh else None

    return {
        "billing": config.billing,
        "budget_left_usd": max(0, budget_left(queue)) if config.billing == "api" else None,
        "read_at": latest.at or None,
        "five_hour": shown(latest.five_hour, reserves[0]),
        "seven_day": shown(latest.seven_day, reserves[1]),
    }
