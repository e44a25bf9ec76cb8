"""The default driver: one file in WAL mode, with named pipes for the wake-up."""

import errno
import os
import select
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from sparetime.errors import Invalid, SparetimeError, StoreDown, Unavailable
from sparetime.store import reserve
from sparetime.store.database import Clock, Database

OLDEST_VERSION = (3, 35)  # for RETURNING
LOCK_WAIT_SECONDS = 30
QUICK_TO_REWRITE_BYTES = 16_000_000
# A server has a connection for each of a dozen threads, and the system caches the file for them all.
CACHE_KILOBYTES = 256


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
    dialect = "sqlite"
    shared = False
    _BEGIN_READING = "BEGIN"
    _IDS_IN_JSON = "SELECT value FROM json_each({})"

    def __init__(self, path: Path, pipes: Path, clock: Clock) -> None:
        super().__init__(clock)
        if sqlite3.sqlite_version_info < OLDEST_VERSION:
            raise _unfit(f"is version {sqlite3.sqlite_version}")
        self.location = str(path)
        self._folder = path.parent
        self._pipes = pipes

    def prefer(self, index: str) -> str:
        return f"INDEXED BY {index}"

    def listen(self) -> PipeListener:
        return PipeListener(self._pipes)

    def has_table(self, name: str) -> bool:
        return bool(self.row("SELECT 1 FROM sqlite_master WHERE name = :name", name=name))

    def script(self, sql: str) -> None:
        """One statement at a time, because `executescript` would commit."""
        sql = sql.replace("SERIAL_KEY", "INTEGER PRIMARY KEY AUTOINCREMENT")
        statement = ""
        for part in sql.replace("TASK_KEY", "INTEGER PRIMARY KEY").split(";"):
            statement += part + ";"
            if sqlite3.complete_statement(statement):  # not at a `;` in a text, a comment or a trigger
                self.rows(statement)
                statement = ""
        self.rows(statement)

    @contextmanager
    def changing_schema(self) -> Iterator[None]:
        # With keys enforced, dropping a table deletes the rows that refer to it. The pragma does nothing
        # inside a transaction, so it comes first.
        self.rows("PRAGMA foreign_keys = OFF")
        try:
            with self.write():
                last_ids = self._last_ids()
                yield
                self._keep_ids_unused(last_ids)
                if broken := self.row("PRAGMA foreign_key_check"):
                    raise Unavailable(
                        f"Cannot upgrade {self.location}: a row of {broken[0]} would refer to a missing "
                        f"row of {broken[2]}. Nothing was changed, and the earlier Sparetime still opens it."
                    )
        finally:
            self.close()  # the next connection enforces them again

    def keep_copy(self, label: str) -> None:
        draft = f"{self.location}.{label}.partial"
        os.close(os.open(draft, os.O_CREAT | os.O_WRONLY | os.O_TRUNC, 0o600))
        try:
            with closing(sqlite3.connect(self.location)) as source, closing(sqlite3.connect(draft)) as copy:
                source.backup(copy)
        except sqlite3.Error as error:
            os.unlink(draft)
            raise StoreDown(
                f"Cannot copy {self.location} before its upgrade: {error}. Check its disk."
            ) from error
        os.replace(draft, f"{self.location}.{label}")

    def size(self) -> int:
        return int(self.value("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"))

    def compact(self) -> None:
        self.rows("INSERT INTO task_words (task_words) VALUES ('optimize')")  # drops removed tasks' letters
        self.rows("PRAGMA temp_store = FILE")  # for the copy of the whole database
        self.rows("VACUUM")
        self._empty_log()

    def wipe_deleted(self) -> None:
        """`secure_delete` has zeroed the rows, but a scrap of one can stay where a page was rearranged."""
        with suppress(StoreDown):  # a full disk must not fail the removal that frees it
            self.compact() if self.size() < QUICK_TO_REWRITE_BYTES else self._empty_log()

    def _empty_log(self) -> None:
        """The write-ahead log holds earlier versions of pages. A long read puts this off."""
        self.rows("PRAGMA busy_timeout = 1000")  # writers wait for as long as this does
        try:
            self.rows("PRAGMA wal_checkpoint(TRUNCATE)")
        finally:
            self.close()

    def _last_ids(self) -> list[Any]:
        return self.rows("SELECT name, seq FROM sqlite_sequence") if self.has_table("sqlite_sequence") else []

    def _keep_ids_unused(self, last_ids: list[Any]) -> None:
        """A rebuilt table would go on from its highest id, and so use the ids of removed rows again."""
        now = dict(self._last_ids())
        for table, last in last_ids:
            if self.has_table(table) and now.get(table, 0) < last:
                self.rows("DELETE FROM sqlite_sequence WHERE name = :table", table=table)
                self.rows("INSERT INTO sqlite_sequence VALUES (:table, :last)", table=table, last=last)

    def _connect(self) -> sqlite3.Connection:
        reserve.draw_if_needed(self._folder)
        if not os.path.exists(self.location):
            self._create()
        connection = sqlite3.connect(self.location, timeout=LOCK_WAIT_SECONDS, isolation_level=None)
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute(f"PRAGMA cache_size = -{CACHE_KILOBYTES}")
        connection.execute("PRAGMA temp_store = MEMORY")  # an insert's undo record would spill to a file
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
        reserve.draw_if_needed(self._folder)
        self.rows("BEGIN IMMEDIATE")

    def _commit(self) -> None:
        self.rows("COMMIT")
        for name in os.listdir(self._pipes):
            if name.endswith(".wake"):
                _poke(self._pipes / name)

    def _explain(self, error: Exception) -> SparetimeError | None:
        if isinstance(error, UnicodeEncodeError | OverflowError):
            return Invalid("That value cannot be stored: it is not valid text, or too large a number.")
        if str(error) in ("no such module: fts5", "no such table: json_each"):
            return _unfit("was built without FTS5 or JSON")
        faulty = isinstance(error, OSError) or type(error) in (
            sqlite3.OperationalError,
            sqlite3.DatabaseError,
        )
        if faulty and getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_ERROR:
            return StoreDown(f"Cannot use {self.location}: {error}. Check that file and its disk.")
        return None


def _unfit(fault: str) -> Unavailable:
    oldest = ".".join(map(str, OLDEST_VERSION))
    return Unavailable(
        f"The SQLite in this Python {fault}, and Sparetime needs {oldest} or later, with FTS5 and JSON. "
        "Install Sparetime with another Python, such as one from `uv python install`."
    )


def _poke(path: Path) -> None:
    try:
        with open(os.open(path, os.O_WRONLY | os.O_NONBLOCK), "wb", buffering=0) as pipe:
            pipe.write(b".")
    except OSError as error:
        if error.errno == errno.ENXIO:  # its reader has died
            path.unlink(missing_ok=True)
