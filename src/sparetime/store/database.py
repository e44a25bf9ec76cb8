"""What every driver offers: plain SQL with `:named` values, one write lock, and a wake-up."""

import threading
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import lru_cache
from typing import Any, Protocol

from sparetime.credentials import Masker
from sparetime.errors import SparetimeError, StoreDown

Clock = Callable[[], float]

FEW_ITEMS = 10


class Listener(Protocol):
    """Hears of writes by any process. A wake-up is only a hint, so always wait with a timeout."""

    def wait(self, timeout: float) -> None: ...

    def close(self) -> None: ...


class _ThreadState(threading.local):
    connection: Any = None
    begun = False
    afterwards: list[Callable[[], object]]

    def close(self) -> None:
        connection, self.connection = self.connection, None
        if connection is not None:
            connection.close()


class Database(ABC):
    """Safe to share between threads: each gets its own connection."""

    dialect: str
    """The name by which a migration's step is meant for this database alone."""

    shared: bool
    """Whether other machines can use this database too."""

    location: str
    """Where it is, in words that are safe to print."""

    ports: tuple[int, ...] = ()
    _BEGIN_READING: str
    _IDS_IN_JSON: str

    def __init__(self, clock: Clock) -> None:
        self.now = clock
        self.mask = Masker()
        """For what agents and commands say, before it is stored."""
        self._thread = _ThreadState()
        # SQLite folds its log into the file when the last connection closes. Left open, the log only grows.
        weakref.finalize(self, self._thread.close)

    def rows(self, sql: str, /, **values: Any) -> list[Any]:
        """Runs one statement. A list or tuple stands for its items, as in `id IN (:ids)`."""
        for name, items in list(values.items()):
            if isinstance(items, list | tuple):
                listed, bound = self._spread(name, items)
                sql, values = sql.replace(f"(:{name})", f"({listed})"), values | bound
        return self._run(sql, values)

    def row(self, sql: str, /, **values: Any) -> Any:
        return next(iter(self.rows(sql, **values)), None)

    def value(self, sql: str, /, **values: Any) -> Any:
        row = self.row(sql, **values)
        return None if row is None else row[0]

    def column(self, sql: str, /, **values: Any) -> list[Any]:
        return [row[0] for row in self.rows(sql, **values)]

    def insert(self, table: str, /, **values: Any) -> int:
        """Adds a row to a table with an `id`, and returns that id."""
        return int(self._run(_insertion(table, *values) + " RETURNING id", values)[0][0])

    def update(self, table: str, id: int, key: str = "id", /, **values: Any) -> None:
        changes = ", ".join(f"{name} = :{name}" for name in values)
        self.rows(f"UPDATE {table} SET {changes} WHERE {key} = :id", id=id, **values)

    def upsert(self, table: str, key: str, /, **values: Any) -> None:
        self._run(_upsertion(table, key, *values), values)

    def write(self) -> AbstractContextManager[None]:
        """One transaction under the store's single write lock, so ids are committed in order. It nests."""
        return self._transaction(self._begin, self._commit)

    def snapshot(self) -> AbstractContextManager[None]:
        """Queries that see one moment, and keep no writer waiting. Nothing may be written in it."""
        return self._transaction(lambda: self.rows(self._BEGIN_READING), lambda: self.rows("COMMIT"))

    def after_commit(self, work: Callable[[], object]) -> None:
        """For work on files, which must keep no writer waiting. Outside a `write` it is done at once."""
        if self._thread.begun:
            self._thread.afterwards.append(work)
        else:
            work()

    def wake(self) -> None:
        """Wakes every listener, as any commit does."""
        with suppress(StoreDown), self.write():
            pass

    def close(self) -> None:
        """Closes the calling thread's connection."""
        self._thread.close()

    def _spread(self, name: str, items: Sequence[Any]) -> tuple[str, dict[str, Any]]:
        """Many ids go as one value: binding each is slower than the query, and drivers limit it."""
        if len(items) > FEW_ITEMS and all(type(item) is int for item in items):
            return self._IDS_IN_JSON.format(f":{name}"), {name: str(list(items))}
        bound = {f"{name}_{index}": item for index, item in enumerate(items)}
        return ", ".join(f":{key}" for key in bound) or "NULL", bound

    @contextmanager
    def _transaction(self, begin: Callable[[], object], commit: Callable[[], object]) -> Iterator[None]:
        if self._thread.begun:
            yield
            return
        try:
            begin()
            self._thread.begun, self._thread.afterwards = True, []
            yield
            commit()
        except BaseException:
            self._abandon()
            raise
        finally:
            self._thread.begun = False
        for work in self._thread.afterwards:
            work()

    def _run(self, sql: str, values: Mapping[str, Any]) -> list[Any]:
        thread = self._thread
        # A connection that sat idle may have been cut long ago. Outside a transaction, a new one will do.
        if thread.connection is not None and not thread.begun:
            with suppress(StoreDown):
                return self._attempt(sql, values)
        elif thread.connection is None and thread.begun:
            raise StoreDown(f"The connection to {self.location} was lost. Try again.")
        return self._attempt(sql, values)

    def _attempt(self, sql: str, values: Mapping[str, Any]) -> list[Any]:
        try:
            if self._thread.connection is None:
                self._thread.connection = self._connect()
            return self._execute(self._thread.connection, sql, values)
        except Exception as error:
            if explained := self._explain(error):
                self.close()  # which also rolls back
                raise explained from error
            raise

    def _abandon(self) -> None:
        if self._thread.connection is not None:
            try:
                self._thread.connection.rollback()
            except Exception:  # the connection is lost, and the transaction with it
                self.close()

    def prefer(self, index: str) -> str:
        """What to write after a table's name for a planner that would not find this index by itself."""
        return ""

    @abstractmethod
    def listen(self) -> Listener: ...

    @abstractmethod
    def has_table(self, name: str) -> bool: ...

    @abstractmethod
    def script(self, sql: str) -> None:
        """Runs any number of statements, which may use two column types of ours.

        `SERIAL_KEY` is a primary key whose values are never used again. `TASK_KEY` is a task's id as one.
        """

    @abstractmethod
    def changing_schema(self) -> AbstractContextManager[None]:
        """A `write` in which tables may be rebuilt. It commits only if every foreign key still holds."""

    @abstractmethod
    def keep_copy(self, label: str) -> None:
        """Inside `changing_schema`: copies the database as it was before, where that is ours to do."""

    @abstractmethod
    def size(self) -> int:
        """The bytes that it takes on disk."""

    @abstractmethod
    def compact(self) -> None:
        """Gives back the space of deleted rows, where that is ours to do. Writers wait meanwhile."""

    @abstractmethod
    def wipe_deleted(self) -> None:
        """Gets the bytes of deleted rows off the disk, as far as that is quick. `compact` gets them all."""

    @abstractmethod
    def _connect(self) -> Any: ...

    @abstractmethod
    def _execute(self, connection: Any, sql: str, values: Mapping[str, Any]) -> list[Any]: ...

    @abstractmethod
    def _begin(self) -> None: ...

    @abstractmethod
    def _commit(self) -> None:
        """Commits, and wakes every listener."""

    @abstractmethod
    def _explain(self, error: Exception) -> SparetimeError | None:
        """The user's version of a driver's error, or None if it is a bug of ours."""


@lru_cache(maxsize=256)
def _insertion(table: str, *columns: str) -> str:
    return f"INSERT INTO {table} ({', '.join(columns)}) VALUES (:{', :'.join(columns)})"


@lru_cache(maxsize=256)
def _upsertion(table: str, key: str, *columns: str) -> str:
    changes = ", ".join(f"{name} = excluded.{name}" for name in columns)
    return f"{_insertion(table, *columns)} ON CONFLICT ({key}) DO UPDATE SET {changes}"
