"""The command line. Only the module of the command in hand is imported, and it imports what is slow late."""

import gc
import os
import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from typing import NoReturn

from sparetime import __version__
from sparetime.cli.command import Command
from sparetime.cli.output import safe
from sparetime.errors import Invalid, SparetimeError
from sparetime.model.input_limits import check_fields

# Each module, with its heading in the help and its commands.
GROUPS = {
    "add": ("Queue work", "add edit reschedule"),
    "chores": ("Keep the queue from running dry", "chores"),
    "show": ("Look", "ls show next logs"),
    "steer": ("Steer", "start approve send answer wait cancel retry attach rules"),
    "review": ("Review", "diff merge update undo pr discard"),
    "archive": ("Tidy up", "archive unarchive quarantine restore remove tidy"),
    "claim": ("Do a task by hand", "begin done fail stall"),
    "projects": ("Give a project context", "init context compile"),
    "status": ("Watch the queue", "status digest statusline pause resume"),
    "usage": ("See and steer the plan's capacity", "usage spend"),
    "serve": ("Open the dashboard", "serve token"),
    "agents": ("Work with other agents", "mcp import export plugin"),
    "pages": ("Let a web page drive tasks", "page"),
    "hosts": ("Share the queue between machines", "move transfer"),
    "run": ("Run", "run service doctor demo completion"),
}


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Invalid(f"{message[:1].upper()}{message[1:]}. See `{self.prog} --help`.")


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
    """`main` for a process of its own, where starting and ending make little garbage worth the search."""
    gc.set_threshold(50_000)
    try:
        return main(argv)
    finally:
        gc.freeze()


def web() -> int:
    return program(["serve", *sys.argv[1:]])


def commands() -> dict[str, Command]:
    return {name: _load(module, name) for module, (_, names) in GROUPS.items() for name in names.split()}


def parser_of(name: str, command: Command) -> Parser:
    parser = Parser(f"sparetime {name}", description=command.description, formatter_class=_FORMAT)
    command.declare(parser)
    return parser


def _dispatch(argv: Sequence[str]) -> int:
    name = argv[0] if argv else "--help"
    if "_ARGCOMPLETE" in os.environ:
        import_module("sparetime.cli.completion").complete(commands())
    if name in ("-V", "--version"):
        print(f"sparetime {__version__}")
        return 0
    if name in ("-h", "--help", "help"):
        return _dispatch([argv[1], "--help"]) if argv[1:] else _help()
    module = next((module for module, (_, names) in GROUPS.items() if name in names.split()), None)
    if not module:
        from difflib import get_close_matches

        hint = "".join(f" Did you mean {close}?" for close in get_close_matches(name, commands(), 1, 0.7))
        raise Invalid(f"There is no command {name[:40]!r}.{hint} See `sparetime --help`.")
    command = _load(module, name)
    parser = parser_of(name, command)
    # Mixing lets an optional argument follow an option, but cannot cope with `--`.
    parse = parser.parse_args if "--" in argv else parser.parse_intermixed_args
    arguments = vars(parse(argv[1:]))
    check_fields(arguments.items())
    return command.run(**arguments) or 0


def _load(module: str, name: str) -> Command:
    members = vars(import_module(f"sparetime.cli.commands.{module}"))
    command: Command = members.get(f"{name}_") or members[name]
    return command


def _help() -> int:
    print("Sparetime runs your coding tasks through Claude Code, on plan capacity you would not have used.\n")
    print("usage: sparetime COMMAND [--help]     sparetime --version")
    for module, (heading, names) in GROUPS.items():
        print(f"\n{heading}")
        for name in names.split():
            print(f"  {name:12}{_load(module, name).summary}")
    return 0


# A fixed width spares argparse the import of shutil.
_FORMAT = partial(RawDescriptionHelpFormatter, width=100, max_help_position=28)
