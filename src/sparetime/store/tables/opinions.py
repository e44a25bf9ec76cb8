"""The `opinions` table: each task's latest second opinion."""

from sparetime.model.opinion import Finding, Opinion, Verdict
from sparetime.store.database import Database
from sparetime.store.json_columns import from_json, to_json


class Opinions:
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, task_id: int) -> Opinion | None:
        row = self._db.row(
            f"SELECT {', '.join(Opinion._fields)} FROM opinions WHERE task_id = :id", id=task_id
        )
        if not row:
            return None
        verdict, summary, findings, *rest = row
        return Opinion(Verdict(verdict), summary, list(map(Finding._make, from_json(findings))), *rest)

    def save(self, task_id: int, opinion: Opinion) -> None:
        findings = [each._replace(text=self._db.mask(each.text)) for each in opinion.findings]
        values = opinion._asdict() | {
            "summary": self._db.mask(opinion.summary),
            "findings": to_json(findings),
        }
        with self._db.write():
            self._db.upsert("opinions", "task_id", task_id=task_id, **values)

    def delete(self, task_id: int) -> None:
        with self._db.write():
            self._db.rows("DELETE FROM opinions WHERE task_id = :id", id=task_id)
