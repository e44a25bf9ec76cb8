"""The SQLite file in which DBOS keeps one runner's progress through its runs.

It holds nothing that the store lacks. Without it, a run that was under way is paused and begins again.
"""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any


class Connection(sqlite3.Connection):
    """Waits for no disk flush. After a power cut the last steps are repeated, as any step may be."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.execute("PRAGMA synchronous = NORMAL")


def is_damaged(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(path)) as connection:
            return bool(connection.execute("PRAGMA quick_check").fetchone() != ("ok",))
    except sqlite3.DatabaseError:
        return True


def delete(path: Path) -> None:
    for suffix in ("", "-wal", "-shm"):
        Path(f"{path}{suffix}").unlink(missing_ok=True)


def prepare(path: Path) -> str:
    """Returns the file's URL."""
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA journal_mode = WAL")  # which a power cut cannot damage
    return f"sqlite:///{path}"
