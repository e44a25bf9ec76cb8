"""Live progress on standard error, and the runner that a command starts behind it."""

import logging
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING

from sparetime.cli.loading import new_dispatcher
from sparetime.cli.output import fit, hint, paint, safe
from sparetime.core import Queue
from sparetime.errors import StoreDown
from sparetime.model.states import AT_REST
from sparetime.model.task import ANY_HOST, Task
from sparetime.queue.log import LogLine, Tail
from sparetime.scheduling.waiting import A_FREE_SLOT

if TYPE_CHECKING:
    from sparetime.runner.dispatcher import Dispatcher

LEVEL_STYLES = {"ERROR": "red", "WARNING": "yellow"}
UNSHOWN = ("tool_result", "prompt")


def see_through(queue: Queue, task: Task, timeout: float | None = None, run: bool = True) -> Task:
    """Follows a task until it rests. With `run`, this process runs it whenever no runner is up."""
    deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
    own: Future[None] | None = None
    told = None
    with ExitStack() as stack:

        def going() -> bool:
            nonlocal task, own, told
            task = queue.store.tasks.get(task.id)
            if task.state in AT_REST or time.monotonic() >= deadline or (own and own.done()):
                return False
            served = any(runner.host == queue.machine.host for runner in queue.store.runners.serving())
            if run and not own and not served and task.host in (queue.machine.host, ANY_HOST):
                own = stack.enter_context(running(new_dispatcher(queue, only=task.id)))
            waiting_for = queue.listing.waiting_for(task, assume_runner=bool(own))
            if waiting_for and waiting_for.partition(" (")[0] != told and waiting_for != A_FREE_SLOT:
                told = waiting_for.partition(" (")[0]  # without the countdown
                hint(f"Waiting for: {waiting_for}")
            return True

        follow(queue, queue.log.tail(task.id), going)
    return queue.store.tasks.get(task.id)


def see_all_through(queue: Queue, tasks: Sequence[Task]) -> list[Task]:
    """One after another, each once its parents are done. One whose parent has stopped short stays pending."""
    left = [task.id for task in tasks]
    while free := next((task for task in queue.store.tasks.all_of(left) if not task.blockers), None):
        left.remove(free.id)
        if see_through(queue, free).state not in AT_REST:  # the user has pressed Ctrl-C
            break
    return queue.store.tasks.all_of(task.id for task in tasks)


def follow(
    queue: Queue, tail: Tail, going: Callable[[], bool], show: Callable[[LogLine], None] | None = None
) -> None:
    with closing(queue.store.db.listen()) as listener:
        while True:
            more = True
            try:
                more = going()
                for line in tail.news():
                    (show or _show)(line)
            except StoreDown:
                pass  # the runner says so, and both go on when it is back
            if not more:
                return
            listener.wait(1)


@contextmanager
def running(dispatcher: "Dispatcher") -> Iterator[Future[None]]:
    """Runs the dispatcher in a thread. A first Ctrl-C or SIGTERM pauses its runs; a second ends at once."""
    logging.basicConfig(format="[%(asctime)s] [%(levelname)s] %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    logging.getLogger("claude_agent_sdk").setLevel(logging.CRITICAL)  # a run's ending says all that it would
    signals = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

    def stop(*_: object) -> None:
        dispatcher.stop()
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    handlers = {
        each: signal.signal(each, stop) for each in signals if signal.getsignal(each) != signal.SIG_IGN
    }
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(dispatcher.run)
        # Whoever follows it need not wait for a poll.
        future.add_done_callback(lambda _: dispatcher.queue.store.db.wake())
        try:
            yield future
        finally:
            dispatcher.stop()
            future.result()
            for each, handler in handlers.items():
                signal.signal(each, handler)


def announce(queue: Queue) -> None:
    from sparetime.sandbox.probe import sandbox_problem

    host, slots = queue.machine.host, queue.machine.config.slots
    hint(f"Running on {host} with {slots} slots. The queue is in {queue.store.db.location}.")
    if problem := sandbox_problem(queue.machine.env):
        hint(problem)


def _show(line: LogLine) -> None:
    if line.kind in UNSHOWN:
        return
    text = safe(str(line._replace(text=fit(line.text, 300))))
    if sys.stderr.isatty():
        prefix = time.strftime("%H:%M:%S", time.localtime(line.at)) + (
            f" #{line.task_id}" if line.task_id else ""
        )
        style = LEVEL_STYLES.get(line.level, "green" if line.kind == "finish" else None)
        text = f"{paint(prefix, 'dim', sys.stderr)} {paint(safe(fit(line.text, 160)), style, sys.stderr)}"
    print(text, file=sys.stderr, flush=True)
