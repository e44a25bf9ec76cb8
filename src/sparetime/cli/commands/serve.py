"""Commands for the dashboard and the HTTP API."""

from sparetime.cli.command import JSON, argument, command, flag
from sparetime.cli.output import hint, report
from sparetime.cli.serving import LOOPBACK, serve_queue
from sparetime.core import Queue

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


@command(flag("--link", "print a fresh link that logs one browser in"), JSON)
def token(link: bool, as_json: bool) -> None:
    """Print the bearer token of the running `serve`."""
    from sparetime.web.address import running_server
    from sparetime.web.auth.logins import login_link

    queue = Queue()
    server = running_server(queue.machine.home)
    told = {"url": server.url, "token": server.token, "link": login_link(server, queue.now())}
    report(told, told["link" if link else "token"], as_json)
