"""A task's whole conversation, wherever it took place, and erasing it."""

from contextlib import suppress
from itertools import count

from sparetime.claude.terminals import open_sessions
from sparetime.claude.transcripts.locations import delete_transcripts, history_naming
from sparetime.claude.transcripts.records import Reader, said_in, time_of
from sparetime.claude.transcripts.summary import Summary, during
from sparetime.errors import Conflict
from sparetime.machine import Machine
from sparetime.model.actor import Actor, operator_only
from sparetime.model.history import Entry
from sparetime.model.states import State
from sparetime.model.task import Key, Task
from sparetime.queue.archive import Archive
from sparetime.store.store import Store
from sparetime.store.tables.transcripts import Transcripts


def conversation(store: Store, machine: Machine, task: Task) -> list[Entry]:
    """A terminal session's entries are numbered from 1, with those of our follow-ups in their places."""
    stored = store.transcript.of_task(task.id)
    if not (path := _path(store, machine, task)):
        return stored
    runs, entries, at = store.runs.of_task(task.id), [], task.created_at
    with suppress(OSError):
        for record in Reader(path):
            if (written := time_of(record)) and not during(runs, written):
                at = max(at, written)  # the file's order stands, whatever its clock did
                entries += [Entry(0, task.id, at, kind, data) for kind, data in said_in(record)]
    merged = sorted(entries + stored, key=lambda entry: entry.at)
    return [entry._replace(id=number) for number, entry in zip(count(1), merged)]


def whole_summary(store: Store, machine: Machine, task: Task) -> Summary | None:
    """With every prompt in full, where the index keeps only the latest."""
    if path := _path(store, machine, task):
        with suppress(OSError):
            return Summary().take(Reader(path), store.runs.of_task(task.id))
    return None


def erase(store: Store, machine: Machine, archive: Archive, key: Key, actor: Actor) -> str:
    """Removes a task, and Claude Code's files of every conversation that is the task's alone.

    Returns a sentence on what is left, if anything is.
    """
    operator_only(actor, "erase a transcript")
    task = store.tasks.get(key)
    if task.host != machine.host and task.conversation.resumable:
        raise Conflict(f"The transcript of task {task.id} is on {task.host}. Erase it from there.")
    if task.state == State.RUNNING or task.conversation.session_id in open_sessions(machine.env):
        raise Conflict(f"The conversation of task {task.id} is open. Stop it or leave that terminal first.")
    names = store.tasks.own_names(task.id)
    delete_transcripts(machine.env, names)
    Transcripts(store.db, machine.host).forget_everywhere(names)
    archive.remove(task.id, actor)
    # Every open Claude Code appends to that file, so rewriting it could lose other sessions' lines.
    if history := history_naming(machine.env, names):
        return f"What you typed is still in Claude Code's own history, {history}. Delete those lines by hand."
    return ""


def _path(store: Store, machine: Machine, task: Task) -> str | None:
    indexed = Transcripts(store.db, machine.host).of_task(task.id) if task.terminal else None
    return indexed.path if indexed else None
