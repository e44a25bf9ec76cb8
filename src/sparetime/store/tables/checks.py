"""The `checks` table: how each task's check went, and what its reviewer should hear first."""

from collections.abc import Sequence
from typing import Any

from sparetime.model.check import CheckRecord, CommandKind, ReviewWarning, Running, WarningKind
from sparetime.store.database import Database
from sparetime.store.json_columns import from_json, to_json

_AS_JSON = ("running", "warnings", "rewritten", "kept_files")


class Checks:
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, task_id: int) -> CheckRecord:
        return self.of_tasks([task_id]).get(task_id, CheckRecord())

    def of_tasks(self, ids: Sequence[int]) -> dict[int, CheckRecord]:
        select = f"SELECT task_id, {', '.join(CheckRecord._fields)} FROM checks WHERE task_id IN (:ids)"
        return {id: _record(fields) for id, *fields in self._db.rows(select, ids=ids)} if ids else {}

    def update(self, task_id: int, **fields: Any) -> None:
        for name in fields.keys() & _AS_JSON:
            fields[name] = to_json(fields[name]) if fields[name] else None
        with self._db.write():
            self._db.upsert("checks", "task_id", task_id=task_id, **fields)

    def passed_on_base(self, dir: str, base: str, command: str, since: float) -> bool:
        """Whether a task that started after `since` saw this check pass on this commit."""
        return bool(
            self._db.row(
                "SELECT 1 FROM checks CROSS JOIN tasks WHERE base_passed = 1 AND base = :base"
                " AND id = task_id AND tried = :command AND dir = :dir AND started_at > :since LIMIT 1",
                base=base,
                command=command,
                dir=dir,
                since=since,
            )
        )


def _record(fields: Sequence[Any]) -> CheckRecord:
    stored = CheckRecord._make(fields)
    lists: list[Any] = [from_json(each, []) for each in fields[-len(_AS_JSON) :]]
    running, warnings, rewritten, kept = lists
    return stored._replace(
        running=Running(CommandKind(running[0]), *running[1:]) if running else None,
        warnings=tuple(ReviewWarning(WarningKind(kind), *rest) for kind, *rest in warnings),
        rewritten=tuple(rewritten),
        kept_files=tuple(kept),
    )
