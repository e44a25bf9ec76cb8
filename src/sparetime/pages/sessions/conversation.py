"""A task's whole conversation, wherever it took place, and erasing it."""

import shutil
from contextlib import suppress
from itertools import count

from sparetime.claude.terminals import open_sessions
from sparetime.claude.transcripts.locations import transcripts_folder
from sparetime.claude.transcripts.records import Reader, said_in, time_of
from sparetime.claude.transcripts.summary import Summary, during
from sparetime.errors import Conflict
from sparetime.tasks.moves import operator_only
from sparetime.tasks.queue import Queue
from sparetime.tasks.records import Actor, Task
from sparetime.tasks.table import Key
from sparetime.tasks.transcript import Entry


def conversation(queue: Queue, task: Task) -> list[Entry]:
    """A terminal session's entries are numbered from 1, with those of our follow-ups in their places."""
    stored = queue.transcript.of_task(task.id)
    if not (path := _path(queue, task)):
        return stored
    runs, entries, at = queue.runs.of_task(task.id), [], task.created_at
    with suppress(OSError):
        for record in Reader(path):
            if (written := time_of(record)) and not during(runs, written):
                at = max(at, written)  # the file's order stands, whatever its clock did
                entries += [Entry(0, task.id, at, kind, data) for kind, data in said_in(record)]
    merged = sorted(entries + stored, key=lambda entry: entry.at)
    return [entry._replace(id=number) for number, entry in zip(count(1), merged)]


def whole_summary(queue: Queue, task: Task) -> Summary | None:
    """With every prompt in full, where the index keeps only the latest."""
    if path := _path(queue, task):
        with suppress(OSError):
            return Summary().take(Reader(path), queue.runs.of_task(task.id))
    return None


def erase(queue: Queue, key: Key, actor: Actor) -> Task:
    """Removes a task, and Claude Code's files of every conversation that is the task's alone."""
    operator_only(actor, "erase a transcript")
    task = queue.tasks.get(key)
    if task.host != queue.host and task.resumable:
        raise Conflict(f"The transcript of task {task.id} is on {task.host}. Erase it from there.")
    if task.state == "running" or task.session_id in open_sessions(queue.env):
        raise Conflict(f"The conversation of task {task.id} is open. Stop it or leave that terminal first.")
    names = queue.db.column(
        "SELECT key FROM task_keys WHERE task_id = :id"
        " AND NOT EXISTS (SELECT 1 FROM tasks WHERE session_id = key AND id <> :id)",
        id=task.id,
    )
    with queue.db.write():
        for file in transcripts_folder(queue.env).glob("*/*.jsonl"):
            if file.stem in names:
                file.unlink()
                shutil.rmtree(file.with_suffix(""), ignore_errors=True)  # its subagents and tool results
        queue.db.rows("DELETE FROM transcripts WHERE session_id IN (:names)", names=names)
    queue.filing.remove(task.id, actor)
    with queue.db.write():
        queue.db.rows("UPDATE events SET note = '' WHERE task_id = :id", id=task.id)
    return task


def _path(queue: Queue, task: Task) -> str | None:
    sql = "SELECT path FROM transcripts WHERE task_id = :id AND host = :host"
    return queue.db.value(sql, id=task.id, host=queue.host) if task.terminal else None
