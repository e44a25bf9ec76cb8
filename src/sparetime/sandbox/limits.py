"""Keeps a run's commands from taking all of the machine's memory or processes."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import NamedTuple

import psutil

from sparetime.sandbox.bounds import Bounds

NICENESS = 10
_SECONDS_BETWEEN_LOOKS = 1
_GB = 2**30

Commands = Callable[[], list[psutil.Process]]


class _Excess(NamedTuple):
    processes: list[psutil.Process]
    reason: str


@asynccontextmanager
async def limited(bounds: Bounds, commands: Commands, tell: Callable[[str], None]) -> AsyncIterator[None]:
    """While in the block, ends those of the `commands` that pass a limit, and says so."""

    async def watch() -> None:
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
            if excess := await asyncio.to_thread(_excess, bounds, commands):
                tell(excess.reason)
                for process in excess.processes:
                    with suppress(psutil.Error):
                        process.kill()

    watching = asyncio.create_task(watch())
    try:
        yield
    finally:
        watching.cancel()


def _excess(bounds: Bounds, commands: Commands) -> _Excess | None:
    running, most = commands(), bounds.max_processes
    if len(running) > most:
        reason = f"Its commands were ended: they ran more than {most} processes (max_processes)."
        return _Excess(running, reason)
    limit = bounds.max_memory_gb * _GB if bounds.max_memory_gb else psutil.virtual_memory().total / 2
    # The quick measure counts shared memory many times over, so the slow one has to agree.
    if sum(map(_resident, running)) <= limit or sum(map(_share, running)) <= limit:
        return None
    with suppress(psutil.Error):
        largest, used = max(running, key=_resident), f"more than {limit / _GB:.3g} GB of memory"
        return _Excess([largest], f"`{largest.name()}` was ended: the task used {used} (max_memory_gb).")
    return None


def _resident(process: psutil.Process) -> int:
    try:
        return int(process.memory_info().rss)
    except psutil.Error:
        return 0


def _share(process: psutil.Process) -> int:
    try:
        return int(getattr(process.memory_full_info(), "pss", _resident(process)))
    except psutil.Error:
        return _resident(process)
