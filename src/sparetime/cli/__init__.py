"""The command line. Only the module of the command in hand is imported, and it imports what is slow late."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

from sparetime import __version__
from sparetime.cli.command import Command
from sparetime.cli.output import safe
from sparetime.errors import Invalid, SparetimeError
from sparetime.model.input_limits import check_fields

# Each heading in the help, with its modules and their commands.
GROUPS = {
    "Queue work": {"add": "add edit reschedule"},
    "Keep the queue from running dry": {"chores": "chores"},
    "Look": {"ls": "ls", "show": "show", "next": "next", "logs": "logs"},
    "Steer": {"steer": "start approve send answer wait cancel retry attach rules"},
    "Review": {"review": "diff merge update undo pr discard"},
    "Tidy up": {"archive": "archive unarchive quarantine restore remove tidy"},
    "Do a task by hand": {"claim": "begin done fail stall"},
    "Give a project context": {"projects": "init context compile"},
    "Watch the queue": {"status": "status digest statusline pause resume"},
    "See and steer the plan's capacity": {"usage": "usage spend"},
    "Open the dashboard": {"serve": "serve token"},
    "Work with other agents": {"agents": "mcp import export plugin"},
    "Let a web page drive tasks": {"pages": "page"},
    "Share the queue between machines": {"hosts": "move transfer"},
    "Run": {"run": "run service doctor demo completion"},
}
_MODULE_OF = {
    name: module for group in GROUPS.values() for module, names in group.items() for name in names.split()
}


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        code = _dispatch(argv)
        sys.stdout.flush()
        return code
    except SparetimeError as error:
        print(f"Error: {safe(str(error))}", file=sys.stderr)
        return 2 if isinstance(error, Invalid) else 1
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        print(f"Error: {error}. Put that right, then try again.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def program(argv: Sequence[str] | None = None) -> int:
    """`main` for a process of its own, which need not look for garbage as it starts, or free any to end."""
    gc.set_threshold(50_000)
    codes: list[int] = []
    # Exit handlers run in reverse, after the threads have ended, so this one comes last.
    atexit.register(lambda: codes and os._exit(codes[0]))
    codes.append(main(argv))
    with suppress(OSError):  # as when the reader has gone
        sys.stdout.flush()
    return codes[0]


def web() -> int:
    return program(["serve", *sys.argv[1:]])


def commands() -> dict[str, Command]:
    return {name: _load(name) for name in _MODULE_OF}


def names_under(heading: str) -> list[str]:
    return " ".join(GROUPS[heading].values()).split()


def _dispatch(argv: Sequence[str]) -> int:
    name = argv[0] if argv else "--help"
    if "_ARGCOMPLETE" in os.environ:
        import_module("sparetime.cli.completion").complete(commands())
    if name in ("-V", "--version"):
        print(f"sparetime {__version__}")
        return 0
    if name in ("-h", "--help", "help"):
        return _dispatch([argv[1], "--help"]) if argv[1:] else _help()
    if name not in _MODULE_OF:
        from difflib import get_close_matches

        hint = "".join(f" Did you mean {close}?" for close in get_close_matches(name, _MODULE_OF, 1, 0.7))
        raise Invalid(f"There is no command {name[:40]!r}.{hint} See `sparetime --help`.")
    command = _load(name)
    if (arguments := command.match(argv[1:])) is None:
        from sparetime.cli.parser import parse

        arguments = parse(name, command, argv[1:])
    check_fields(arguments.items())
    return command.run(**arguments) or 0


def _load(name: str) -> Command:
    members = vars(import_module(f"sparetime.cli.commands.{_MODULE_OF[name]}"))
    command: Command = members.get(f"{name}_") or members[name]
    return command


def _help() -> int:
    print("Sparetime runs your coding tasks through Claude Code, on plan capacity you would not have used.\n")
    print("usage: sparetime COMMAND [--help]     sparetime --version")
    for heading in GROUPS:
        print(f"\n{heading}")
        for name in names_under(heading):
            print(f"  {name:12}{_load(name).summary}")
    return 0
