"""Keeps the index current from file events, in a thread beside the runner."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sparetime.background import repeating
from sparetime.claude.paths import live_sessions_folder
from sparetime.errors import SparetimeError
from sparetime.machine import Machine
from sparetime.pages.sessions.index import ANNOUNCED_SINGLY, Index
from sparetime.pages.sessions.mirror import Mirror
from sparetime.store.store import Store

# A terminal that is killed leaves no file event.
TICK_MS = 1000
QUIET_MS = 100  # also how often an idle watcher wakes


@contextmanager
def tracking(store: Store, machine: Machine) -> Iterator[None]:
    over = threading.Event()
    tracker = Tracker(store, machine, over)
    with repeating(store.db, tracker.follow, over=over):
        yield
    with suppress(SparetimeError):
        Mirror(store, machine).show_working([])  # nobody would be left to say that they have stopped


class Tracker:
    def __init__(self, store: Store, machine: Machine, over: threading.Event) -> None:
        self._store = store
        self._machine = machine
        self._over = over
        self._index = Index(store, machine)
        self._restarting = self._index.is_built()

    def follow(self) -> None:
        """Where file events fail, repeating this falls back on sweeps."""
        # Each watch begins with a sweep, a tick later. After a restart, that one is enough.
        if not (self._restarting and self._folders()):
            self._sweep()
        self._restarting = False
        self._watch()

    def _folders(self) -> list[str]:
        wanted = (self._index.root, live_sessions_folder(self._machine.env))
        return [str(folder) for folder in wanted if folder.is_dir()]

    def _sweep(self) -> None:
        for _ in self._index.sweep():
            if self._over.is_set():
                return
        Mirror(self._store, self._machine).follow_terminals()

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
        Mirror(self._store, self._machine).follow_terminals()
