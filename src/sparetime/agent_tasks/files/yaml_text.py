"""YAML that others wrote, read within bounds; and YAML for others to read.

Values are built from the parser's events. That is several times as fast as PyYAML's own loader,
and it can count: an alias bomb or a deep nest is refused before it takes any memory.
"""

import math
import os
import re
import stat
from collections.abc import Callable
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

import yaml
from yaml.constructor import SafeConstructor
from yaml.resolver import Resolver

from sparetime.errors import Invalid
from sparetime.model.handoff import Document

MAX_BYTES = 32_000_000
MAX_VALUES = 100_000
MAX_NESTING = 30
# A summary such as `no`, `1.10` or `12:30` is text, though YAML would make a flag or a number of it.
TEXT_KEYS = frozenset({
    "summary", "description", "prompt", "note", "output", "text",
    "source_agent", "target_agent", "actor", "completed_by",
})  # fmt: skip
NULLS = frozenset({"", "~", "null", "Null", "NULL"})
USUAL_TIME = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(\.\d+)?\+00:00")
CORE = "tag:yaml.org,2002:"


def read(path: Path) -> Document:
    """The mapping that the file holds. `Invalid` says what is wrong with it."""
    try:
        with open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK)) as file:
            facts = os.fstat(file.fileno())
            if not stat.S_ISREG(facts.st_mode) or facts.st_size > MAX_BYTES:
                raise Invalid(f"It must be a plain file of {MAX_BYTES // 1_000_000} MB at most.")
            document = _Builder(yaml.CBaseLoader(file.read()).get_event).document()
    except OSError as error:
        raise Invalid(f"It cannot be read: {error.strerror}.") from error
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = ", such as a tab or a backtick" if "cannot start any token" in str(error.problem) else ""
        raise Invalid(f"It is not valid YAML: line {line}: {error.problem}{hint}.") from error
    except yaml.YAMLError as error:
        raise Invalid("It is not UTF-8 text, or holds control characters. Save it as UTF-8.") from error
    if not isinstance(document, dict):
        raise Invalid("It is empty." if document is None else "It does not hold a task's keys and values.")
    return document


def write(path: Path, document: Document) -> None:
    """Readers see the old file or the new, never a part."""
    draft = path.with_name(f"{path.name}.tmp")
    draft.unlink(missing_ok=True)
    with draft.open("xb") as file:
        if path.exists():
            os.fchmod(file.fileno(), stat.S_IMODE(path.stat().st_mode))
        file.write(yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, encoding="utf-8"))
    draft.replace(path)


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_str(self, text: str) -> yaml.ScalarNode:
        """Several lines go in a block, as a person would write them."""
        return self.represent_scalar(f"{CORE}str", text, "|" if "\n" in text else None)


_Dumper.add_representer(str, _Dumper.represent_str)


class _Builder:
    def __init__(self, next_event: Callable[[], Any]) -> None:
        self._next = next_event
        self._anchors: dict[str, Any] = {}
        self._left = MAX_VALUES

    def document(self) -> Any:
        self._next()  # the start of the stream
        if type(self._next()) is yaml.StreamEndEvent:
            return None
        value = self._value(self._next(), 0)
        self._next()  # the end of the document
        if type(self._next()) is not yaml.StreamEndEvent and getattr(self._next(), "value", None) != "":
            raise Invalid("It holds several YAML documents. Give each task a file of its own.")
        return value

    def _value(self, event: Any, depth: int, as_text: bool = False) -> Any:
        kind = type(event)
        if kind is yaml.ScalarEvent:
            value = _scalar(event, as_text)
        elif kind is yaml.MappingStartEvent:
            value = self._mapping(depth + 1)
        elif kind is yaml.SequenceStartEvent:
            value = self._sequence(depth + 1)
        elif event.anchor in self._anchors:
            return self._copy(self._anchors[event.anchor], depth)
        else:
            raise _refusal(event, f"the alias *{event.anchor[:40]} has no finished anchor before it")
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _sequence(self, depth: int) -> list[Any]:
        items = []
        while type(event := self._next()) is not yaml.SequenceEndEvent:
            self._spend(1, depth)
            items.append(self._value(event, depth))
        return items

    def _mapping(self, depth: int) -> Document:
        mapping: Document = {}
        merged: Document = {}
        while type(event := self._next()) is not yaml.MappingEndEvent:
            self._spend(1, depth)
            if type(event) is not yaml.ScalarEvent or "\0" in (key := event.value):
                raise _refusal(event, "a key must be plain text")
            if key in mapping:
                raise _refusal(event, f"{key[:40]} is given twice")
            value = self._value(self._next(), depth, key in TEXT_KEYS or (key == "id" and depth == 1))
            if key == "<<" and event.implicit[0]:
                merged |= _merged(event, value)
            else:
                mapping[key] = value
        return merged | mapping if merged else mapping

    def _copy(self, value: Any, depth: int) -> Any:
        self._spend(1 + (len(value) // 100 if isinstance(value, str) else 0), depth)
        if isinstance(value, dict):
            return {self._copy(key, depth): self._copy(item, depth + 1) for key, item in value.items()}
        return [self._copy(item, depth + 1) for item in value] if isinstance(value, list) else value

    def _spend(self, values: int, depth: int) -> None:
        self._left -= values
        if self._left < 0:
            raise Invalid(f"With its aliases spelled out, it is over the limit of {MAX_VALUES:,} values.")
        if depth > MAX_NESTING:
            raise Invalid(f"It nests deeper than the limit of {MAX_NESTING} levels.")


def _merged(event: Any, value: Any) -> Document:
    sources = value if isinstance(value, list) else [value]
    if not all(isinstance(source, dict) for source in sources):
        raise _refusal(event, "only mappings can be merged with <<")
    return {key: item for source in reversed(sources) for key, item in source.items()}


def _scalar(event: Any, as_text: bool) -> Any:
    text, tag = event.value, event.tag
    if "\0" in text:
        raise _refusal(event, "a text may not hold a NUL")
    if tag and tag.removeprefix(CORE) not in ("!", "str", "int", "float", "bool", "null", "timestamp"):
        raise _refusal(event, f"the tag {tag[:60]} is not supported")
    if tag in ("!", f"{CORE}str") or (event.style and not tag) or len(text) > 64:
        return text
    return text if as_text and text not in NULLS else _plain(text)


@lru_cache(maxsize=4096)
def _plain(text: str) -> Any:
    """What YAML makes of an unquoted scalar. One that JSON or the calendar cannot hold stays text."""
    try:
        if USUAL_TIME.fullmatch(text):  # most of a task's scalars that the cache has not seen
            return datetime.fromisoformat(text)
        tag = Resolver().resolve(yaml.ScalarNode, text, (True, False))
        value = SafeConstructor().construct_object(yaml.ScalarNode(tag, text))
    except (ValueError, yaml.YAMLError):
        return text
    if isinstance(value, datetime):
        return value if value.tzinfo else value.replace(tzinfo=UTC)
    return text if isinstance(value, float) and not math.isfinite(value) else value


def _refusal(event: Any, why: str) -> Invalid:
    return Invalid(f"Line {event.start_mark.line + 1}: {why}.")
