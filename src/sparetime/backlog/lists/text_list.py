"""Lists that are written as text: a Markdown checklist, a bulleted list, or a task on each line."""

import re
import textwrap
from collections.abc import Iterator
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from sparetime.backlog.item import Item, at_line

# A list without boxes may open with this many lines of other text.
LONGEST_INTRODUCTION = 3
# A line that an editor has wrapped is about this long.
WRAPPED = range(55, 101)
# Headings rank by their depth, then comes a caption such as "Later:", and then lines by their indent.
CAPTION_RANK = 7

UNCLEAR = 'so it is unclear what the tasks are. Begin each task with "- [ ]".'

_BULLET = r"(?:[-*+\u2013\u2022]|\d{1,5}[.)])"
_BOX = re.compile(
    rf"(?:{_BULLET}\s*)?(?:\[(\s{{0,3}}|\s?[xX\u2713\u2714~/>-]\s?)\](?![(\[])|([\u2610-\u2612]))(.*)"
)
_POINT = re.compile(rf"{_BULLET}(?:\s+|$)(.*)")
_HEADING = re.compile(r"(#{1,6})(?:\s+|$)(.*)")
_RULE = re.compile(r"([-=_*])(?:\s?\1){2,300}")
_FENCE = re.compile(r"`{3,}(?=[^`]*$)|~{3,}")
_FRONT_MATTER = re.compile(r"\A---\n(?:\w[\w -]*:.*\n(?:[ -].*\n)*?)+---\n")
_FINISHED = re.compile(r"\W*(done|completed?|finished)\W*", re.IGNORECASE)


class Kind(Enum):
    OPEN = auto()  # an item with an empty box
    TICKED = auto()  # an item with any mark in its box, or one that is struck through
    POINT = auto()  # an item with no box
    HEADING = auto()
    TEXT = auto()
    CODE = auto()
    BLANK = auto()


_ITEMS = (Kind.OPEN, Kind.TICKED, Kind.POINT)


class Line(NamedTuple):
    number: int
    kind: Kind
    written: str
    indent: int = 0
    text: str = ""  # without its bullet, box or hashes
    depth: int = 0  # of a heading


def items(text: str, notes: list[str]) -> Iterator[Item]:
    """With boxes, the open items are the tasks. Else the bullets are, and with neither, the lines."""
    lines = list(_lines(text))
    if (wanted := _kind_of_tasks(lines)) == Kind.TEXT:
        _refuse_paragraphs(lines)
    above: list[tuple[int, str]] = []  # the headings and items that the line stands under, by rank
    at = left_out = 0
    while at < len(lines):
        line, at = lines[at], at + 1
        if line.kind in (Kind.BLANK, Kind.CODE) or not line.text:
            continue
        rank = line.depth or CAPTION_RANK + 1 + line.indent
        above = [each for each in above if each[0] < rank]
        if line.kind != wanted:
            left_out += line.kind == Kind.TICKED
            above.append((rank, line.text[:200]))
            continue
        end = _end_of_item(lines, at)
        if wanted == Kind.TEXT and _is_caption(line) and not any(each.text for each in lines[at:end]):
            above = [*(each for each in above if each[0] < CAPTION_RANK), (CAPTION_RANK, line.text)]
            continue
        details, at = textwrap.dedent("\n".join(each.written for each in lines[at:end])).strip("\n"), end
        if wanted != Kind.OPEN and any(_FINISHED.fullmatch(name) for _, name in above):
            left_out += 1
            continue
        section = " > ".join(name for _, name in above[-6:])
        yield Item(f"Line {line.number}", f"{line.text}\n{details}".rstrip(), section=section)
    if left_out:
        notes.append(f"Left out {left_out:,} that {'is' if left_out == 1 else 'are'} ticked off.")


