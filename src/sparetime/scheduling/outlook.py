"""Whether work may run now, and if not, why and until when: holds, hours, money and the policy together."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from sparetime.machine import Machine
from sparetime.model.hold import Hold, Site
from sparetime.scheduling.hours import next_allowed
from sparetime.store.store import Store
from sparetime.times import describe, midnight

if TYPE_CHECKING:
    from sparetime.scheduling.readings import Readings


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


class Capacity:
    def __init__(self, store: Store, machine: Machine) -> None:
        self._store = store
        self._machine = machine

    def outlook(self, site: Site, estimate: bool = False) -> Outlook:
        """With `estimate`, also works out when spare work should start."""
        outlook = self._by_billing(site, estimate)
        if hold := queue_wide(self._store.holds.on(site)):
            return outlook._replace(state="held", reason=hold.detail, spare_slots=0, next_start=hold.until)
        now, hours = self._store.now(), self._machine.config.hours
        if (opens := next_allowed(hours, now)) > now and outlook.spare_slots:
            reason = "Spare work waits for the hours that you allow."
            return outlook._replace(state="chilling", reason=reason, spare_slots=0, next_start=opens)
        return outlook._replace(next_start=outlook.next_start and next_allowed(hours, outlook.next_start))

    def readings(self, login: str | None = None) -> "Readings":
        from sparetime.scheduling.readings import Readings  # with the policy

        return Readings(self._store, self._machine, login or self._machine.config.login)

    def usual_model(self) -> str:
        """The model that Claude Code last chose here for a task that names none."""
        return str(self._store.memos.get(f"model:{self._machine.host}", ""))

    def note_usual_model(self, model: str) -> None:
        if model != self.usual_model():
            self._store.memos.set(f"model:{self._machine.host}", model)

    def slots_of(self, login: str) -> int:
        hosts = {
            runner.host: runner.slots for runner in self._store.runners.serving() if runner.login == login
        }
        return sum(hosts.values()) or self._machine.config.slots

    def budget_left(self) -> float:
        """What may still be spent today, with API billing."""
        spent = sum(
            run.cost_usd
            for run in self._store.runs.since(midnight(self._store.now()))
            if run.login == self._machine.site.login
        )
        return (self._machine.config.daily_budget_usd or 0) - spent

    def _by_billing(self, site: Site, estimate: bool) -> Outlook:
        now = self._store.now()
        slots = self.slots_of(site.login)
        if self._machine.config.billing == "api":
            left = self.budget_left()
            if left <= 0:
                return Outlook("chilling", "Today's budget is spent.", 0, midnight(now, 1))
            return Outlook("burning", f"${left:.2f} of today's budget is left.", slots)
        readings = self.readings(site.login)
        policy, seen = readings.policy(), readings.user_seen_at()
        running = sum(run.spare for run in self._store.runs.live() if run.login == site.login)
        decision = policy.decide(now, slots, running=running, last_user_activity=seen)
        reason, keep, start = decision.reason, decision.reserve_seven_day, None
        if estimate and not decision.slots:
            start, week = readings.expected_start(slots), readings.latest().seven_day
            if not start and week and week.resets_at and self._machine.config.policy == "forecast":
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


def queue_wide(holds: Sequence[Hold]) -> Hold | None:
    """The first hold that stops every model."""
    return next((hold for hold in holds if not hold.model), None)
