"""A file that keeps room for the store, so that `cancel`, `pause` and `status` work on a full disk."""

import os
from contextlib import suppress
from pathlib import Path

FILE = "reserve"
SIZE = 16_000_000
# It is given back in parts, as whatever fills the disk may still be at it.
PART = 2_000_000


def free_bytes(folder: Path) -> int:
    disk = os.statvfs(folder)
    return disk.f_bavail * disk.f_frsize


def fill(folder: Path) -> None:
    with suppress(OSError), (folder / FILE).open("ab") as file:
        file.write(os.urandom(max(0, SIZE - file.tell())))  # a file system may store zeros in no room at all


def draw_if_needed(folder: Path) -> None:
    with suppress(OSError):
        if free_bytes(folder) < PART // 2:
            os.truncate(folder / FILE, max(0, (folder / FILE).stat().st_size - PART))
