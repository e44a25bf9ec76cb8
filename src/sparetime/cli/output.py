"""Printing: colour on a terminal, plain text in a pipe, and other people's text kept inert in both."""

import os
import sys
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, TextIO

from sparetime.errors import Conflict

# From here on, msgspec saves more time than its import takes.
LONG_LIST = 1000

STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "blue": 34, "magenta": 35, "cyan": 36}
STATE_STYLES = {
    "proposed": "magenta",
    "pending": "blue",
    "running": "cyan",
    "done": "green",
    "unfinished": "yellow",
    "failed": "red",
    "cancelled": "dim",
}
# Control characters, and the marks that reorder text, could hide part of a command that asks for a yes.
_HIDING = (*range(9), *range(11, 32), *range(127, 160), *range(0x202A, 0x202F), *range(0x2066, 0x206A))
_INERT = {code: ascii(chr(code))[1:-1] for code in _HIDING}


def safe(text: str) -> str:
    return text if text.isprintable() else text.replace("\r\n", "\n").translate(_INERT)


def paint(text: str, style: str | None, stream: TextIO | None = None) -> str:
    plain = not style or not (stream or sys.stdout).isatty() or os.environ.get("NO_COLOR")
    return text if plain else f"\033[{STYLES[style or '']}m{text}\033[0m"


def say(text: str) -> None:
    print(safe(text))


def hint(text: str) -> None:
    sys.stdout.flush()
    print(paint(safe(text), "dim", sys.stderr), file=sys.stderr)


def print_json(value: Any) -> None:
    import json

    if isinstance(value, list) and len(value) > LONG_LIST:
        print_long_list(value)
    else:
        print(json.dumps(value, indent=None if isinstance(value, list) else 2))


def print_long_list(items: Iterable[Any]) -> None:
    """As a JSON array, a part at a time: memory that is used again is quicker than fresh memory."""
    from msgspec.json import encode

    write, left, comma = sys.stdout.buffer.write, iter(items), b""
    write(b"[")
    while part := list(islice(left, 100)):
        write(comma + encode(part)[1:-1])
        comma = b","
    write(b"]\n")


def report(value: Any, text: str, as_json: bool) -> None:
    print_json(value) if as_json else say(text)


def fields(pairs: Sequence[tuple[str, object]]) -> None:
    """Labelled values, aligned. Those that are None are left out."""
    width = max(len(label) for label, _ in pairs) + 2
    for label, value in pairs:
        if value is not None:
            text = safe(str(value)).replace("\n", "\n" + " " * width)
            print(paint(f"{label}:".ljust(width), "dim") + text)


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """On a terminal, the widest columns give way until a row fits on a line."""
    cells = [[" ".join(safe(cell).split()) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    if sys.stdout.isatty():
        room = (os.get_terminal_size().columns or 100) - 2 * len(widths)
        widths = [min(width, room) for width in widths]
        while sum(widths) > room and max(widths) > 10:
            widths[widths.index(max(widths))] -= 1
    for index, row in enumerate(cells):
        fitted = (fit(cell, width).ljust(width) for cell, width in zip(row, widths, strict=True))
        line = "  ".join(paint(cell, STATE_STYLES.get(cell.strip())) for cell in fitted).rstrip()
        print(line if index else paint(line, "dim"))


def fit(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def confirm(question: str) -> bool:
    print(f"{safe(question)} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def insist(question: str) -> None:
    if not confirm(question):
        raise Conflict("Nothing was changed. Answer y, or pass --force.")
