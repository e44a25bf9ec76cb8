"""The runner: admits tasks while it has free slots, and sees to the upkeep around them."""

import threading
import time
from contextlib import ExitStack, suppress

from sparetime.background import repeating, surviving
from sparetime.core import Queue
from sparetime.model.run import Run, Runner
from sparetime.model.states import AT_REST
from sparetime.model.task import Start
from sparetime.runner.awake import Awake, on_mains
from sparetime.runner.companions import companions
from sparetime.runner.context import runner_context
from sparetime.runner.holds import SECOND_LOGIN_TRY_SECONDS
from sparetime.runner.identity import take_seat, vacant
from sparetime.runner.notifier import Notifier
from sparetime.runner.settle import release
from sparetime.runner.usage_monitor import UsageMonitor
from sparetime.runner.workflow import Workflows
from sparetime.sandbox.probe import sandbox_problem
from sparetime.scheduling.admission import Offer
from sparetime.scheduling.clock_jumps import mend_clock_jump
from sparetime.scheduling.outlook import queue_wide
from sparetime.store.tables.runners import HEARTBEAT_SECONDS
from sparetime.store.tables.runs import Superseded
from sparetime.wakeup import Wakeup

POLL_SECONDS = 2.0
CHORES_EVERY_SECONDS = 10
STAY_AWAKE_FOR_SECONDS = 6 * 3600


class Dispatcher:
    """With `once`, it runs what is ready and returns. With `only`, it sees that one task through."""

    def __init__(
        self, queue: Queue, *, once: bool = False, on_reserve: bool = False, only: int | None = None
    ) -> None:
        queue.machine.require_config()
        self.wakeup = Wakeup()
        """Notified at every write to the store, by any process."""
        self.ready = threading.Event()
        self.queue = queue
        self._once = once
        self._on_reserve = on_reserve
        self._only = only
        self._serving = not once and only is None
        self._stopping = threading.Event()
        self._awake = Awake()
        self._tended = 0.0
        self._chores_seen = (0, 0.0)

    def stop(self) -> None:
        """Pauses every run after its current tool call; `run` then returns. Safe in a signal handler."""
        self._stopping.set()

    def run(self) -> None:
        queue = self.queue
        with ExitStack() as stack:
            seat = stack.enter_context(take_seat(queue.store.runners, queue.machine))
            self._offer = Offer(seat.name, self._only, self._on_reserve)
            runner = runner_context(
                queue,
                mark=seat.mark,
                patient=self._serving,
                wakeup=self.wakeup,
                stopping=self._stopping,
            )
            self._usage, notifier = UsageMonitor(runner), Notifier(queue.store, queue.machine)
            self._workflows = Workflows(runner, queue.survey, seat.name)
            listener = queue.store.db.listen()
            stack.callback(listener.close)
            stack.enter_context(self._workflows.launched())
            stack.callback(self._awake.want, False)
            stack.callback(surviving, notifier.catch_up, None)
            sandbox_problem(
                queue.machine.env
            )  # its trial is remembered, so the first start need not wait for it
            self._tend()
            if self._once:
                self._usage.review_login()
            else:
                stack.enter_context(
                    repeating(
                        queue.store.db,
                        self._usage.review_login,
                        self._usage.refresh_reading,
                        every=POLL_SECONDS,
                    )
                )
            stack.enter_context(repeating(queue.store.db, notifier.catch_up, every=POLL_SECONDS))
            if self._serving:
                stack.enter_context(companions(queue))
            self.ready.set()
            while True:
                if time.monotonic() - self._tended > HEARTBEAT_SECONDS:
                    surviving(self._tend, None)
                nap = surviving(self._dispatch, otherwise=None if self._stopping.is_set() else POLL_SECONDS)
                if nap is None:
                    return
                listener.wait(nap)
                self.wakeup.notify()

    def _dispatch(self) -> float | None:
        """Starts what can start. Returns how long to wait for news, or None when it is time to leave."""
        queue = self.queue
        if self._stopping.is_set():
            return 0.1 if self._mine() else None
        self._usage.review_holds()
        self._usage.keep_deadlines()
        if not self._on_reserve and queue.admission.peek(Start.SPARE):
            self._usage.look_for_user()
        surviving(self._queue_a_chore, None)
        while run := queue.admission.admit(self._offer):
            self._workflows.start(run)
            self._awake.want(queue.machine.config.keep_awake)
        if not self._serving and not self._mine() and self._nothing_left():
            return None
        moments = [
            queue.store.line.next_release(),
            *(hold.until for hold in queue.store.holds.on(queue.machine.site)),
        ]
        return max(0.01, min([POLL_SECONDS, *(moment - queue.now() for moment in moments if moment)]))

    def _queue_a_chore(self) -> None:
        """It looks after each event, and else now and then for a rest that is over or a new reading."""
        moment = self.queue.store.history.cursor(), time.monotonic() // CHORES_EVERY_SECONDS
        if self._only is None and moment != self._chores_seen:
            self._chores_seen = moment
            self.queue.chores.queue_next()

    def _nothing_left(self) -> bool:
        queue = self.queue
        if self._only:
            task = queue.store.tasks.find(self._only)
            return not task or task.state in AT_REST
        surviving(self._queue_a_chore, None)  # the last run may have ended since the last look
        if not queue.admission.peek():
            return True
        if hold := queue_wide(queue.store.holds.on(queue.machine.site)):
            return not hold.until or hold.until - queue.now() > SECOND_LOGIN_TRY_SECONDS
        busy = sum(run.host == queue.machine.host for run in queue.store.runs.live())
        if busy >= queue.machine.config.slots:  # with another runner's tasks
            return False
        # A run may have ended since the last offer, and freed what waited for it.
        if run := queue.admission.admit(self._offer):
            self._workflows.start(run)
        return not run

    def _tend(self) -> None:
        queue = self.queue
        runner = Runner(
            self._offer.runner, *queue.machine.site, queue.machine.config.slots, self._serving, queue.now()
        )
        with queue.store.write():
            queue.store.runners.announce(runner)
        self._tended = time.monotonic()
        self._recover()
        queue.recover()
        queue.hosts.mark_silent_hosts()
        mend_clock_jump(queue.store)
        self._workflows.prune()
        if queue.store.runs.live():
            self._usage.look_for_user()
        self._awake.want(queue.machine.config.keep_awake and self._work_is_near())
        surviving(queue.machine.reload_config, None)

    def _recover(self) -> None:
        """DBOS resumes this seat's workflows by itself. This is for the runs that no workflow will finish."""
        queue = self.queue
        with suppress(Superseded):
            for run in self._workflows.unattended(self._mine()):
                release(queue.store, queue.workspaces, run)
            for run in queue.store.runs.live():
                if queue.store.runners.seat(run.runner).exists() and not queue.store.runners.alive(
                    run.runner
                ):
                    with vacant(queue.store.runners, run.runner) as free:
                        if free:
                            release(queue.store, queue.workspaces, run)

    def _work_is_near(self) -> bool:
        queue = self.queue
        if self._mine():
            return True
        starts = [queue.store.line.next_release()]
        if queue.admission.peek():
            starts.append(queue.capacity.planner().next_start())
        return any(start and start - queue.now() < STAY_AWAKE_FOR_SECONDS for start in starts) and on_mains()

    def _mine(self) -> list[Run]:
        return [run for run in self.queue.store.runs.live() if run.runner == self._offer.runner]
