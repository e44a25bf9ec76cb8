"""Reads all that a page's row is made from, for many tasks in a few queries."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sparetime.model.history import Message
from sparetime.store.database import Database
from sparetime.store.tables.line import DUE_NOW
from sparetime.store.tables.task_lists import Filter, TaskLists

BATCH = 100
# A task that a page has deleted has no row until it is reopened.
VISIBLE = "NOT (archived = 1 AND EXISTS (SELECT 1 FROM marks m WHERE m.task_id = tasks.id AND m.deleted = 1))"
JOINED = (
    "tasks LEFT JOIN marks ON marks.task_id = tasks.id"
    " LEFT JOIN page_tasks ON page_tasks.task_id = tasks.id"
    " LEFT JOIN transcripts ON transcripts.task_id = tasks.id"
    " LEFT JOIN conversations ON conversations.task_id = tasks.id"
)


class StoredTask(NamedTuple):
    """The first fields are those of `Task`."""

    id: int
    state: str
    stop_reason: str | None
    detail: str | None
    title: str
    dir: str
    folder: str | None
    priority: int
    due_at: float | None
    not_before: float | None
    every: str | None
    due_now: int  # it waits for nothing but its turn
    archived: int
    model: str | None
    effort: str | None
    briefed: int
    cost_usd: float
    created_at: float
    started_at: float | None
    finished_at: float | None
    result: str | None
    prompt: str
    target: str | None
    entry: str | None
    seen: str | None
    summary: str | None  # of a terminal session
    session_id: str | None
    key: str | None  # None until it has a session
    opening: str | None  # the transcript entry of its first prompt


COMPUTED = {
    "due_now": f"CASE WHEN {DUE_NOW} THEN 1 ELSE 0 END",
    "session_id": "conversations.session_id",
    # Of the tasks that share a conversation, its id names only one.
    "key": "(SELECT CASE WHEN task_id = tasks.id THEN key ELSE tasks.uuid END"
    " FROM task_keys WHERE key = conversations.session_id)",
    "opening": "CASE WHEN briefed = 1 AND terminal = 0 THEN"
    " (SELECT data FROM entries WHERE task_id = tasks.id AND kind = 'prompt' ORDER BY id LIMIT 1) END",
}
COLUMNS = ", ".join(COMPUTED.get(name, name) for name in StoredTask._fields)


class FollowUps(NamedTuple):
    messages: list[Message]
    endings: list[tuple[float, str]]  # when each run ended, and how


def visible(db: Database, wanted: Filter, limit: int | None = None, before: int | None = None) -> list[Any]:
    """The id, state and finishing time of the tasks that pages can see. With `limit`, of the newest ones."""
    source, values = TaskLists(db).source(wanted)
    older = f" AND id < {before:d}" if before else ""
    newest = f" ORDER BY id DESC LIMIT {limit:d}" if limit else ""
    return db.rows(f"SELECT id, state, finished_at FROM {source} AND {VISIBLE}{older}{newest}", **values)


def stored_tasks(db: Database, ids: Sequence[int]) -> Iterator[tuple[StoredTask, FollowUps | None]]:
    for start in range(0, len(ids), BATCH):
        batch = ids[start : start + BATCH]
        later = _follow_ups(db, batch)
        for row in db.rows(f"SELECT {COLUMNS} FROM {JOINED} WHERE id IN (:ids)", ids=batch):
            yield StoredTask._make(row), later.get(row[0])


def _follow_ups(db: Database, ids: Sequence[int]) -> dict[int, FollowUps]:
    found: dict[int, FollowUps] = {}
    messages = f"SELECT {', '.join(Message._fields)} FROM messages WHERE kind = 'follow-up'"
    for message in map(Message._make, db.rows(f"{messages} AND task_id IN (:ids) ORDER BY id", ids=ids)):
        found.setdefault(message.task_id, FollowUps([], [])).messages.append(message)
    if found:
        ended = "SELECT task_id, ended_at, outcome FROM runs WHERE ended_at IS NOT NULL AND task_id IN (:ids)"
        for task_id, ended_at, outcome in db.rows(ended, ids=list(found)):
            found[task_id].endings.append((ended_at, outcome))
    return found
