"""The `readings` table: the plan's usage over time, for one login."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from sparetime.store.database import Database


class StoredReading(NamedTuple):
    at: float
    source: str
    five_hour: float | None
    five_hour_reset: float | None
    seven_day: float | None
    seven_day_reset: float | None
    by_user: float  # the share of the week that the user used since the reading before
    by_agents: float


class ReadingTable:
    def __init__(self, db: Database, login: str) -> None:
        self._db = db
        self._login = login

    def add(self, reading: StoredReading, models: Mapping[str, Any] | None = None) -> None:
        by_model = json.dumps(models) if models else None
        self._db.insert("readings", login=self._login, models=by_model, **reading._asdict())

    def since(self, start: float) -> list[StoredReading]:
        select = f"SELECT {', '.join(StoredReading._fields)} FROM readings WHERE login = :login"
        rows = self._db.rows(f"{select} AND at >= :start ORDER BY at", login=self._login, start=start)
        return list(map(StoredReading._make, rows))

    def newest(self, window: str) -> tuple[float, float, float | None] | None:
        """The time, the used share and the reset of the last reading that had this window."""
        row = self._db.row(
            f"SELECT at, {window}, {window}_reset FROM readings"
            f" WHERE login = :login AND {window} IS NOT NULL ORDER BY at DESC, id DESC LIMIT 1",
            login=self._login,
        )
        return tuple(row) if row else None
