"""A runner's identity on its machine. A restart takes the same seat, and so picks up the same runs."""

import fcntl
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from sparetime.machine import Machine
from sparetime.processes import end_marked
from sparetime.store.tables.runners import Runners


class Seat(NamedTuple):
    name: str
    mark: str  # begins the mark of every process that this runner starts


@contextmanager
def take_seat(runners: Runners, machine: Machine) -> Iterator[Seat]:
    """The first free seat, or a new one. A watchdog process cleans up if this one crashes."""
    known = sorted(
        path.stem for path in machine.home.run.glob("*.seat") if path.stem.rpartition("~")[0] == machine.host
    )
    for name in (*known, f"{machine.host}~{len(known):02}{os.urandom(4).hex()}"):
        with vacant(runners, name) as free:
            if free:
                mark = f"{name}/{os.urandom(4).hex()}/"
                with _watchdog(mark):
                    yield Seat(name, mark)
                return


@contextmanager
def vacant(runners: Runners, name: str) -> Iterator[bool]:
    """Holds a seat if nobody has it, once every process of its last holder is gone."""
    with runners.seat(name).open("a") as seat:
        if free := _lock(seat.fileno()):
            end_marked(f"{name}/")
        yield free


def _lock(seat: int) -> bool:
    """Tried a few times, because whoever asks if the seat is taken holds it for an instant."""
    for _ in range(5):
        with suppress(BlockingIOError):
            fcntl.flock(seat, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        time.sleep(0.002)
    return False


@contextmanager
def _watchdog(mark: str) -> Iterator[None]:
    command = [sys.executable, "-P", "-m", "sparetime.runner.watchdog", mark]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True):
        yield
