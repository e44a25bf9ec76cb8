"""Text that a command is given: as an argument, or on standard input."""

import sys

from sparetime.model.input_limits import MAX_TEXT_BYTES, too_long


def given(text: str, what: str) -> str:
    """`-` stands for standard input. Bytes that are not UTF-8 are kept for the queue to refuse."""
    if text != "-":
        return text
    data = sys.stdin.buffer.read(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise too_long(what)
    return data.decode("utf-8-sig", errors="surrogateescape")
