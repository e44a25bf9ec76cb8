"""Watches the disks that runs write to, and stops the task that fills one."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sparetime.claude.endings import Ending
from sparetime.claude.session.live_run import LiveRun
from sparetime.errors import SparetimeError
from sparetime.home import Home
from sparetime.machine import Machine
from sparetime.model.hold import HoldKind
from sparetime.model.states import StopReason
from sparetime.model.transitions import Transition
from sparetime.sizes import in_words
from sparetime.store import reserve
from sparetime.store.reserve import free_bytes
from sparetime.store.store import Store
from sparetime.workspace.folders import delete
from sparetime.workspace.git.command import listed

LEAST_FREE_BYTES = 100_000_000
RESERVE_BELOW_BYTES = 10_000_000_000
LEAST_TO_BLAME_BYTES = 10_000_000
SECONDS_BETWEEN_MEASURES = 15


def disk_problem(home: Home) -> str | None:
    return _problem(home.data, free_bytes(home.data))


def review_disk(store: Store, machine: Machine, is_held: bool) -> None:
    """A full disk shows as a hold even while no task wants to start."""
    _keep_reserve(machine.home)
    problem = disk_problem(machine.home)
    if is_held and not problem:
        store.holds.lift(HoldKind.DISK, machine.site)
    elif problem and not is_held and not store.runs.live():  # a run may yet give the room back
        store.holds.place(HoldKind.DISK, machine.site, problem)


def _keep_reserve(home: Home) -> None:
    """A disk with plenty of room needs none yet."""
    if LEAST_FREE_BYTES + reserve.SIZE < free_bytes(home.data) < RESERVE_BELOW_BYTES:
        reserve.fill(home.data)


@dataclass
class _Seen:
    run_id: int
    free: dict[Path, int]  # when the run began
    measured_at: float = 0


class DiskWatch:
    """Reading a disk's free space costs nothing. A task's own files are measured only once much is gone."""

    def __init__(self) -> None:
        self._seen: dict[int, _Seen] = {}  # by task

    def __call__(self, live: LiveRun) -> Ending | None:
        """Why the run must stop: it has taken too much, or something else has and it pauses."""
        task, home = live.task, live.machine.home
        _keep_reserve(home)
        folders = [home.data, Path(task.dir)] if task.in_place and os.path.isdir(task.dir) else [home.data]
        free = {folder: free_bytes(folder) for folder in folders}
        seen = self._seen.get(task.id)
        if not seen or seen.run_id != live.run.id:
            seen = self._seen[task.id] = _Seen(live.run.id, free)
        gone = max(seen.free.get(folder, left) - left for folder, left in free.items())
        problem = next(filter(None, map(_problem, free, free.values())), None)
        limit = live.machine.config.max_disk_gb * 1e9
        if not problem and (gone < limit or time.monotonic() < seen.measured_at + SECONDS_BETWEEN_MEASURES):
            return None
        written, seen.measured_at = _written(live), time.monotonic()
        if written >= limit:
            return _stopped(f"It wrote {in_words(written)}, which is more than max_disk_gb allows.")
        if problem and written >= max(LEAST_TO_BLAME_BYTES, gone / 3):
            return _stopped(f"It filled the disk by writing {in_words(written)}.")
        if held := _problem(home.data, free[home.data]):
            return Ending(Transition.PAUSE, StopReason.DISK, held)
        return _stopped(f"The disk of {task.dir} is full.") if problem else None


def give_back_room(live: LiveRun, ending: Ending) -> Ending:
    """For a task that was stopped for what it wrote: deletes the bulk, so that the rest can be saved."""
    delete(live.home / "scratch")
    deleted: list[str] = []
    if workspace := live.runner.workspaces.of(live.task):
        reserve.draw_if_needed(live.machine.home.data)
        with suppress(SparetimeError, OSError):  # the save that follows says what is wrong
            deleted = workspace.drop_bulk()
    said = f" These were deleted: {listed(deleted)}." if deleted else ""
    advice = f" Make room and retry, or tell the agent what to do with `sparetime send {live.task.id}`."
    return ending._replace(detail=f"{ending.detail}{said}{advice}")


def _problem(folder: Path, free: int) -> str | None:
    if free >= LEAST_FREE_BYTES:
        return None
    return f"The disk of {folder} has only {in_words(free)} free. Make room, and work goes on."


def _stopped(detail: str) -> Ending:
    return Ending(Transition.STALL, StopReason.DISK, detail)


def _written(live: LiveRun) -> int:
    """The room taken by the task's files that have changed in this run."""
    folders = [live.home, Path(live.task.dir)] if live.task.in_place else [live.home]
    files = (file for folder in folders for file in _files(folder))
    return sum(file.st_blocks * 512 for file in files if file.st_ctime >= live.run.started_at - 1)


def _files(folder: Path) -> Iterator[os.stat_result]:
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                yield os.lstat(os.path.join(parent, name))
