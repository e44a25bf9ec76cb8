"""The `handoffs` table."""

import json
from collections.abc import Sequence
from datetime import date, datetime
from typing import Any

from sparetime.model.handoff import Handoff
from sparetime.store.database import Database


class Handoffs:
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, task_id: int) -> Handoff:
        return self.of([task_id])[task_id]

    def of(self, task_ids: Sequence[int]) -> dict[int, Handoff]:
        select = f"SELECT task_id, {', '.join(Handoff._fields)} FROM handoffs WHERE task_id IN (:ids)"
        decode = json.JSONDecoder(object_hook=_untag).decode
        return dict.fromkeys(task_ids, Handoff({})) | {
            task_id: Handoff(decode(document), *rest)
            for task_id, document, *rest in self._db.rows(select, ids=list(task_ids))
        }

    def save(self, task_id: int, handoff: Handoff) -> None:
        values = handoff._asdict() | {"document": json.dumps(handoff.document, default=_tag)}
        self._db.upsert("handoffs", "task_id", task_id=task_id, **values)

    def children(self, task_id: int) -> list[int]:
        return self._db.column("SELECT task_id FROM handoffs WHERE parent_id = :id ORDER BY 1", id=task_id)

    def expired(self, limit: int) -> list[int]:
        """Finished tasks that nobody has touched for as long as their TTL."""
        return self._db.column(
            "SELECT id FROM tasks JOIN handoffs ON task_id = id"
            " WHERE state IN ('done', 'failed', 'cancelled') AND terminal = 0 AND archived = 0"
            " AND quarantined = 0 AND updated_at + ttl_days * 86400.0 < :now LIMIT :limit",
            now=self._db.now(),
            limit=limit,
        )


# YAML tells a time from a text and JSON does not. No key of a document holds a NUL, so none clashes.
def _tag(moment: date) -> dict[str, str]:
    return {"\0": moment.isoformat()}


def _untag(mapping: dict[str, Any]) -> Any:
    if not (text := mapping.get("\0")):
        return mapping
    return (datetime if "T" in text else date).fromisoformat(text)
