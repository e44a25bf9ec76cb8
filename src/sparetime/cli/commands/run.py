"""Commands that run the queue, and set it up to keep running."""

import os
import sys

from sparetime.cli.command import JSON, argument, command, flag
from sparetime.cli.output import confirm, hint, paint, print_json, report, safe
from sparetime.core import Queue
from sparetime.machine import Machine
from sparetime.model.task import Start
from sparetime.store.tables.task_lists import Filter


@command(
    flag("--once", "run all that is ready without waiting for spare capacity, then exit"),
    flag("-y --yes", "with --once: do not ask before spending the reserve"),
)
def run(once: bool, yes: bool) -> None:
    """Run the queue. Ctrl-C pauses the agents, and the next runner resumes them."""
    from sparetime.cli.loading import new_dispatcher
    from sparetime.cli.progress import announce, follow, running

    queue = Queue()
    queue.machine.require_config()
    announce(queue)
    dispatcher = new_dispatcher(queue, once=once, on_reserve=once and (yes or _may_spend_reserve(queue)))
    tail = queue.log.tail()
    with running(dispatcher) as runner:
        follow(queue, tail, lambda: not runner.done())
    if once and (left := queue.admission.peek()):
        hint(f"Task {left.id} still waits for: {queue.listing.waiting_for(left, assume_runner=True)}")


def _may_spend_reserve(queue: Queue) -> bool:

    outlook = queue.capacity.outlook(queue.machine.site)
    if not sys.stdin.isatty() or queue.machine.config.billing == "api":
        return True
    # One that waits for another task may be ready before the run is over.
    line = queue.listing.line(Filter(), None, whole=False)
    if not any(row.start == Start.SPARE and not row.not_before for row in line):
        return False
    return confirm(f"{outlook.reason} Run every spare task now, even on the capacity kept for you?")


@command(
    argument("action", "install, status or uninstall", choices=("install", "status", "uninstall")),
    flag("--serve", "with install: keep the dashboard up too"),
    JSON,
)
def service(action: str, serve: bool, as_json: bool) -> None:
    """Keep the runner up across logins and reboots, with systemd or launchd."""
    from sparetime.runner import service

    path = None
    if action == "install":
        path = service.install(
            [sys.executable, "-m", "sparetime", "serve" if serve else "run"],
            service.needed_of(os.environ),
            Machine(os.environ).home.service_log,
        )
    elif action == "uninstall":
        path = service.uninstall()
    status = service.status()
    done = f"{'Wrote' if action == 'install' else 'Removed'} {path}\n" if path else ""
    report({"file": path and str(path), "status": status}, done + status, as_json)


@command(JSON)
def doctor(as_json: bool) -> int:
    """Check all that a night's work depends on, and show what takes space."""
    from sparetime.runner.doctor import examine

    findings = examine(os.environ)
    if as_json:
        print_json([finding._asdict() for finding in findings])
    for name, ok, detail in () if as_json else findings:
        aligned = safe(detail).replace("\n", "\n" + " " * 14)
        print(f"{paint('ok ', 'green') if ok else paint('FIX', 'red')}  {name:8} {aligned}")
    return 0 if all(finding.ok for finding in findings) else 1


@command(
    flag("--once", "stay in the terminal, and exit when the tour is over"),
    argument("--port", "the dashboard's port; default: a free one", type=int, default=0),
)
def demo(once: bool, port: int) -> None:
    """Try Sparetime on a sample project, with a scripted model. It needs no account."""
    from sparetime.cli import tour

    tour.in_terminal() if once else tour.in_browser(port)


@command(argument("shell", "bash, zsh or fish", choices=("bash", "zsh", "fish")))
def completion(shell: str) -> None:
    """Print the shell's completion script.

    In ~/.bashrc or ~/.zshrc: eval "$(sparetime completion bash)"
    """
    from sparetime.cli.completion import script

    print(script(shell))
