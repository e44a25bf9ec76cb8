"""How much of the disk something takes, in bytes and in words."""

import os
from contextlib import suppress
from pathlib import Path


def size_on_disk(path: Path) -> int:
    """Of a file, or of a folder and all in it. It follows no link, and counts what it cannot read as 0."""
    with suppress(OSError):
        inside = os.listdir(path) if path.is_dir() and not path.is_symlink() else ()
        return path.lstat().st_blocks * 512 + sum(size_on_disk(path / name) for name in inside)
    return 0


def in_words(size: float) -> str:
    if size >= 1e9:
        return f"{size / 1e9:.1f} GB"
    return f"{size // 1e6:.0f} MB" if size >= 1e6 else f"{size // 1e3:.0f} KB"
