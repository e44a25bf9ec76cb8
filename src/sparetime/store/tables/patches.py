"""The `patches` table: each task's last saved diff, for the hosts that cannot see its branch."""

from collections.abc import Sequence
from typing import Any

from sparetime.model.task import Task
from sparetime.store.database import Database
from sparetime.store.json_columns import from_json, to_json


class Patches:
    def __init__(self, db: Database) -> None:
        self._db = db

    def save(self, task_id: int, files: Sequence[Sequence[Any]], patch: str) -> None:
        patch = self._db.mask(patch)
        # As JSON, because a patch may hold bytes that are not text.
        self._db.upsert("patches", "task_id", task_id=task_id, files=to_json(files), patch=to_json(patch))

    def get(self, task: Task) -> tuple[list[list[Any]], str]:
        """The files and the patch. Those of a merged task were copied to its landing."""
        source = (
            "landings WHERE task_id = :id ORDER BY id DESC" if task.merged else "patches WHERE task_id = :id"
        )
        files, patch = self._db.row(f"SELECT files, patch FROM {source} LIMIT 1", id=task.id) or (None, None)
        return from_json(files, []), from_json(patch, "")
