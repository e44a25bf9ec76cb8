"""A list in YAML: prompts, or mappings of settings, at the top or under `tasks`. JSON reads the same."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from sparetime.backlog.item import Item, at_line
from sparetime.backlog.lists import rows
from sparetime.errors import Invalid

if TYPE_CHECKING:
    from yaml import Node

MAX_NESTING = 8
MAX_VALUES = 1000
MAX_EVENTS = 500_000  # keys, values and brackets; 10,000 tasks may have 20 settings each

_OPENING = re.compile(
    r"""(?:[ \t]*(?:#.*|---[ \t]*)?\n){0,50}(?:\s*(?:-|\[?\s*\{)\s*"?(\w+)"?|(tasks|defaults)):"""
)
_NUMBER = re.compile(r" #\d")  # as in "Fix #12"
_BOX = re.compile(r"^[ \t]*[-*] \[[ xX]\]", re.MULTILINE)


def recognises(text: str) -> bool:
    """By a first key of ours, in the lower case that a line of prose would not have."""
    if not (opening := _OPENING.match(text[:10_000])):
        return False
    return opening[1] in (*rows.COLUMNS, "tasks") if opening[1] else not _BOX.search(text)


def items(text: str, notes: list[str]) -> Iterator[Item]:
    import yaml

    for document in _documents(text):
        defaults: dict[str, str] = {}
        tasks = document
        if isinstance(document, yaml.MappingNode):
            parts = {str(key.value).strip().lower(): value for key, value in document.value}
            if "tasks" not in parts:
                tasks = yaml.SequenceNode("", [document])
            elif len(parts) < len(document.value) or not parts.keys() <= {"tasks", "defaults"}:
                raise _at(document, "Beside `tasks` there may only be `defaults`, and each only once.")
            else:
                tasks, defaults = parts["tasks"], _row(parts["defaults"]) if "defaults" in parts else {}
        if tasks.value and not isinstance(tasks, yaml.SequenceNode):
            raise _at(
                tasks, 'This is not a list. Begin each task with "- ", as in "- prompt: Fix the login".'
            )
        for node in tasks.value:
            is_text = isinstance(node, yaml.ScalarNode)
            if not rows.is_finished(row := defaults | ({"prompt": node.value} if is_text else _row(node))):
                titled = not is_text and rows.is_titled(str(key.value) for key, _ in node.value)
                yield rows.item_of(_line(node), row, titled)


def _documents(text: str) -> list["Node"]:
    """Nodes keep their lines, and every value as text: `no` and `1.10` stay as they were typed."""
    import yaml

    try:
        depth = 0
        events: Iterator[Any] = yaml.parse(text, yaml.CBaseLoader)
        for count, event in enumerate(events):  # first, as the composer could overflow the C stack
            if count > MAX_EVENTS:
                raise Invalid(f"The list is over the limit of {MAX_EVENTS:,} values. Add it in parts.")
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_NESTING:
                raise at_line(event.start_mark.line + 1, f"This nests over {MAX_NESTING} deep. Flatten it.")
            if (
                getattr(event, "value", None)
                and not event.style
                and _NUMBER.match(text, event.end_mark.index)
            ):
                problem = 'YAML takes the rest of this line, from "#", as a comment. Put the text in quotes.'
                raise at_line(event.end_mark.line + 1, problem)
        return list(yaml.compose_all(text, yaml.CBaseLoader))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        advice = 'Indent with spaces, and put a text that holds ": " in quotes.'
        raise at_line(line, f"This is not valid YAML: {error.problem}. {advice}") from None
    except yaml.YAMLError:
        raise Invalid("It holds control characters, which YAML does not allow. Take them out.") from None


def _row(node: "Node", may_merge: bool = True) -> dict[str, str]:
    import yaml

    if not isinstance(node, yaml.MappingNode):
        raise _at(node, 'A task is a text, or settings such as "prompt: Fix the login".')
    row: dict[str, str] = {}
    merged: dict[str, str] = {}
    for key, value in node.value:
        if (heading := _text(key)) == "<<" and may_merge and not merged:
            merged = _row(value, may_merge=False)
        elif not (name := rows.column_named(heading)):
            meant = rows.misspelt(heading)
            advice = f"Did you mean {meant}?" if meant else "If it is a prompt, put it in quotes."
            raise _at(key, f"There is no setting {heading[:40]!r}. {advice}")
        elif name in row:
            raise _at(key, f"The {name} is given twice. Delete one.")
        elif name in rows.TEXTS and isinstance(value, yaml.CollectionNode):
            raise _at(key, f"The {name} must be a text. Put it in quotes.")
        else:
            row[name] = _text(value)
    return merged | row


def _text(node: "Node") -> str:
    """A list of names is joined, as it would stand in a cell."""
    if isinstance(node.value, str):
        return node.value
    if len(node.value) > MAX_VALUES or not all(
        isinstance(getattr(each, "value", 0), str) for each in node.value
    ):
        raise _at(node, f"A setting is a text, or a list of {MAX_VALUES:,} texts at most.")
    return ",".join(each.value[:200] for each in node.value)


def _line(node: "Node") -> int:
    return int(node.start_mark.line) + 1


def _at(node: "Node", problem: str) -> Invalid:
    return at_line(_line(node), problem)