def _kind_of_tasks(lines: list[Line]) -> Kind:
    if any(line.kind in (Kind.OPEN, Kind.TICKED) and _BOX.match(line.written.strip()) for line in lines):
        return Kind.OPEN
    margin = min((line.indent for line in lines if line.kind == Kind.TEXT), default=0)
    prose = [line for line in lines if line.kind == Kind.TEXT and line.indent == margin]
    points = [line for line in lines if line.kind == Kind.POINT]
    if not points:
        return Kind.TEXT
    outermost = min(line.indent for line in points)
    opener = lines[points[0].number - 2] if points[0].number > 1 else points[0]
    if outermost > margin and opener.kind == Kind.TEXT and not all(map(_is_caption, prose)):
        return Kind.TEXT  # the bullets are details of the lines above them
    prose = [line for line in prose if line.indent <= outermost and not _is_caption(line)]
    strays = [line for line in prose if line.number > points[0].number] or prose[LONGEST_INTRODUCTION:]
    if strays:
        raise at_line(
            strays[0].number, f"This is neither an item of the list nor indented under one, {UNCLEAR}"
        )
    return Kind.POINT


def _refuse_paragraphs(lines: list[Line]) -> None:
    """Else each line of wrapped prose would be a task. Its sign is a sentence that runs on in lower case."""
    margin = min((line.indent for line in lines if line.kind == Kind.TEXT), default=0)
    runs_on, in_sentence = [], False
    for line, following in pairwise(lines):
        is_prose = bool(line.text) and following.kind == Kind.TEXT and following.indent == margin
        in_sentence = (
            is_prose and len(line.written) in WRAPPED and (in_sentence or not line.text[0].islower())
        )
        if in_sentence and following.text[0].islower():
            runs_on.append(following)
    if len(runs_on) > 1 or any(line.text.endswith((".", ".)")) for line in runs_on):
        raise at_line(runs_on[0].number, f"This seems to continue the line before it, {UNCLEAR}")


def _is_caption(line: Line) -> bool:
    """Such as "Later:" or "**Parser**"."""
    return len(line.text) <= 40 and (line.text.endswith(":") or line.text[:2] == line.text[-2:] == "**")


def _end_of_item(lines: list[Line], start: int) -> int:
    """An item runs on for as long as the lines are indented under it."""
    end, item = start, lines[start - 1]
    for at in range(start, len(lines)):
        line = lines[at]
        # One space more is a slip of the hand, and does not make an item a part of another.
        margin = item.indent + (item.kind in _ITEMS and line.kind in _ITEMS)
        if line.written.strip() and line.indent <= margin:
            break
        end = at + 1
    return end


def _lines(text: str) -> Iterator[Line]:
    if front := _FRONT_MATTER.match(text):
        text = "\n" * front[0].count("\n") + text[front.end() :]
    written = [line.rstrip() for line in text.split("\n")]
    closing, block_indent = "", 0  # what ends the code or the comment that a line is in, and its indent
    for number, (line, following) in enumerate(zip(written, [*written[1:], ""], strict=True), 1):
        bare = line.lstrip()
        indent = len(line[: len(line) - len(bare)].expandtabs(4))
        if closing:
            closed = closing in bare if closing == "-->" else bare.startswith(closing)
            closing = "" if closed else closing
            yield Line(number, Kind.CODE, line, block_indent)
        elif (fence := _FENCE.match(bare)) or bare.startswith("<!--"):
            closing, block_indent = fence[0] if fence else "" if "-->" in bare else "-->", indent
            yield Line(number, Kind.CODE, line, indent)
        else:
            kind, words, depth = _classified(bare, following.strip())
            yield Line(number, kind, line, indent, words.strip(), depth)


def _classified(line: str, following: str) -> tuple[Kind, str, int]:
    if not line or _RULE.fullmatch(line):
        return Kind.BLANK, "", 0
    if heading := _HEADING.fullmatch(line):
        return Kind.HEADING, heading[2].rstrip("# "), len(heading[1])
    if box := _BOX.fullmatch(line):
        is_open = (box[2] == "\u2610" if box[2] else not box[1].strip()) and not _is_struck(box[3])
        return Kind.OPEN if is_open else Kind.TICKED, box[3], 0
    point = _POINT.fullmatch(line)
    if _is_struck(words := point[1] if point else line):
        return Kind.TICKED, words, 0
    if not point and following[:1] in ("=", "-") and _RULE.fullmatch(following):
        return Kind.HEADING, line, 1 if following[0] == "=" else 2
    return Kind.POINT if point else Kind.TEXT, words, 0


def _is_struck(text: str) -> bool:
    return text.lstrip().startswith("~~") and text.endswith("~~")
