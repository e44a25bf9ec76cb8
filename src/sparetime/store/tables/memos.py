"""The `memos` table: small named values that outlive a process, such as the policy's state."""

from typing import Any

from sparetime.store.database import Database
from sparetime.store.json_columns import from_json, to_json


class Memos:
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, name: str, default: Any = None) -> Any:
        return from_json(self._db.value("SELECT value FROM memos WHERE name = :name", name=name), default)

    def set(self, name: str, value: Any) -> None:
        with self._db.write():
            self._db.upsert("memos", "name", name=name, value=to_json(value))
