"""Declares a command: a function, and the arguments that become its parameters.

This is argparse and not click, whose import alone takes half as long as a whole `sparetime add` may.
"""

from argparse import ArgumentParser
from collections.abc import Callable
from typing import Any, NamedTuple

Handler = Callable[..., int | None]


class Argument(NamedTuple):
    names: tuple[str, ...]
    options: dict[str, Any]


class Command(NamedTuple):
    run: Handler
    arguments: tuple[Argument, ...]

    @property
    def description(self) -> str:
        return "\n".join(line.removeprefix("    ") for line in (self.run.__doc__ or "").strip().splitlines())

    @property
    def summary(self) -> str:
        return self.description.partition("\n")[0]

    def declare(self, parser: ArgumentParser) -> None:
        for names, options in self.arguments:
            parser.add_argument(*names, **options)


def command(*arguments: Argument) -> Callable[[Handler], Command]:
    """The function's name is the command's, less a trailing underscore. Its docstring is the help."""
    return lambda run: Command(run, arguments)


def argument(names: str, help: str, **options: Any) -> Argument:
    if not names.startswith("-"):
        options.setdefault("metavar", names.upper())
    return Argument(tuple(names.split()), {"help": help, **options})


def flag(names: str, help: str, **options: Any) -> Argument:
    return argument(names, help, action="store_true", **options)


ID = argument("id", "the task's id, uuid or session id")
JSON = flag("--json", "print JSON", dest="as_json")
WAIT = flag("--wait", "show progress until the task is finished or needs you; runs it if no runner is up")
