"""Runs the runner and the server together, for `serve` and the demo."""

from collections.abc import Callable

from sparetime.cli.loading import new_dispatcher
from sparetime.core import Queue

LOOPBACK = "127.0.0.1"


def serve_queue(queue: Queue, port: int, on_ready: Callable[[str], None], host: str = LOOPBACK) -> None:
    """Runs and serves until Ctrl-C or SIGTERM, in the main thread. `on_ready` gets a login link."""
    dispatcher = new_dispatcher(queue)  # first, since the server imports MCP too

    from sparetime.cli.progress import follow, running
    from sparetime.web.auth.logins import login_link
    from sparetime.web.heap import kept_small
    from sparetime.web.server import serving

    tail = queue.log.tail()
    # The server is the last to stop, so that the dashboard sees the runs pause.
    with kept_small(queue.store.db), serving(queue, host, port) as server, running(dispatcher) as runner:
        while not runner.done():
            if dispatcher.ready.wait(0.05):
                on_ready(login_link(server, queue.now()))
                follow(queue, tail, lambda: not runner.done())
