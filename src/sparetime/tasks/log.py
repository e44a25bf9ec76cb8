"""The log: events and transcript entries together, a line each, in the order of time."""

import json
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from sparetime.errors import Invalid
from sparetime.tasks.history import Event
from sparetime.tasks.outlook import midnight
from sparetime.tasks.transcript import Entry

if TYPE_CHECKING:
    from sparetime.tasks.queue import Queue

LONGEST_LINE = 2000
TROUBLE = {"fail": "ERROR", "error": "ERROR", "stall": "WARNING", "hold": "WARNING", "refused": "WARNING"}
MAIN_INPUTS = ("command", "file_path", "pattern", "url", "query", "description", "summary")


class Line(NamedTuple):
    at: float
    task_id: int | None
    level: str
    kind: str
    text: str

    def __str__(self) -> str:
        task = f" [task:{self.task_id}]" if self.task_id else ""
        when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(self.at))
        return f"[{when}] [{self.level}]{task} {self.text}"


class Tail:
    """The lines that have been written since it was made, or last asked."""

    def __init__(self, queue: "Queue", task_id: int | None = None) -> None:
        self._queue = queue
        self._task_id = task_id
        self._event, self._entry = queue.history.cursor(), queue.transcript.cursor()

    def news(self) -> list[Line]:
        events = self._queue.history.since(self._event, 10_000)
        entries = self._queue.transcript.since(self._entry, 10_000)
        self._event = events[-1].id if events else self._event
        self._entry = entries[-1].id if entries else self._entry
        return [
            line
            for line in _lines(events, entries)
            if not self._task_id or line.task_id in (self._task_id, None)
        ]


def of_day(queue: "Queue", date: str | None, task_id: int | None = None) -> list[Line]:
    """A local day's lines. With a task and no date, all of that task's."""
    if task_id and not date:
        return _lines(queue.history.of_task(task_id), queue.transcript.of_task(task_id))
    try:
        start = time.mktime(time.strptime(date, "%Y-%m-%d")) if date else midnight(queue.now())
    except (ValueError, OverflowError):
        raise Invalid(f"The date must look like 2027-01-31, not {str(date)[:40]!r}.") from None
    day = start, midnight(start, 1)
    lines = _lines(queue.history.between(*day), queue.transcript.between(*day))
    return [line for line in lines if task_id in (None, line.task_id)]


def _lines(events: Iterable[Event], entries: Iterable[Entry]) -> list[Line]:
    lines = [_line(each, _entry_text(each)) for each in entries] + [
        _line(each, _event_text(each)) for each in events
    ]
    return sorted((line for line in lines if line.text), key=lambda line: line.at)


def _line(of: Event | Entry, text: str) -> Line:
    return Line(
        of.at, of.task_id, TROUBLE.get(of.kind, "INFO"), of.kind, " ".join(text[:LONGEST_LINE].split())
    )


def _event_text(event: Event) -> str:
    label = event.state if event.state and event.kind != "add" else event.kind
    reason = f" ({event.data['reason']})" if "reason" in event.data else ""
    return f"{label}{reason}{': ' * bool(event.note)}{event.note}"


def _entry_text(entry: Entry) -> str:
    data = entry.data
    match entry.kind:
        case "tool" if data["name"] == "AskUserQuestion":  # the ask has a line of its own
            return ""
        case "tool":
            main = next((data["input"][key] for key in MAIN_INPUTS if key in data["input"]), None)
            name = data["name"].removeprefix("mcp__sparetime__")
            return f"{name}: {main or json.dumps(data['input'], ensure_ascii=False)}"
        case "check" | "setup":
            output = data["text"].strip()[-500:]
            return (
                f"{entry.kind} `{data['command']}` exited with {data['exit_code']}{output and ': '}{output}"
            )
        case "tool_result":
            return f"{'error' if data['is_error'] else 'output'}: {data['text']}"
        case "thinking" | "compact":
            return ""
    return f"{'agent' if entry.kind == 'text' else entry.kind}: {data['text']}"
