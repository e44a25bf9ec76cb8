"""The default driver: one file in WAL mode, with named pipes for the wake-up."""

import errno
import os
import select
import sqlite3
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from sparetime.errors import Invalid, SparetimeError, StoreDown
from sparetime.store.database import Clock, Database

LOCK_WAIT_SECONDS = 30


class PipeListener:
    """A pipe, not a socket, because a socket's path may be no longer than about 100 bytes."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / f"{os.urandom(8).hex()}.wake"
        unread = self._path.with_suffix(".new")  # a writer deletes any pipe that nobody reads
        os.mkfifo(unread, 0o600)
        self._pipe = os.open(unread, os.O_RDWR | os.O_NONBLOCK)
        unread.rename(self._path)

    def wait(self, timeout: float) -> None:
        if select.select([self._pipe], [], [], timeout)[0]:
            os.read(self._pipe, 65536)

    def close(self) -> None:
        self._path.unlink(missing_ok=True)
        os.close(self._pipe)


class Sqlite(Database):
    shared = False
    _BEGIN_READING = "BEGIN"
    _IDS_IN_JSON = "SELECT value FROM json_each({})"

    def __init__(self, path: Path, pipes: Path, clock: Clock) -> None:
        super().__init__(clock)
        self.location = str(path)
        self._pipes = pipes

    def prefer(self, index: str) -> str:
        return f"INDEXED BY {index}"

    def listen(self) -> PipeListener:
        return PipeListener(self._pipes)

    def has_table(self, name: str) -> bool:
        return bool(self.row("SELECT 1 FROM sqlite_master WHERE name = :name", name=name))

    def define(self, sql: str) -> None:
        self.rows(sql.replace("SERIAL_KEY", "INTEGER PRIMARY KEY AUTOINCREMENT"))

    def _connect(self) -> sqlite3.Connection:
        if not os.path.exists(self.location):
            self._create()
        connection = sqlite3.connect(self.location, timeout=LOCK_WAIT_SECONDS, isolation_level=None)
        connection.execute("PRAGMA foreign_keys = ON")
        return connection

    def _create(self) -> None:
        """The switch to WAL does not wait for locks, so it is made where no other process can look."""
        draft = f"{self.location}.{os.urandom(8).hex()}"
        os.close(os.open(draft, os.O_CREAT | os.O_WRONLY, 0o600))
        connection = sqlite3.connect(draft)
        connection.execute("PRAGMA journal_mode = WAL")
        connection.close()
        with suppress(FileExistsError):
            os.link(draft, self.location)
        os.unlink(draft)

    def _execute(self, connection: sqlite3.Connection, sql: str, values: Mapping[str, Any]) -> list[Any]:
        return connection.execute(sql, values).fetchall()

    def _begin(self) -> None:
        self.rows("BEGIN IMMEDIATE")

    def _commit(self) -> None:
        self.rows("COMMIT")
        for name in os.listdir(self._pipes):
            if name.endswith(".wake"):
                _poke(self._pipes / name)

    def _explain(self, error: Exception) -> SparetimeError | None:
        if isinstance(error, UnicodeEncodeError | OverflowError):
            return Invalid("That value cannot be stored: it is not valid text, or too large a number.")
        faulty = isinstance(error, OSError) or type(error) in (
            sqlite3.OperationalError,
            sqlite3.DatabaseError,
        )
        if faulty and getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_ERROR:
            return StoreDown(f"Cannot use {self.location}: {error}. Check that file and its disk.")
        return None


def _poke(path: Path) -> None:
    try:
        with open(os.open(path, os.O_WRONLY | os.O_NONBLOCK), "wb", buffering=0) as pipe:
            pipe.write(b".")
    except OSError as error:
        if error.errno == errno.ENXIO:  # its reader has died
            path.unlink(missing_ok=True)
