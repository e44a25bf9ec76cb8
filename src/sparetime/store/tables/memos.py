"""The `memos` table: small named values that outlive a process, such as the policy's state."""

import json
from typing import Any

from sparetime.store.database import Database


class Memos:
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, name: str, default: Any = None) -> Any:
        stored = self._db.value("SELECT value FROM memos WHERE name = :name", name=name)
        return default if stored is None else json.loads(stored)

    def set(self, name: str, value: Any) -> None:
        with self._db.write():
            self._db.upsert("memos", "name", name=name, value=json.dumps(value))
