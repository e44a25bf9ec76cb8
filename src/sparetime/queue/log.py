"""The log: events and transcript entries together, a line each, in the order of time."""

import datetime
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from sparetime.errors import Invalid
from sparetime.model.history import Entry, Event
from sparetime.model.hold import resumption
from sparetime.scheduling.zones import day_of
from sparetime.store.store import Store

LONGEST_LINE = 2000
TROUBLE = {
    "fail": "ERROR",
    "error": "ERROR",
    "stall": "WARNING",
    "hold": "WARNING",
    "refused": "WARNING",
    "without": "WARNING",
}

DescribeCall = Callable[[str, Mapping[str, Any]], str]
"""Puts a tool's name and input into a line."""


class LogLine(NamedTuple):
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

    def __init__(self, store: Store, describe_call: DescribeCall, task_id: int | None = None) -> None:
        self._store = store
        self._describe_call = describe_call
        self._task_id = task_id
        self._event, self._entry = self._store.history.cursor(), self._store.transcript.cursor()

    def news(self) -> list[LogLine]:
        events = self._store.history.since(self._event, 10_000)
        entries = self._store.transcript.since(self._entry, 10_000)
        self._event = events[-1].id if events else self._event
        self._entry = entries[-1].id if entries else self._entry
        return [
            line
            for line in _lines(events, entries, self._describe_call)
            if not self._task_id or line.task_id in (self._task_id, None)
        ]


class Log:
    def __init__(self, store: Store, describe_call: DescribeCall) -> None:
        self._store = store
        self._describe_call = describe_call

    def tail(self, task_id: int | None = None) -> Tail:
        return Tail(self._store, self._describe_call, task_id)

    def of_day(self, date: str | None, task_id: int | None = None, zone: str | None = None) -> list[LogLine]:
        """The lines of a day in the reader's zone. With a task and no date, all of that task's."""
        if task_id and not date:
            events, entries = self._store.history.of_task(task_id), self._store.transcript.of_task(task_id)
            return _lines(events, entries, self._describe_call) + self._output_so_far(task_id)
        try:
            day = day_of(
                datetime.date(*time.strptime(date, "%Y-%m-%d")[:3]) if date else self._store.now(), zone
            )
        except (ValueError, OverflowError):
            raise Invalid(f"The date must look like 2027-01-31, not {str(date)[:40]!r}.") from None
        lines = _lines(
            self._store.history.between(*day), self._store.transcript.between(*day), self._describe_call
        )
        return [line for line in lines if task_id in (None, line.task_id)]

    def _output_so_far(self, task_id: int) -> list[LogLine]:
        running = self._store.runs.current(task_id) and self._store.checks.get(task_id).running
        lines = running.output.strip().splitlines() if running else []
        return [LogLine(self._store.now(), task_id, "INFO", "checking", f"output: {line}") for line in lines]


def _lines(events: Iterable[Event], entries: Iterable[Entry], describe_call: DescribeCall) -> list[LogLine]:
    lines = [_line(each, _entry_text(each, describe_call)) for each in entries] + [
        _line(each, _event_text(each)) for each in events
    ]
    return sorted((line for line in lines if line.text), key=lambda line: line.at)


def _line(of: Event | Entry, text: str) -> LogLine:
    return LogLine(
        of.at, of.task_id, TROUBLE.get(of.kind, "INFO"), of.kind, " ".join(text[:LONGEST_LINE].split())
    )


def _event_text(event: Event) -> str:
    label = event.state if event.state and event.kind != "add" else event.kind
    label = "went without" if label == "without" else label
    reason = f" ({event.data['reason']})" if "reason" in event.data else ""
    return (
        f"{label}{reason}{': ' * bool(event.note)}{event.note}{resumption(event.data.get('until'), event.at)}"
    )


def _entry_text(entry: Entry, describe_call: DescribeCall) -> str:
    data = entry.data
    match entry.kind:
        case "tool":
            return describe_call(data["name"], data["input"])
        case "check" | "setup":
            output = " … ".join(filter(None, (data.get("cause"), data["text"].strip()[-500:])))
            return (
                f"{entry.kind} `{data['command']}` exited with {data['exit_code']}{output and ': '}{output}"
            )
        case "tool_result":
            return f"{'error' if data['is_error'] else 'output'}: {data['text']}"
        case "thinking" | "compact":
            return ""
    return f"{'agent' if entry.kind == 'text' else entry.kind}: {data['text']}"
