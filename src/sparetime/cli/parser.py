"""Parses a command's options, and prints its help.

This is argparse and not click, whose import alone takes half as long as a whole `sparetime add` may.
"""

from argparse import SUPPRESS, Action, ArgumentParser, BooleanOptionalAction, RawDescriptionHelpFormatter
from collections.abc import Sequence
from functools import partial
from typing import Any, NoReturn

from sparetime.cli.command import LEFT_OUT, ON_OR_OFF, Command
from sparetime.errors import Invalid

# A fixed width spares argparse the import of shutil.
_FORMAT = partial(RawDescriptionHelpFormatter, width=100, max_help_position=28)


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Invalid(f"{message[:1].upper()}{message[1:]}. See `{self.prog} --help`.")


def parse(name: str, command: Command, words: Sequence[str]) -> dict[str, Any]:
    parser = Parser(f"sparetime {name}", description=command.description, formatter_class=_FORMAT)
    declare(command, parser)
    # Mixing lets an optional argument follow an option, but cannot cope with `--`.
    return vars(parser.parse_args(words) if "--" in words else parser.parse_intermixed_args(words))


def declare(command: Command, parser: ArgumentParser) -> list[Action]:
    parser.register("action", ON_OR_OFF, BooleanOptionalAction)
    actions = []
    for names, options in command.arguments:
        unset: dict[str, Any] = {"default": SUPPRESS} if options.get("default") is LEFT_OUT else {}
        actions.append(parser.add_argument(*names, **options | unset))
    return actions
