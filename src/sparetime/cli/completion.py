"""Shell completion of commands, options and task ids."""

from argparse import ArgumentParser
from collections.abc import Mapping

import argcomplete

from sparetime.cli.command import Command
from sparetime.cli.parser import declare
from sparetime.core import Queue
from sparetime.store.tables.task_lists import Filter


def script(shell: str) -> str:
    return str(argcomplete.shellcode(["sparetime", "queue-worker"], shell=shell))


def complete(commands: Mapping[str, Command]) -> None:
    """Answers the shell and exits."""
    parser = ArgumentParser("sparetime")
    choices = parser.add_subparsers()
    for name, command in commands.items():
        subparser = choices.add_parser(name, help=command.summary)
        for action in declare(command, subparser):
            if action.dest == "id":
                vars(action)["completer"] = _task_ids
    argcomplete.autocomplete(parser, always_complete_options=False)


def _task_ids(**_: object) -> dict[str, str]:
    return {str(row.id): row.title for row in Queue().listing.page(Filter(), 200, whole=False)}
