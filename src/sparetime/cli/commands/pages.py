"""The command that lets a web page drive tasks."""

import json
import os
import sys
from pathlib import Path
from typing import Any

from sparetime.claude.paths import skills_folder
from sparetime.cli.command import JSON, argument, command, flag
from sparetime.cli.output import hint, report
from sparetime.errors import Conflict, Invalid, Unavailable
from sparetime.home import Home

PACKAGE = Path(__file__).parents[2]
KIT = {
    "example": "pages/kit/board.html",
    "types": "pages/kit/fused.d.ts",
    "skill": "pages/kit/SKILL.md",
    "runtime": "web/static/runtime.js",
}


@command(
    argument("file", "the page's HTML file", nargs="?"),
    flag("--all", "let the app reach every task and folder, and the folder switch", dest="everything"),
    flag("--whole-app", "give or withdraw the grant for the other pages of the app around it too"),
    flag("--forget", "stop serving the app, and void its URLs"),
    argument("--print", "print a file for authors of pages", choices=KIT, dest="printed"),
    flag("--install-skill", "teach Claude Code to write such pages"),
    JSON,
)
def page(
    file: str | None,
    everything: bool,
    whole_app: bool,
    forget: bool,
    printed: str | None,
    install_skill: bool,
    as_json: bool,
) -> None:
    """Print the URL that serves a page, with `fused.tasks` in it. It needs a running `serve`.

    The page's folder is its app: the page reaches the files and the tasks in there, and no others.
    Whoever has the URL can answer the app's asks, so keep it to yourself.
    """
    if printed:
        sys.stdout.buffer.write((PACKAGE / KIT[printed]).read_bytes())
    elif install_skill:
        folder = _install_skill()
        report({"skill": str(folder)}, f"Wrote {folder}", as_json)
    elif not file:
        raise Invalid("Name the page's HTML file. `sparetime page --print example` prints one to start from.")
    elif forget:
        told = _ask_server("/api/pages/forget", file=_absolute(file))
        report(told, f"{told['app']} is no longer served.", as_json)
    else:
        told = _ask_server("/api/pages", file=_absolute(file), everything=everything, whole_app=whole_app)
        report(told, told["url"], as_json)
        reach = "every task and folder" if everything else "only its own tasks"
        if told["grant_withdrawn"]:
            hint(f"The app {told['app']} now reaches {reach}. `--all` gives it back the rest.")
        elif not as_json:
            hint(f"The app is {told['app']}. Each page in it reaches {reach}.")


def _absolute(file: str) -> str:
    return os.path.abspath(os.path.expanduser(file))


def _install_skill() -> Path:
    folder = skills_folder(os.environ) / "sparetime-pages"
    folder.mkdir(parents=True, exist_ok=True)
    for file in (PACKAGE / KIT[name] for name in ("skill", "types", "example")):
        (folder / file.name).write_bytes(file.read_bytes())
    return folder


def _ask_server(path: str, **body: Any) -> Any:
    from http.client import HTTPConnection, HTTPException

    from sparetime.web.address import running_server

    server = running_server(Home.locate(os.environ))
    connection = HTTPConnection(server.url.removeprefix("http://"), timeout=60)
    headers = {"Authorization": f"Bearer {server.token}", "Content-Type": "application/json"}
    try:
        connection.request("POST", path, json.dumps(body), headers)
        reply = connection.getresponse()
        told = json.load(reply)
    except (OSError, HTTPException) as error:
        raise Unavailable(f"The server at {server.url} does not answer: {error}. Restart it.") from None
    finally:
        connection.close()
    if reply.status != 200:
        raise (Invalid if reply.status == 422 else Conflict)(told["detail"])
    return told
