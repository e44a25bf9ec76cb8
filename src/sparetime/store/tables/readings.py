"""The `readings` table: the plan's usage over time, for one login."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sparetime.store.database import Database
from sparetime.store.json_columns import from_json, to_json


class StoredReading(NamedTuple):
    at: float
    source: str
    by_user: float  # the share of the week that the user used since the reading before
    by_agents: float
    windows: Sequence[Sequence[Any]]  # the fields of each `Window`


class ReadingTable:
    def __init__(self, db: Database, login: str) -> None:
        self._db = db
        self._login = login

    def add(self, reading: StoredReading) -> None:
        fields = reading._asdict() | {"windows": to_json(reading.windows)}
        self._db.insert("readings", login=self._login, **fields)

    def is_empty(self) -> bool:
        return not self._db.row("SELECT 1 FROM readings WHERE login = :login LIMIT 1", login=self._login)

    def between(self, start: float, end: float = 1e11) -> list[StoredReading]:
        rows = self._db.rows(
            f"SELECT {', '.join(StoredReading._fields)} FROM readings"
            " WHERE login = :login AND at >= :start AND at < :end ORDER BY at, id",
            login=self._login,
            start=start,
            end=end,
        )
        return [StoredReading._make((*row[:-1], from_json(row[-1]))) for row in rows]

    def replace_before(self, end: float, readings: Sequence[StoredReading]) -> None:
        self._db.rows("DELETE FROM readings WHERE login = :login AND at < :end", login=self._login, end=end)
        for reading in readings:
            self.add(reading)
