"""The `entries` table: each task's conversation, stored as it streams."""

import json
from collections.abc import Iterator
from typing import Any

from sparetime.model.history import Entry
from sparetime.store.database import Database


class Transcript:
    def __init__(self, db: Database) -> None:
        self._db = db

    def append(self, task_id: int, kind: str, /, **data: Any) -> None:
        present = json.dumps(
            {name: self._db.mask.within(value) for name, value in data.items() if value is not None}
        )
        with self._db.write():
            self._db.insert("entries", task_id=task_id, at=self._db.now(), kind=kind, data=present)

    def cursor(self) -> int:
        return int(self._db.value("SELECT max(id) FROM entries") or 0)

    def of_task(self, task_id: int, after: int = 0, limit: int = 1_000_000) -> list[Entry]:
        where = "task_id = :task AND id > :after ORDER BY id LIMIT :limit"
        return self._select(where, task=task_id, after=after, limit=limit)

    def tail(self, task_id: int, limit: int, before: int | None = None) -> list[Entry]:
        where = "task_id = :task AND id < :before ORDER BY id DESC LIMIT :limit"
        return self._select(where, task=task_id, before=before or 2**62, limit=limit)[::-1]

    def since(self, cursor: int, limit: int = 1000) -> list[Entry]:
        return self._select("id > :cursor ORDER BY id LIMIT :limit", cursor=cursor, limit=limit)

    def measure(self, cursor: int, most: int, most_bytes: int) -> tuple[int, int]:
        """How many entries after `cursor` it takes to reach either limit, and their size.

        It steps from one entry to the next, since even measuring a long one means reading it.
        """
        count, size = self._db.row(
            f"""WITH RECURSIVE batch (id, taken, size) AS (
                SELECT CAST(:cursor AS BIGINT), 0, 0
                UNION ALL
                SELECT entries.id, taken + 1, size + length(data)
                FROM batch JOIN entries ON entries.id = (SELECT min(id) FROM entries WHERE id > batch.id)
                WHERE taken < {most:d} AND size < {most_bytes:d}
            ) SELECT max(taken), max(size) FROM batch""",
            cursor=cursor,
        )
        return count, size

    def between(self, start: float, end: float) -> Iterator[Entry]:
        """A few at a time, as a night's tool output can be large."""
        where, last = "(at, id) > (:at, :id) AND at < :end ORDER BY at, id LIMIT 200", (start, 0)
        while found := self._select(where, at=last[0], id=last[1], end=end):
            yield from found
            last = found[-1].at, found[-1].id

    def _select(self, where: str, **values: Any) -> list[Entry]:
        rows = self._db.rows(f"SELECT {', '.join(Entry._fields)} FROM entries WHERE {where}", **values)
        return [Entry._make((*row[:-1], json.loads(row[-1]))) for row in rows]
