"""Keeps the files of the watched folder and their tasks alike. The queue is the truth."""

import errno
import fcntl
import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sparetime.agent_tasks import projection
from sparetime.agent_tasks.arrivals import Arrivals
from sparetime.agent_tasks.files import agent_files, file_rules, yaml_text
from sparetime.core import Queue
from sparetime.errors import Conflict, Invalid, SparetimeError, StoreDown
from sparetime.model.handoff import Document
from sparetime.model.task import Task
from sparetime.store.store import Store
from sparetime.store.tables.handoffs import Handoffs
from sparetime.store.tables.task_files import Link, TaskFiles

log = logging.getLogger(__name__)

# Only the first counts, but whoever saves the second should hear why nothing happens.
ENDINGS = (".yml", ".yaml")
# Another program has the lock, or the disk is full. The file is tried again in a moment.
PASSING = (errno.EWOULDBLOCK, errno.ENOSPC, errno.EDQUOT)


class WatchedFolder:
    def __init__(self, queue: Queue, folder: Path) -> None:
        self._queue = queue
        self._folder = folder
        self._name = f"{queue.machine.host}:{folder}"
        self._links = TaskFiles(queue.store.db, self._name)
        self._first_watch = first_watch(queue.store, queue.machine.host, folder)
        self._cursor: int = queue.store.memos.get(f"written:{self._name}", 0)
        self._refused: dict[str, str] = {}  # the stamp of each file that has been complained of
        self.put_off: set[str] = set()

    def scan(self) -> None:
        """Takes in all that changed while nobody watched."""
        links = {link.path: link.stamp for link in self._links.all()}
        self.take(name for name in _names(self._folder) if links.get(name) != self._stamp(name))

    def take(self, names: Iterable[str]) -> None:
        arrivals = Arrivals(self._queue.store, self._queue.machine)
        for name in sorted(names):
            with self._guarded(name):
                if (stamp := self._stamp(name)) and stamp != self._refused.get(name):
                    self._take(name, arrivals)

    def write_back(self) -> None:
        """Brings the file of every task that has changed up to date."""
        if (latest := self._queue.store.history.cursor()) == self._cursor:
            return
        links = self._links.changed(self._cursor, latest)
        for link in links:
            with self._guarded(link.path):
                self._refresh(link)
        if not any(link.path in self.put_off for link in links):
            self._cursor = latest
            if links:  # or else it is not worth a write, which wakes every listener once more
                self._queue.store.memos.set(f"written:{self._name}", latest)

    def _take(self, name: str, arrivals: Arrivals) -> None:
        if any(link.stamp == self._stamp(name) for link in self._links.at(name)):
            return
        id = self._read(name)["id"]
        with self._locked(id):
            document = self._read(name)
            if task := self._queue.store.tasks.find(agent_files.uuid_of(id)):
                self._check_belongs(name, task)
                self._absorb(name, task, document)
            else:
                old = (self._folder / name).lstat().st_ctime_ns <= self._first_watch
                arrival = arrivals.checked(file_rules.gated(self._queue, document, old))
                task = arrivals.enter(arrival, file_rules.writer(document).actor)
            self._write(task.id, name, document)

    def _refresh(self, link: Link) -> None:
        task, stamp = self._queue.store.tasks.find(link.task_id), self._stamp(link.path)
        if not task and stamp == link.stamp:
            self._move(link.path, "archive")
        if not task or not stamp:  # a file that someone took away stays away
            return
        with self._locked(projection.project(self._queue.store, task)["id"]):
            stamp, document = self._stamp(link.path), self._read(link.path)
            if agent_files.uuid_of(document["id"]) != task.uuid:
                return
            if not any(each.stamp == stamp for each in self._links.of_task(task.id)):
                self._absorb(link.path, task, document)
            self._write(task.id, link.path, document)

    def _check_belongs(self, name: str, task: Task) -> None:
        """Or else whoever can write a file could read and finish any task, by naming it."""
        if "id" not in Handoffs(self._queue.store.db).get(task.id).document:
            raise Invalid(f"It has the id of task {task.id}, which came another way. Give it a new id.")
        for link in self._links.of_task(task.id):
            if link.path != name and self._stamp(link.path):
                raise Invalid(f"It has the same id as {link.path}. Give it a new id.")

    def _absorb(self, name: str, task: Task, document: Document) -> None:
        if why := file_rules.absorb(self._queue, task, document):
            log.warning("The status in %r is put back. %s", str(self._folder / name), why)

    def _write(self, task_id: int, name: str, written: Document) -> None:
        queue = self._queue
        task = queue.store.tasks.get(task_id)
        if agent_files.checked(document := projection.project(queue.store, task)) != written:
            yaml_text.write(self._folder / name, document)
        name = self._move(name, agent_files.place_of(task))
        self._links.save(Link(task_id, name, self._stamp(name) or ""))

    def _move(self, name: str, place: str) -> str:
        moved = os.path.join(place, os.path.basename(name))
        if moved != name:
            (self._folder / place).mkdir(exist_ok=True)
            if self._stamp(moved):
                raise Conflict(f"It belongs at {moved}, where there is a file already. Move that one away.")
            (self._folder / name).rename(self._folder / moved)
        return moved

    def _read(self, name: str) -> Document:
        if not name.endswith(".yml"):
            raise Invalid("Only *.yml files count here. Rename it.")
        if (self._folder / name).is_symlink():
            raise Invalid("It is a link. Put the file itself here.")
        return agent_files.checked(yaml_text.read(self._folder / name))

    def _stamp(self, name: str) -> str | None:
        try:
            facts = os.lstat(self._folder / name)
        except FileNotFoundError:
            return None
        return f"{facts.st_ino}:{facts.st_mtime_ns}:{facts.st_size}"

    @contextmanager
    def _locked(self, id: str) -> Iterator[None]:
        """The lock that every writer of these files takes. One that is held must not hold up the rest."""
        (self._folder / ".locks").mkdir(exist_ok=True)
        lock = os.open(self._folder / ".locks" / f"{id}.lock", os.O_CREAT | os.O_RDWR | os.O_NOFOLLOW, 0o666)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            yield
        finally:
            os.close(lock)

    @contextmanager
    def _guarded(self, name: str) -> Iterator[None]:
        """One bad file is named once, and stops no other."""
        self.put_off.discard(name)
        try:
            yield
        except StoreDown:
            raise
        except (SparetimeError, OSError) as error:
            if getattr(error, "errno", None) in PASSING:
                self.put_off.add(name)
            elif (stamp := self._stamp(name)) and stamp != self._refused.get(name):
                self._refused[name] = stamp
                log.warning("%r is left as it is. %s", str(self._folder / name), error)


def first_watch(store: Store, host: str, folder: Path) -> int:
    """When the newest file had last changed as the folder was first seen, by the file system's own clock."""
    memo = f"watched:{host}:{folder}"
    if (newest := store.memos.get(memo)) is None:
        newest = 0
        for name in _names(folder):
            with suppress(FileNotFoundError):
                newest = max(newest, (folder / name).lstat().st_ctime_ns)
        store.memos.set(memo, newest)
    return int(newest)


def _names(folder: Path) -> list[str]:
    return [name for name in os.listdir(folder) if name.endswith(ENDINGS)]
