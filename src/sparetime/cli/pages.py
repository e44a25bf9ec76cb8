"""The command that lets a web page drive tasks."""

from sparetime.cli.command import argument, command
from sparetime.errors import Unavailable


@command(argument("file", "the page's HTML file"))
def page(file: str) -> None:
    """Print the URL that serves a page, with `fused.tasks` in it."""
    raise Unavailable("Pages are not served yet.")
