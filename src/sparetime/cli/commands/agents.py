"""Commands for other agents and their tools: MCP, task files and the CloudCLI tab."""

import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sparetime.cli.command import JSON, argument, command, flag
from sparetime.cli.output import hint, report, safe
from sparetime.core import Queue
from sparetime.errors import Invalid

BAR_WIDTH = 30


@command(
    argument(
        "action", "register with Claude Code, or undo that", nargs="?", choices=("install", "uninstall")
    ),
    argument("--agent", "the name that the caller goes by; default: claude", metavar="NAME"),
    flag("--operator", "give the caller your own rights, to approve, override and quarantine"),
    flag("--force", "with install: replace another server or skill of the same name"),
    JSON,
)
def mcp(action: str | None, agent: str | None, operator: bool, force: bool, as_json: bool) -> None:
    """Serve the queue's tools to an agent, over standard input and output.

    `sparetime mcp install` registers that server and a /queue skill with Claude Code.
    """
    from sparetime.agent_tasks import callers
    from sparetime.claude import registration
    from sparetime.claude.binary import find_claude

    if agent and operator:
        raise Invalid("The caller is an agent or the operator. Leave out --agent or --operator.")
    queue = Queue()
    if action == "install":
        options = ["--agent", callers.agent_name(agent)] if agent else ["--operator"] * operator
        skill = registration.register(queue.machine.env, find_claude(queue.machine.env), options, force)
        text = f"Registered the MCP server {registration.SERVER} and the skill /queue, for new conversations."
        report({"server": registration.SERVER, "skill": str(skill)}, text, as_json)
        if queue.store.db.shared:
            hint("Start Claude Code with SPARETIME_DATABASE_URL set, or its tasks go to a local queue.")
    elif action:
        skill = registration.unregister(queue.machine.env, find_claude(queue.machine.env))
        text = f"Removed the MCP server {registration.SERVER} and the skill /queue."
        report({"server": registration.SERVER, "skill": str(skill)}, text, as_json)
    else:
        from sparetime.agent_tasks.mcp_server import serve_stdio

        if sys.stdin.isatty():
            hint("This server waits for an agent on standard input. `sparetime mcp install` registers it.")
        serve_stdio(queue, callers.launched(queue.store, queue.machine, agent, operator))


@command(argument("dir", "a folder of task files, or one file", type=Path), JSON)
def import_(dir: Path, as_json: bool) -> int:
    """Read the task files of task-queue-mcp, queue-worker or `sparetime export`.

    The files stay as they are, and a task that is in the queue already is skipped.
    Each bad file is named, the rest are imported, and the exit code is 1.
    """
    from sparetime.agent_tasks.files.importing import import_folder

    queue = Queue()
    gc.disable()  # all that is read stays in use, so collecting would only cost time
    with _progress_bar() as progress:
        added, known, problems = import_folder(queue.store, queue.machine, dir.expanduser(), progress)
    for file, why in problems:
        print(safe(f"{file}: {why}"), file=sys.stderr)
    text = f"Imported {_counted(added, 'task')}"
    text += f"; {known:,} already in the queue" * bool(known)
    text += f"; {_counted(len(problems), 'file')} with a problem" * bool(problems)
    report(
        {"imported": added, "known": known, "problems": [each._asdict() for each in problems]}, text, as_json
    )
    return 1 if problems else 0


@command(argument("dir", "the folder to write to", type=Path), JSON)
def export(dir: Path, as_json: bool) -> None:
    """Write every task as a YAML file that `sparetime import` reads back."""
    from sparetime.agent_tasks.files.exporting import export_folder

    queue = Queue()
    with _progress_bar() as progress:
        count = export_folder(queue.store, queue.machine, dir.expanduser(), progress)
    report({"exported": count, "dir": str(dir)}, f"Exported {_counted(count, 'task')} to {dir}", as_json)


@command(argument("action", "install or uninstall", choices=("install", "uninstall")), JSON)
def plugin(action: str, as_json: bool) -> None:
    """Add the Task Queue tab to CloudCLI, or take it away."""
    from sparetime.agent_tasks import cloudcli

    queue = Queue()
    if action == "uninstall":
        folder = cloudcli.uninstall(queue.machine)
        return report({"folder": str(folder)}, f"Removed {folder}", as_json)
    folder = cloudcli.install(queue.machine)
    report({"folder": str(folder)}, f"Installed the tab in {folder}", as_json)
    if not as_json:
        hint("Reload CloudCLI and choose a project. Tasks run while `sparetime run` or `serve` is up.")
    return None


@contextmanager
def _progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """Drawn on a terminal only, and wiped at the end."""
    visible, shown = sys.stderr.isatty(), ""

    def draw(doing: str, done: int, total: int) -> None:
        nonlocal shown
        filled = BAR_WIDTH * done // max(total, 1)
        line = f"{doing} [{'#' * filled:.<{BAR_WIDTH}}] {100 * done // max(total, 1)}% of {total:,}"
        if visible and line != shown:
            print(f"\r\033[K{(shown := line)}", end="", file=sys.stderr, flush=True)

    try:
        yield draw
    finally:
        if shown:
            print("\r\033[K", end="", file=sys.stderr, flush=True)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
