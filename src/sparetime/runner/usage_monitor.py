"""Keeps readings fresh while work waits, as cheaply as it can, and lifts the holds that are over."""

import asyncio
from contextlib import suppress

from sparetime.capacity.windows import FRESH_FOR, MINUTE
from sparetime.claude.binary import NoBinary, billing_problem, find_claude
from sparetime.claude.probe import ProbeResult, probe
from sparetime.claude.session.live_run import RunnerContext
from sparetime.model.actor import RUNNER
from sparetime.model.hold import HoldKind
from sparetime.model.states import StopReason
from sparetime.model.task import Start
from sparetime.runner.activity import note_user_activity
from sparetime.runner.disk import disk_problem
from sparetime.scheduling.hours import next_allowed
from sparetime.scheduling.outlook import queue_wide
from sparetime.scheduling.readings import RESET_MARGIN_SECONDS
from sparetime.times import midnight

# Asking more often than this gets the usage request itself throttled.
ASK_EVERY = 15 * MINUTE
FIRST_RETRY, LONGEST_RETRY = 5 * MINUTE, 60 * MINUTE
FIRST_LOGIN_RETRY, LONGEST_LOGIN_RETRY = 5, 2 * MINUTE
LOOK_FOR_USER_EVERY = 20
# A forecast that sees no start for days is still checked against a reading now and then.
LONGEST_WITHOUT_PROBE = 6 * 60 * MINUTE


class UsageMonitor:
    def __init__(self, runner: RunnerContext) -> None:
        self._runner = runner
        self._store = runner.store
        self._machine = runner.machine
        self._admission = runner.admission
        self._capacity = runner.capacity
        self._looked_for_user = 0.0
        self._login_due = 0.0
        self._login_pause = FIRST_LOGIN_RETRY

    def review_holds(self) -> None:
        """Those whose cause can be checked without starting anything."""
        site = self._machine.site
        kinds = {hold.kind for hold in self._store.holds.on(site)}
        if HoldKind.BINARY in kinds:
            with suppress(NoBinary):
                find_claude(self._machine.env)
                self._store.holds.lift(HoldKind.BINARY, site)
        if HoldKind.DISK in kinds and not disk_problem(self._machine.home):
            self._store.holds.lift(HoldKind.DISK, site)
        if self._machine.config.billing == "api" and self._capacity.budget_left() <= 0:
            self._store.holds.place(
                HoldKind.BUDGET, site, "Today's budget is spent.", midnight(self._store.now(), 1)
            )
        elif HoldKind.BUDGET in kinds:
            self._store.holds.lift(HoldKind.BUDGET, site)

    def look_for_user(self) -> None:
        if abs(self._store.now() - self._looked_for_user) > LOOK_FOR_USER_EVERY:
            self._looked_for_user = self._store.now()
            note_user_activity(self._store, self._machine.env, self._capacity.readings())

    def review_login(self) -> None:
        """Tries the login again, ever more slowly, while work waits for it."""
        held = {hold.kind for hold in self._store.holds.on(self._machine.site)}
        if not held or not held <= {HoldKind.LOGIN, HoldKind.BILLING} or not self._admission.peek():
            self._login_pause = FIRST_LOGIN_RETRY
            return
        if self._store.now() < self._login_due:
            return
        probed = self._probe(request=True)
        self._login_due = self._store.now() + self._login_pause
        self._login_pause = min(2 * self._login_pause, LONGEST_LOGIN_RETRY)
        if probed.read or (probed.ending and str(probed.ending.reason) not in held):
            for kind in held:
                self._store.holds.lift(kind, self._machine.site)

    def refresh_reading(self) -> None:
        """Only while spare work waits: first the free request, and a probe only if nothing fresh is known."""
        now = self._store.now()
        if self._capacity.readings().take_request():
            self._read_on_request()
        if self._machine.config.billing != "plan" or next_allowed(self._machine.config.hours, now) > now:
            return
        if queue_wide(self._store.holds.on(self._machine.site)) or not self._admission.peek(Start.SPARE):
            return
        latest = self._capacity.readings().latest()
        now = self._store.now()  # after it, or a window that has just reset would slip past the margin below
        age = now - latest.at if latest.five_hour and latest.seven_day else float("inf")
        memo = f"gauge:{self._machine.config.login}"
        due, pause = self._store.memos.get(memo, (0, FIRST_RETRY))
        if age < ASK_EVERY or now < due:
            return
        resets = self._capacity.readings().resets()
        if any(0 <= now - reset < RESET_MARGIN_SECONDS for reset in resets):
            return  # the server may still show the old window
        # However long the pause has grown, a reset or an expected start is a reason to ask again.
        start = self._capacity.readings().expected_start(self._capacity.slots_of(self._machine.config.login))
        due = min(moment for moment in (now + pause, start or 0, *resets) if moment > now)
        self._store.memos.set(memo, (due, min(2 * pause, LONGEST_RETRY)))
        probed = self._probe(request=age > FRESH_FOR and self._worth_a_probe(latest.at, start))
        if all(latest := self._capacity.readings().latest()) and latest.at >= now:
            self._store.memos.set(memo, (0, FIRST_RETRY))
        elif problem := billing_problem(probed.account or {}, self._machine.config.billing):
            self._store.holds.place(HoldKind.BILLING, self._machine.site, problem)
        elif probed.ending and probed.ending.reason == StopReason.LOGIN:
            self._store.holds.place(HoldKind.LOGIN, self._machine.site, probed.ending.detail or "")
            self._store.memos.set(memo, (0, FIRST_RETRY))

    def _read_on_request(self) -> None:
        readings = self._capacity.readings()
        if self._machine.config.billing == "plan" and self._store.now() - readings.latest().at > MINUTE:
            self._probe(request=not queue_wide(self._store.holds.on(self._machine.site)))
        read = self._store.now() - readings.latest().at < 2 * MINUTE
        self._store.history.record(
            None, RUNNER, "usage", "Usage was read." if read else "Usage could not be read."
        )

    def _worth_a_probe(self, read_at: float, start: float | None) -> bool:
        """Not before a start is possible, and not while the user is at work."""
        unforeseen = read_at + (
            FRESH_FOR if self._machine.config.policy == "last-hour" else LONGEST_WITHOUT_PROBE
        )
        week = self._capacity.readings().latest().seven_day
        return not week or self._store.now() >= min(start or unforeseen, read_at + LONGEST_WITHOUT_PROBE)

    def _probe(self, request: bool) -> ProbeResult:
        started = self._runner.start_lock.enter()
        try:
            return asyncio.run(
                probe(
                    self._store, self._machine, self._capacity.readings(), self._runner.env("gauge"), request
                )
            )
        except NoBinary as error:
            self._store.holds.place(HoldKind.BINARY, self._machine.site, str(error))
            return ProbeResult()
        finally:
            started.set()
