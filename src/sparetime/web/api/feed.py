"""The live feed. Each reader pulls from the store at its own pace, so a slow one holds only one batch."""

import heapq
import re
from collections.abc import AsyncGenerator, Collection, Iterable
from typing import Any, Literal, NamedTuple

from msgspec.structs import asdict
from starlette.concurrency import run_in_threadpool

from sparetime.errors import Invalid
from sparetime.model.history import Entry, Event
from sparetime.model.task import is_inside
from sparetime.queue.summaries import Summaries
from sparetime.queue.views import record_json
from sparetime.store.store import Store
from sparetime.store.tables.task_lists import Filter
from sparetime.wakeup import Wakeup

EVENTS_PER_BATCH = 200
ENTRIES_PER_BATCH = 200
BYTES_PER_BATCH = 256_000
# The events of the whole queue that tell nothing of another project.
FOR_EVERY_READER = ("hold", "resume", "sessions")


class Cursor(NamedTuple):
    """The last event and the last transcript entry that a reader has had."""

    event: int
    entry: int

    def __str__(self) -> str:
        return f"{self.event}-{self.entry}"

    @classmethod
    def latest(cls, store: Store) -> "Cursor":
        return cls(store.history.cursor(), store.transcript.cursor())

    @classmethod
    def parse(cls, store: Store, text: str) -> "Cursor":
        """A bare event id will do; entries then begin now."""
        if not (given := re.fullmatch(r"([0-9]{1,18})(?:-([0-9]{1,18}))?", text)):
            raise Invalid(f"{text[:40]!r} is not a cursor. Give the id of the last message that you had.")
        return cls(int(given[1]), int(given[2] or store.transcript.cursor()))


class Item(NamedTuple):
    cursor: Cursor
    message: dict[str, Any]


class Feed:
    """Every event, and the entries of the tasks chosen. With `project`, only what is in that folder."""

    def __init__(
        self,
        store: Store,
        summaries: Summaries,
        cursor: Cursor,
        entries: Collection[int] | Literal["all"] = (),
        project: str | None = None,
    ) -> None:
        self.cursor = cursor
        self.is_behind = False
        """Whether the last batch was full, so that more may be waiting."""
        self._store = store
        self._summaries = summaries
        self._entries = entries
        self._project = project

    def read(self) -> list[Item]:
        """The next batch, in the order of time. The cursor also moves past what is left out."""
        events = self._store.history.since(self.cursor.event, EVENTS_PER_BATCH)
        entries, more = self._next_entries()
        self.is_behind = more or len(events) == EVENTS_PER_BATCH
        if more:  # a task's end must not overtake its last words
            events = []
        rows = self._rows({event.task_id for event in events} | {entry.task_id for entry in entries})
        records: tuple[Iterable[Entry | Event], ...] = (entries, events)
        items = []
        for record in heapq.merge(*records, key=lambda record: record.at):
            row = rows.get(record.task_id)
            if isinstance(record, Event):
                self.cursor = self.cursor._replace(event=record.id)
                if row or self._concerns_reader(record):
                    change = {"type": "change", "event": record_json(record), "task": row}
                    items.append(Item(self.cursor, change))
            else:
                self.cursor = self.cursor._replace(entry=record.id)
                if row and (self._entries == "all" or record.task_id in self._entries):
                    items.append(Item(self.cursor, {"type": "entry", "entry": record_json(record)}))
        return items

    def _next_entries(self) -> tuple[list[Entry], bool]:
        """A batch of them, and whether more may be waiting."""
        transcript = self._store.transcript
        if not self._entries:
            self.cursor = self.cursor._replace(entry=transcript.cursor())
            return [], False
        count, size = transcript.measure(self.cursor.entry, ENTRIES_PER_BATCH, BYTES_PER_BATCH)
        entries = transcript.since(self.cursor.entry, count) if count else []
        return entries, count == ENTRIES_PER_BATCH or size >= BYTES_PER_BATCH

    def _rows(self, ids: set[int | None]) -> dict[int | None, dict[str, Any]]:
        if not (known := [id for id in ids if id]):
            return {}
        wanted = Filter(ids=known, project=self._project, archived=None, terminal=None)
        return {int(row.id): asdict(row) for row in self._summaries.page(wanted, len(known))}

    def _concerns_reader(self, event: Event) -> bool:
        """For an event with no row: one of the whole queue, or of a task that is gone or elsewhere."""
        if not self._project or (event.task_id is None and event.kind in FOR_EVERY_READER):
            return True
        return event.kind == "remove" and is_inside(event.data["dir"], self._project)


async def follow(feed: Feed, wakeup: Wakeup) -> AsyncGenerator[list[Item], None]:
    """Batches as they come. A wake-up with no news gives an empty one, for the reader's own chores."""
    with wakeup.subscribe() as woken:
        while True:
            woken.clear()
            yield await run_in_threadpool(feed.read)
            if not feed.is_behind:
                await woken.wait()
