"""Finds and ends a run's processes by a mark in their environment.

A mark survives new sessions and double forks, and unlike a stored process id it cannot be reused.
macOS does not show the environment of Apple's own programs, so there a run's shell also holds a file open
whose name is the mark, and what it starts inherits that.
"""

import os
import sys
import time
from contextlib import suppress
from functools import partial
from urllib.parse import quote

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
    for pid in filter(partial(_may_be_marked, prefix), psutil.pids()):
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if _is_marked(process, prefix):
                found.add(process)
                found.update(process.children(recursive=True))
    return list(filter(_runs, found))


def mark_file_name(mark: str) -> str:
    return f"{MARK}={quote(mark, safe='')}"


def _may_be_marked(prefix: str, pid: int) -> bool:
    """A first look that takes a fifth of psutil's time. Every step of a run sweeps all processes."""
    if sys.platform != "linux":
        return True
    with suppress(OSError), open(f"/proc/{pid}/environ", "rb", buffering=0) as file:
        return not (env := file.read()) or os.fsencode(f"{MARK}={prefix}") in env
    return False


def _is_marked(process: psutil.Process, prefix: str) -> bool:
    with suppress(SystemError):  # psutil raises this on macOS for some processes
        if env := process.environ():
            return MARK in env and env[MARK].startswith(prefix)
    return any(f"/{mark_file_name(prefix)}" in file.path for file in process.open_files())


def _runs(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
