"""Reads a list of tasks: a Markdown checklist, plain lines, CSV or YAML."""

import re
from itertools import islice
from pathlib import PurePath
from typing import NamedTuple

from sparetime.backlog.item import MAX_ITEMS, Item, at_line, too_many
from sparetime.backlog.lists import csv_list, text_list, yaml_list
from sparetime.errors import Invalid
from sparetime.model.input_limits import MAX_TEXT_BYTES

MAX_BYTES = MAX_TEXT_BYTES
MAX_LINES = 200_000  # every line is read before the first task is known
# Bytes that are not UTF-8 arrive as surrogates. A NUL is the sign of UTF-16, or of a workbook.
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,20}m")
_FENCED = re.compile(r"```\w*(\n.*)\n```", re.DOTALL)
_FORMATS = {".csv": csv_list, ".tsv": csv_list, ".yaml": yaml_list, ".yml": yaml_list, ".json": yaml_list}


class Listed(NamedTuple):
    items: list[Item]
    notes: list[str]  # what was left out, for the user


def read_list(text: str, name: str = "") -> Listed:
    """The file's name settles the format. Without a telling one, the first lines do."""
    if len(text) > MAX_BYTES:
        raise too_big()
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise Invalid(f"The list is over the limit of {MAX_LINES:,} lines. Add it in parts.")
    text = _COLOUR.sub("", re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")))
    if fenced := _FENCED.fullmatch(text.rstrip()):  # as it is copied from a chat
        text = fenced[1]
    if odd := _NOT_TEXT.search(text):
        line = text.count("\n", 0, odd.start()) + 1
        raise at_line(line, "This is not UTF-8 text. Save it as UTF-8; in a spreadsheet, as CSV UTF-8.")
    suffix = PurePath(name).suffix.lower()
    guesses = (each for each in (yaml_list, csv_list) if suffix != ".md" and each.recognises(text))
    notes: list[str] = []
    items = list(islice((_FORMATS.get(suffix) or next(guesses, text_list)).items(text, notes), MAX_ITEMS + 1))
    if len(items) > MAX_ITEMS:
        raise too_many()
    if sum(len(item.prompt) for item in items) > MAX_BYTES:  # a YAML alias can repeat a long prompt
        raise too_big()
    return Listed(items, notes)


def too_big() -> Invalid:
    return Invalid(f"The list is over the limit of {MAX_BYTES // 1_000_000} MB. Add it in parts.")
