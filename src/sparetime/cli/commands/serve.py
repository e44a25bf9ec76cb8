"""Commands for the dashboard and the HTTP API."""

from collections.abc import Callable

from sparetime.cli.command import JSON, argument, command, flag
from sparetime.cli.loading import new_dispatcher
from sparetime.cli.output import hint, report
from sparetime.tasks.queue import Queue

LOOPBACK = "127.0.0.1"
PORT = 51002


@command(
    argument("--host", f"default: {LOOPBACK}; beyond this machine, set SPARETIME_PASSWORD", default=LOOPBACK),
    argument("--port", f"default: {PORT}; 0 picks a free one", type=int, default=PORT),
)
def serve(host: str, port: int) -> None:
    """Run the queue with the dashboard and the HTTP API, and print a link that logs you in."""
    from sparetime.cli.progress import announce

    queue = Queue()

    def ready(link: str) -> None:
        announce(queue)
        hint("This link opens the dashboard and logs you in. `sparetime token --link` prints a fresh one.")
        print(link, flush=True)

    serve_queue(queue, port, ready, host)


@command(flag("--link", "print a fresh link that logs a browser in"), JSON)
def token(link: bool, as_json: bool) -> None:
    """Print the bearer token of the running `serve`."""
    from sparetime.web.address import running_server
    from sparetime.web.auth.logins import login_link

    queue = Queue()
    server = running_server(queue.home)
    told = {**server._asdict(), "link": login_link(server, queue.now())}
    report(told, told["link" if link else "token"], as_json)


def serve_queue(queue: Queue, port: int, on_ready: Callable[[str], None], host: str = LOOPBACK) -> None:
    """Runs and serves until Ctrl-C or SIGTERM, in the main thread. `on_ready` gets a login link."""
    dispatcher = new_dispatcher(queue)  # first, since the server imports MCP too

    from sparetime.cli.progress import follow, running
    from sparetime.tasks.log import Tail
    from sparetime.web.auth.logins import login_link
    from sparetime.web.server import serving

    tail = Tail(queue)
    # The server is the last to stop, so that the dashboard sees the runs pause.
    with serving(queue, host, port) as server, running(dispatcher) as runner:
        while not runner.done():
            if dispatcher.ready.wait(0.05):
                on_ready(login_link(server, queue.now()))
                follow(queue, tail, lambda: not runner.done())
