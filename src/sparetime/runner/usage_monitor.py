"""Keeps readings fresh while work waits, as cheaply as it can, and lifts the holds that are over."""

import asyncio
from contextlib import suppress

from sparetime.capacity.windows import FRESH_FOR, MINUTE
from sparetime.claude.binary import NoBinary, billing_problem, find_claude
from sparetime.claude.probe import ProbeResult, probe
from sparetime.claude.session.live_run import RunnerContext
from sparetime.runner.activity import note_user_activity
from sparetime.runner.disk import disk_problem
from sparetime.tasks.outlook import budget_left, midnight, next_allowed, queue_wide, slots_of
from sparetime.tasks.readings import RESET_MARGIN_SECONDS
from sparetime.tasks.records import RUNNER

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
        self._queue = runner.queue
        self._looked_for_user = 0.0
        self._login_due = 0.0
        self._login_pause = FIRST_LOGIN_RETRY

    def review_holds(self) -> None:
        """Those whose cause can be checked without starting anything."""
        queue, site = self._queue, self._queue.site
        kinds = {hold.kind for hold in queue.holds.on(site)}
        if "binary" in kinds:
            with suppress(NoBinary):
                find_claude(queue.env)
                queue.holds.lift("binary", site)
        if "disk" in kinds and not disk_problem(queue.home):
            queue.holds.lift("disk", site)
        if queue.config.billing == "api" and budget_left(queue) <= 0:
            queue.holds.place("budget", site, "Today's budget is spent.", midnight(queue.now(), 1))
        elif "budget" in kinds:
            queue.holds.lift("budget", site)

    def look_for_user(self) -> None:
        if abs(self._queue.now() - self._looked_for_user) > LOOK_FOR_USER_EVERY:
            self._looked_for_user = self._queue.now()
            note_user_activity(self._queue)

    def review_login(self) -> None:
        """Tries the login again, ever more slowly, while work waits for it."""
        queue = self._queue
        held = {hold.kind for hold in queue.holds.on(queue.site)}
        if not held or not held <= {"login", "billing"} or not queue.admission.peek():
            self._login_pause = FIRST_LOGIN_RETRY
            return
        if queue.now() < self._login_due:
            return
        probed = self._probe(request=True)
        self._login_due = queue.now() + self._login_pause
        self._login_pause = min(2 * self._login_pause, LONGEST_LOGIN_RETRY)
        if probed.read or (probed.ending and probed.ending.reason not in held):
            for kind in held:
                queue.holds.lift(kind, queue.site)

    def refresh_reading(self) -> None:
        """Only while spare work waits: first the free request, and a probe only if nothing fresh is known."""
        queue, now = self._queue, self._queue.now()
        if queue.readings().take_request():
            self._read_on_request()
        if queue.config.billing != "plan" or next_allowed(queue.config.hours, now) > now:
            return
        if queue_wide(queue.holds.on(queue.site)) or not queue.admission.first("spare"):
            return
        latest = queue.readings().latest()
        now = queue.now()  # after it, or a window that has just reset would slip past the margin below
        age = now - latest.at if latest.five_hour and latest.seven_day else float("inf")
        memo = f"gauge:{queue.config.login}"
        due, pause = queue.memos.get(memo, (0, FIRST_RETRY))
        if age < ASK_EVERY or now < due:
            return
        resets = queue.readings().resets()
        if any(0 <= now - reset < RESET_MARGIN_SECONDS for reset in resets):
            return  # the server may still show the old window
        # However long the pause has grown, a reset or an expected start is a reason to ask again.
        start = queue.readings().expected_start(slots_of(queue, queue.config.login))
        due = min(moment for moment in (now + pause, start or 0, *resets) if moment > now)
        queue.memos.set(memo, (due, min(2 * pause, LONGEST_RETRY)))
        probed = self._probe(request=age > FRESH_FOR and self._worth_a_probe(latest.at, start))
        if all(latest := queue.readings().latest()) and latest.at >= now:
            queue.memos.set(memo, (0, FIRST_RETRY))
        elif problem := billing_problem(probed.account or {}, queue.config.billing):
            queue.holds.place("billing", queue.site, problem)
        elif probed.ending and probed.ending.reason == "login":
            queue.holds.place("login", queue.site, probed.ending.detail or "")
            queue.memos.set(memo, (0, FIRST_RETRY))

    def _read_on_request(self) -> None:
        queue, readings = self._queue, self._queue.readings()
        if queue.config.billing == "plan" and queue.now() - readings.latest().at > MINUTE:
            self._probe(request=not queue_wide(queue.holds.on(queue.site)))
        read = queue.now() - readings.latest().at < 2 * MINUTE
        queue.history.record(None, RUNNER, "usage", "Usage was read." if read else "Usage could not be read.")

    def _worth_a_probe(self, read_at: float, start: float | None) -> bool:
        """Not before a start is possible, and not while the user is at work."""
        queue = self._queue
        unforeseen = read_at + (FRESH_FOR if queue.config.policy == "last-hour" else LONGEST_WITHOUT_PROBE)
        week = queue.readings().latest().seven_day
        return not week or queue.now() >= min(start or unforeseen, read_at + LONGEST_WITHOUT_PROBE)

    def _probe(self, request: bool) -> ProbeResult:
        started = self._runner.start_lock.enter()
        try:
            return asyncio.run(probe(self._queue, self._runner.env("gauge"), request))
        except NoBinary as error:
            self._queue.holds.place("binary", self._queue.site, str(error))
            return ProbeResult()
        finally:
            started.set()
