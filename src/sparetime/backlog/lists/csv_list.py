"""A list that a spreadsheet saved, or that was copied from one: a header, then a task in each row."""

import csv
import io
from collections.abc import Iterator
from typing import NamedTuple

from sparetime.backlog.item import Item, at_line
from sparetime.backlog.lists import rows
from sparetime.errors import Invalid
from sparetime.model.input_limits import MAX_TEXT_BYTES

DELIMITERS = ",;\t|"
# Titles, notes and empty rows may stand above the header.
LAST_LINE_FOR_HEADER = 20


class Header(NamedTuple):
    known: int  # how many of its headings are ours
    line: int
    delimiter: str
    headings: list[str]


def recognises(text: str) -> bool:
    header = _header(text)
    return bool(header and header.known > 1)


def items(text: str, notes: list[str]) -> Iterator[Item]:
    if not text.strip():
        return
    if not (header := _header(text)):
        raise at_line(1, "There is no header. Begin with a row of names, such as: prompt,level,priority")
    columns, titled = _columns(header, notes), rows.is_titled(header.headings)
    finished = 0
    for line, cells in _records(text, header):
        if not any(cell.strip() for cell in cells) or cells == header.headings:
            continue
        if any(cell.strip() for cell in cells[len(columns) :]):
            problem = f'Put a text that holds a "{header.delimiter}" in double quotes.'
            raise at_line(line, f"This row has more cells than the header. {problem}")
        row = {name: cell for name, cell in zip(columns, cells, strict=False) if name}
        if cells[0].startswith("# ") and not any(cells[1:]):
            continue
        if rows.is_finished(row):
            finished += 1
        else:
            yield rows.item_of(line, row, titled)
    if finished:
        notes.append(f"Left out {finished:,} that {'is' if finished == 1 else 'are'} done.")


def _header(text: str) -> Header | None:
    """Of the first lines, the one that names the most columns, a prompt or a title among them."""
    found = []
    for line, written in enumerate(text.split("\n", LAST_LINE_FOR_HEADER)[:LAST_LINE_FOR_HEADER], 1):
        for delimiter in DELIMITERS:
            headings = next(csv.reader([written[:10_000]], delimiter=delimiter, skipinitialspace=True), [])
            known = set(filter(None, map(rows.column_named, headings)))
            if not known.isdisjoint(rows.TEXTS):
                found.append(Header(len(known), line, delimiter, headings))
    return max(found, key=lambda header: header.known, default=None)


def _columns(header: Header, notes: list[str]) -> list[str | None]:
    """Our name for each column up to the last that has a heading. A sheet may have others of its own."""
    headings = [heading.strip() for heading in header.headings]
    while not headings[-1]:
        headings.pop()
    columns = list(map(rows.column_named, headings))
    unknown = [heading for heading, name in zip(headings, columns, strict=True) if heading and not name]
    for heading in unknown:
        if (meant := rows.misspelt(heading)) and meant not in columns:
            raise at_line(header.line, f"There is no column {heading[:40]!r}. Did you mean {meant}?")
    for name in filter(None, columns):
        if columns.count(name) > 1:
            twice = " and ".join(repr(each) for each in headings if rows.column_named(each) == name)
            raise at_line(header.line, f"The columns {twice} both give the {name}. Rename or delete one.")
    if unknown:
        notes.append(f"Ignored the column{'s' * (len(unknown) > 1)} {', '.join(unknown)[:200]}.")
    return columns


def _records(text: str, header: Header) -> Iterator[tuple[int, list[str]]]:
    """The rows below the header, each with the line that it begins on."""
    csv.field_size_limit(MAX_TEXT_BYTES)
    below = "".join(text.split("\n", header.line)[header.line :])
    reader = csv.reader(io.StringIO(below), delimiter=header.delimiter, skipinitialspace=True, strict=True)
    line = header.line + 1
    try:
        for cells in reader:
            yield line, cells
            line = header.line + reader.line_num + 1
    except csv.Error:
        raise _bad_quotes(line) from None


def _bad_quotes(line: int) -> Invalid:
    return at_line(line, 'A quoted cell does not end where it should. Inside one, write a quote twice: "".')
