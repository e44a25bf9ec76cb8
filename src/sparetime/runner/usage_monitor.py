"""Keeps readings fresh while work waits, as cheaply as it can, and lifts the holds that are over."""

import asyncio
import time
from contextlib import suppress

from sparetime.capacity.knowledge import Knowledge
from sparetime.capacity.windows import DAY, FRESH_FOR, HOUR, MINUTE
from sparetime.claude.binary import NoBinary, billing_problem, find_claude
from sparetime.claude.probe import PROBE_MODEL, ProbeResult, probe
from sparetime.claude.session.live_run import RunnerContext
from sparetime.model.actor import RUNNER
from sparetime.model.hold import Hold, HoldKind
from sparetime.model.states import StopReason
from sparetime.model.task import Start
from sparetime.runner.activity import Activity
from sparetime.runner.disk import review_disk
from sparetime.scheduling.hours import next_allowed
from sparetime.scheduling.limit_holds import RESET_MARGIN_SECONDS
from sparetime.scheduling.outlook import queue_wide
from sparetime.times import midnight

# Asking more often than this gets the usage request itself throttled.
ASK_EVERY = 15 * MINUTE
FIRST_RETRY, LONGEST_RETRY = 5 * MINUTE, 60 * MINUTE
FIRST_LOGIN_RETRY, LONGEST_LOGIN_RETRY = 5, 2 * MINUTE
LOOK_FOR_USER_EVERY, KEEP_DEADLINES_EVERY = 20, 1
# While nothing waits for a reading, the transcripts can wait until the pages that are open have their lists.
LEAVE_TO_THE_START = 3
# A forecast that sees no start for days is still checked against a reading now and then.
LONGEST_WITHOUT_PROBE = 6 * HOUR
AT_A_LIMIT = (HoldKind.LIMIT, HoldKind.OVERAGE)


class UsageMonitor:
    def __init__(self, runner: RunnerContext) -> None:
        self._runner = runner
        self._store = runner.store
        self._machine = runner.machine
        self._admission = runner.admission
        self._capacity = runner.capacity
        self._activity = Activity(runner.store, runner.machine, runner.capacity.readings())
        self._thinned_at = self._deadlines_kept_at = 0.0
        self._started_at = time.monotonic()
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
        review_disk(self._store, self._machine, is_held=HoldKind.DISK in kinds)
        if self._machine.config.billing == "api" and self._capacity.budget_left() <= 0:
            self._store.holds.place(
                HoldKind.BUDGET, site, "Today's budget is spent.", midnight(self._store.now(), 1)
            )
        elif HoldKind.BUDGET in kinds:
            self._store.holds.lift(HoldKind.BUDGET, site)

    def keep_deadlines(self) -> None:
        if abs(self._store.now() - self._deadlines_kept_at) > KEEP_DEADLINES_EVERY:
            self._deadlines_kept_at = self._store.now()
            self._capacity.keep_deadlines()

    def look_for_user(self) -> None:
        if self._machine.config.billing == "plan":
            self._activity.look(LOOK_FOR_USER_EVERY)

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
        """First the free request, and a model request only if nothing fresh is known."""
        readings = self._capacity.readings()
        if readings.take_request():
            self._learn()
            self._read_on_request()
        holds = self._store.holds.on(self._machine.site)
        is_wanted = self._is_wanted(holds)
        if is_wanted or time.monotonic() > self._started_at + LEAVE_TO_THE_START:
            self._learn()
        if is_wanted and self._is_due(known := readings.known()):
            self._read(known, holds)
        if abs(self._store.now() - self._thinned_at) > DAY:
            self._thinned_at = self._store.now()
            readings.thin()

    def _learn(self) -> None:
        if self._machine.config.billing == "plan":
            self._activity.look(ASK_EVERY)

    def _is_wanted(self, holds: list[Hold]) -> bool:
        """While spare work waits, and while a limit holds any."""
        config, now = self._machine.config, self._store.now()
        if config.billing != "plan" or any(hold.kind not in AT_A_LIMIT for hold in holds):
            return False
        if holds or next_allowed(config.hours, now) > now:
            return bool(holds)
        return bool(self._admission.peek(Start.SPARE)) or self._capacity.readings().watched()

    def _is_due(self, known: Knowledge) -> bool:
        now = self._store.now()
        if now - known.read_at < ASK_EVERY and not known.unknown(now):
            return False
        # Just after a reset, the server may still show the old window.
        resets = (window.resets_at or 0 for window in known.windows)
        return now >= self._retry()[0] and not any(0 <= now - at < RESET_MARGIN_SECONDS for at in resets)

    def _read(self, known: Knowledge, holds: list[Hold]) -> None:
        now, site, (_, pause) = self._store.now(), self._machine.site, self._retry()
        start = self._capacity.planner().next_start()
        # However long the pause has grown, a reset or an expected start is a reason to ask again.
        moments = (now + pause, start or 0, *(window.resets_at or 0 for window in known.windows))
        self._retry_at(min(moment for moment in moments if moment > now + 1), min(2 * pause, LONGEST_RETRY))
        probed = self._probe(request=self._worth_a_request(known, holds, start))
        if self._capacity.readings().known().read_at >= now:
            self._retry_at(0, FIRST_RETRY)
        elif problem := billing_problem(probed.account or {}, self._machine.config.billing):
            self._store.holds.place(HoldKind.BILLING, site, problem)
        elif probed.ending and probed.ending.reason == StopReason.LOGIN:
            self._store.holds.place(HoldKind.LOGIN, site, probed.ending.detail or "")
            self._retry_at(0, FIRST_RETRY)

    def _worth_a_request(self, known: Knowledge, holds: list[Hold], start: float | None) -> bool:
        """Only for work that waits, not before a start is possible, and never if it could be billed."""
        now, waits = self._store.now(), self._admission.peek() or self._capacity.readings().watched()
        if not waits or not self._is_free(holds):
            return False
        if queue_wide(holds):  # it is refused, unless the limit has reset early
            return True
        if not known.unknown(now):
            return False
        # That rule waits for the end of a window, and only the user opens one.
        unforeseen = FRESH_FOR if self._machine.config.policy == "last-hour" else LONGEST_WITHOUT_PROBE
        return now >= min(start or known.read_at + unforeseen, known.read_at + LONGEST_WITHOUT_PROBE)

    def _is_free(self, holds: list[Hold]) -> bool:
        """Whether a minimal request would be served by the plan, or refused."""
        kinds = {hold.kind for hold in holds if hold.stops(PROBE_MODEL)}
        return not kinds or (kinds == {HoldKind.LIMIT} and self._capacity.readings().credits_are_off())

    def _read_on_request(self) -> None:
        readings, now = self._capacity.readings(), self._store.now()
        before = readings.known()
        if self._machine.config.billing != "plan":
            note = "With API billing there is no plan usage to read."
        elif now - before.read_at < MINUTE and not before.unknown(now):
            note = "Usage was not read again: the last reading is under a minute old."
        else:
            self._probe(request=self._is_free(self._store.holds.on(self._machine.site)))
            note = (
                "Usage was read." if readings.known().read_at > before.read_at else "Usage could not be read."
            )
        self._store.history.record(None, RUNNER, "usage", note)

    def _retry(self) -> tuple[float, float]:
        """When to ask next, and the pause after that. It is stored, so that a restart does not ask again."""
        due, pause = self._store.memos.get(f"gauge:{self._machine.config.login}", (0, FIRST_RETRY))
        return due, pause

    def _retry_at(self, due: float, pause: float) -> None:
        self._store.memos.set(f"gauge:{self._machine.config.login}", (due, pause))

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
