"""Whether work may run now, and if not, why and until when: holds, hours, money and the policy together."""

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from sparetime.config import Hours
from sparetime.tasks.holds import Hold, Site
from sparetime.times import describe

if TYPE_CHECKING:
    from sparetime.tasks.queue import Queue


class Outlook(NamedTuple):
    state: str  # burning, chilling or held
    reason: str
    spare_slots: int  # for all the hosts of this login together
    next_start: float | None = None
    reserve_five_hour: float | None = None
    reserve_seven_day: float | None = None
    models_kept: tuple[str, ...] = ()  # families of models whose own window is down to the reserve

    def explain(self, now: float) -> str:
        return self.reason + (
            f" Expected to start {describe(self.next_start, now)}." if self.next_start else ""
        )


def look(queue: "Queue", site: Site, estimate: bool = False) -> Outlook:
    """With `estimate`, also works out when spare work should start."""
    outlook = _by_billing(queue, site, estimate)
    if hold := queue_wide(queue.holds.on(site)):
        return outlook._replace(state="held", reason=hold.detail, spare_slots=0, next_start=hold.until)
    now, hours = queue.now(), queue.config.hours
    if (opens := next_allowed(hours, now)) > now and outlook.spare_slots:
        reason = "Spare work waits for the hours that you allow."
        return outlook._replace(state="chilling", reason=reason, spare_slots=0, next_start=opens)
    return outlook._replace(next_start=outlook.next_start and next_allowed(hours, outlook.next_start))


def queue_wide(holds: Sequence[Hold]) -> Hold | None:
    return next((hold for hold in holds if not hold.model), None)


def slots_of(queue: "Queue", login: str) -> int:
    hosts = {runner.host: runner.slots for runner in queue.runners.serving() if runner.login == login}
    return sum(hosts.values()) or queue.config.slots


def budget_left(queue: "Queue") -> float:
    """What may still be spent today, with API billing."""
    spent = sum(
        run.cost_usd for run in queue.runs.since(midnight(queue.now())) if run.login == queue.site.login
    )
    return (queue.config.daily_budget_usd or 0) - spent


def midnight(now: float, days_on: int = 0) -> float:
    return _wall_time(now, days_on, 0)


def next_allowed(hours: Sequence[Hours], at: float) -> float:
    """The first moment from `at` on that lies in the allowed hours."""
    local = time.localtime(at)
    minute = local.tm_hour * 60 + local.tm_min
    if not hours or any(
        (minute - opens) % 1440 < ((closes - opens) % 1440 or 1440) for opens, closes in hours
    ):
        return at
    return min(_wall_time(at, int(opens <= minute), opens) for opens, _ in hours)


def _wall_time(at: float, days_on: int, minute: int) -> float:
    year, month, day, *_ = time.localtime(at)
    return time.mktime((year, month, day + days_on, minute // 60, minute % 60, 0, 0, 0, -1))


def _by_billing(queue: "Queue", site: Site, estimate: bool) -> Outlook:
    now = queue.now()
    slots = slots_of(queue, site.login)
    if queue.config.billing == "api":
        left = budget_left(queue)
        if left <= 0:
            return Outlook("chilling", "Today's budget is spent.", 0, midnight(now, 1))
        return Outlook("burning", f"${left:.2f} of today's budget is left.", slots)
    readings = queue.readings(site.login)
    policy, seen = readings.policy(), readings.user_seen_at()
    running = sum(run.spare for run in queue.runs.live() if run.login == site.login)
    decision = policy.decide(now, slots, running=running, last_user_activity=seen)
    reason, keep, start = decision.reason, decision.reserve_seven_day, None
    if estimate and not decision.slots:
        start, week = readings.expected_start(slots), readings.latest().seven_day
        if not start and week and week.resets_at and queue.config.policy == "forecast":
            reason += f" No start is expected before the week resets, {describe(week.resets_at, now)}."
    return Outlook(
        "burning" if decision.slots else "chilling",
        reason,
        decision.slots,
        start if start and start > now else None,
        decision.reserve_five_hour,
        keep,
        tuple(family for family, window in readings.models().items() if window.used >= 1 - keep),
    )
