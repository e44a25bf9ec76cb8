"""Reads a folder of task files into the queue."""

import os
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple, TypeVar

from sparetime.agent_tasks.arrivals import Arrival, Arrivals
from sparetime.agent_tasks.files import agent_files, worker_files, yaml_text
from sparetime.agent_tasks.files.exported_settings import with_settings
from sparetime.errors import Invalid, SparetimeError, StoreDown
from sparetime.machine import Machine
from sparetime.model.actor import OPERATOR
from sparetime.model.handoff import Document
from sparetime.model.states import State
from sparetime.model.task import Task
from sparetime.store.store import Store

FOLDERS = (*agent_files.PLACES, "dead-letters", *worker_files.FOLDERS)
# One transaction takes this many, so that a runner never waits long for the write lock.
BATCH = 500
MAX_PARSERS = 4

T = TypeVar("T")
Progress = Callable[[str, int, int], None]
"""Hears what is being done, how much of it is, and how much there is."""


class Problem(NamedTuple):
    file: str
    why: str


class Imported(NamedTuple):
    added: int
    known: int  # were in the queue already, and are left as they are
    problems: list[Problem]


class Found(NamedTuple):
    path: Path
    arrival: Arrival


def import_folder(store: Store, machine: Machine, source: Path, progress: Progress) -> Imported:
    arrivals, problems = Arrivals(store, machine), list[Problem]()
    paths, found = _task_files(source), dict[str, Found]()
    for done, (path, parsed) in enumerate(zip(paths, _parse_all(paths), strict=True)):
        progress("Reading", done, len(paths))
        try:
            arrival = arrivals.checked(_arrival(machine, path, parsed))
            if twin := found.get(arrival.columns["uuid"]):
                raise Invalid(f"It has the same id as {twin.path}.")
            found[arrival.columns["uuid"]] = Found(path, arrival)
        except StoreDown:
            raise
        except SparetimeError as error:
            problems.append(Problem(str(path), str(error)))
    line = sorted(found.values(), key=lambda each: each.arrival.columns["created_at"])
    front, added, done = store.tasks.back_of_line(), 0, 0
    for rank, each in enumerate(line):
        each.arrival.columns["position"] = front + rank / len(line)
    for batch in _batches(line):
        progress("Storing", done, len(line))
        added += _store(store, arrivals, batch, problems)
        done += len(batch)
    return Imported(added, len(line) - added, problems)


def _task_files(source: Path) -> list[Path]:
    if source.is_file():
        return [source]
    if not source.is_dir():
        raise Invalid(f"The folder {str(source)[:200]!r} does not exist. Name a folder of task files.")
    if (source / "queue").is_dir():  # queue-worker's checkout
        source /= "queue"
    paths = [
        folder / name
        for folder in (source / name for name in FOLDERS)
        if folder.is_dir()
        for name in sorted(os.listdir(folder))
        if name.lower().endswith((".yml", ".yaml")) and not name.startswith(".")
    ]
    if not paths:
        raise Invalid(f"{source} holds no .yml or .yaml files. Name a folder of task files.")
    return paths


def _parse_all(paths: list[Path]) -> Iterator[Document | Invalid]:
    """Parsing is half of an import's time, so a large one spreads it over the cores."""
    if len(paths) <= BATCH:
        yield from map(_parse, paths)
        return
    workers = min(os.cpu_count() or 1, MAX_PARSERS)
    with ProcessPoolExecutor(
        workers, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)
    ) as pool:
        yield from pool.map(_parse, paths, chunksize=100)


def _parse(path: Path) -> Document | Invalid:
    try:
        given = yaml_text.read(path)
        return given if worker_files.is_one(given) else agent_files.checked(given)
    except Invalid as error:
        return error


def _arrival(machine: Machine, path: Path, parsed: Document | Invalid) -> Arrival:
    if isinstance(parsed, Invalid):
        raise parsed
    if worker_files.is_one(parsed):
        return worker_files.arrival(parsed, path.parent.name, path.stat().st_mtime)
    return with_settings(agent_files.arrival(machine, parsed, path.parent.name), parsed)


def _batches(line: list[Found]) -> Iterator[list[Found]]:
    """Tasks with dependencies come last and together, so that none is ever in the queue without them."""
    free = [each for each in line if not each.arrival.draft.depends_on]
    yield from _parts(free)
    yield [each for each in line if each.arrival.draft.depends_on]


def _parts(items: list[T]) -> Iterator[list[T]]:
    return (items[start : start + BATCH] for start in range(0, len(items), BATCH))


def _store(store: Store, arrivals: Arrivals, batch: list[Found], problems: list[Problem]) -> int:
    with store.write():
        uuids = [each.arrival.columns["uuid"] for each in batch]
        known = {uuid for part in _parts(uuids) for uuid in store.tasks.known_uuids(part)}
        new = [each for each in batch if each.arrival.columns["uuid"] not in known]
        ids = arrivals.enter_all([each.arrival for each in new], OPERATOR)
        for task_id, (path, arrival) in zip(ids, new, strict=True):
            if arrival.draft.depends_on and (why := _depend(store, store.tasks.get(task_id), arrival)):
                problems.append(Problem(str(path), why))
    return len(ids)


def _depend(store: Store, task: Task, arrival: Arrival) -> str | None:
    """What went wrong, if anything. Then the task waits for Start, rather than run too early."""
    keys = arrival.draft.depends_on
    parents = {key: store.tasks.find(agent_files.uuid_of(key)) for key in keys}
    missing = [key[:80] for key, parent in parents.items() if not parent]
    why = f"It depends on {', '.join(missing[:5])}, which is not here." if missing else None
    try:
        store.dependencies.set(task.id, [parent for parent in parents.values() if parent])
    except Invalid as error:
        why = str(error)
    if not why or task.state != State.PENDING:
        return None
    store.tasks.change(task.id, OPERATOR, "note", why, start="manual")
    return f"{why} It was imported as task {task.id}, which waits for `sparetime start {task.id}`."
