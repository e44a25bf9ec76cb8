"""Finds and ends a run's processes by a mark in their environment.

A mark survives new sessions and double forks, and unlike a stored process id it cannot be reused.
"""

import time
from contextlib import suppress

import psutil

MARK = "SPARETIME_RUN"
TERM_GRACE_SECONDS = 0.7


def end_marked(prefix: str) -> None:
    """Returns once nothing is left: SIGTERM first, then SIGKILL."""
    doomed = marked(prefix)
    for process in doomed:
        with suppress(psutil.Error):
            process.terminate()
    deadline = time.monotonic() + TERM_GRACE_SECONDS
    while any(map(_runs, doomed)) and time.monotonic() < deadline:
        time.sleep(0.01)
    # A process stuck in the kernel cannot be helped, so the rounds are counted.
    for _ in range(100):
        if not doomed or not (doomed := list(filter(_runs, doomed)) + marked(prefix)):
            return
        for process in doomed:
            with suppress(psutil.Error):
                process.kill()
        time.sleep(0.01)


def marked(prefix: str) -> list[psutil.Process]:
    """The processes whose mark begins with `prefix`, and those of their descendants that dropped it."""
    found = set()
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if process.environ().get(MARK, "").startswith(prefix):
                found.add(process)
                found.update(process.children(recursive=True))
    return list(filter(_runs, found))


def _runs(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
