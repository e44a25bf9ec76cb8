"""Turns a check as the user typed it into a script that fails if any part of it fails."""

import subprocess
from collections.abc import Iterator

_LONGEST_SPLIT = 200


def strict(command: str) -> str:
    """`set -e` alone would go on after a line such as `make && make test` whose first half fails."""
    return "set -eo pipefail; " + "\n(exit $?)\n".join(_commands(command.replace("\r\n", "\n").strip()))


def _commands(script: str) -> Iterator[str]:
    """Its lines, with those that belong together joined: a loop, a quotation, a here-document."""
    lines, begin = script.split("\n"), 0
    for end in range(1, min(len(lines), _LONGEST_SPLIT)):
        if _is_whole(command := "\n".join(lines[begin:end])):
            yield command
            begin = end
    yield "\n".join(lines[begin:])


def _is_whole(command: str) -> bool:
    if command.endswith("\\"):
        return False
    parsed = subprocess.run(["/bin/bash", "-n"], input=command.encode(), env={}, capture_output=True)
    return not parsed.returncode and not parsed.stderr  # an open here-document is only a warning
