"""Keeps the index current from file events, in a thread beside the runner."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sparetime.background import repeating
from sparetime.errors import SparetimeError
from sparetime.pages.sessions.index import ANNOUNCED_SINGLY, Index
from sparetime.pages.sessions.mirror import Mirror
from sparetime.tasks.queue import Queue

# A terminal that is killed leaves no file event.
TICK_MS = 1000
QUIET_MS = 100  # also how often an idle watcher wakes


@contextmanager
def tracking(queue: Queue) -> Iterator[None]:
    over = threading.Event()
    tracker = Tracker(queue, over)
    with repeating(queue.db, tracker.follow, over=over):
        yield
    with suppress(SparetimeError):
        Mirror(queue).show_working([])  # nobody would be left to say that they have stopped


class Tracker:
    def __init__(self, queue: Queue, over: threading.Event) -> None:
        self._queue = queue
        self._over = over
        self._index = Index(queue)

    def follow(self) -> None:
        """Where file events fail, repeating this falls back on sweeps."""
        self._sweep()
        self._watch()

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
            while not self._folders() and not self._over.wait(TICK_MS / 1000):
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
