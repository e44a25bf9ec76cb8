"""Keeps the index current from file events, in a thread beside the runner."""

import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sparetime.errors import SparetimeError
from sparetime.sessions.index import ANNOUNCED_SINGLY, Index
from sparetime.sessions.mirror import Mirror
from sparetime.tasks.queue import Queue

log = logging.getLogger(__name__)

# A terminal that is killed leaves no file event.
TICK_MS = 1000
QUIET_MS = 100  # also how often an idle watcher wakes
RETRY_SECONDS = 10


@contextmanager
def tracking(queue: Queue) -> Iterator[None]:
    over = threading.Event()
    thread = threading.Thread(target=Tracker(queue, over).run, name="sessions", daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join(5)


class Tracker:
    def __init__(self, queue: Queue, over: threading.Event) -> None:
        self._queue = queue
        self._over = over
        self._index = Index(queue)

    def run(self) -> None:
        while not self._over.is_set():
            try:
                self._sweep()
                self._watch()
            except Exception as error:  # the loop's boundary; without file events, it falls back on sweeps
                known = isinstance(error, SparetimeError | OSError)
                log.warning("Terminal sessions may be out of date: %s", error, exc_info=not known)
                self._over.wait(RETRY_SECONDS)
        with suppress(SparetimeError):
            Mirror(self._queue).show_working([])  # nobody would be left to say that they have stopped
        self._queue.db.close()

    def _folders(self) -> list[str]:
        wanted = (self._index.root, self._index.root.with_name("sessions"))
        return [str(folder) for folder in wanted if folder.is_dir()]

    def _sweep(self) -> None:
        for _ in self._index.sweep():
            if self._over.is_set():
                return
        Mirror(self._queue).follow_terminals()

    def _watch(self) -> None:
        """Returns when one of Claude Code's folders appears or goes."""
        if not (folders := self._folders()):
            while not self._folders() and not self._over.wait(0.25):
                pass
            return
        import watchfiles

        batches = watchfiles.watch(
            *folders,
            watch_filter=None,
            debounce=3 * QUIET_MS,
            step=QUIET_MS,
            stop_event=self._over,
            rust_timeout=TICK_MS,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )
        for number, changes in enumerate(batches):
            paths = {path for _, path in changes}
            transcripts = set(filter(self._index.is_transcript, paths))
            # What was written before a folder was being watched has made no event.
            unwatched = number == 0 or str(self._index.root) in map(os.path.dirname, paths)
            if unwatched or len(transcripts) > ANNOUNCED_SINGLY:
                self._sweep()
            else:
                self._take(transcripts)
            if self._folders() != folders:
                return

    def _take(self, paths: set[str]) -> None:
        present = set(filter(os.path.isfile, paths))
        self._index.read(present)
        self._index.forget(paths - present)
        Mirror(self._queue).follow_terminals()
