"""The `partial_replies` table: the text that each agent is writing at this moment."""

from sparetime.model.run import Run
from sparetime.store.database import Database
from sparetime.store.json_columns import from_json, to_json


class PartialReplies:
    def __init__(self, db: Database) -> None:
        self._db = db

    def set(self, run: Run, text: str) -> None:
        # As JSON, because a text that is cut anywhere may end in half a character.
        self._db.upsert("partial_replies", "task_id", task_id=run.task_id, run_id=run.id, text=to_json(text))

    def clear(self, run: Run) -> None:
        self._db.rows("DELETE FROM partial_replies WHERE task_id = :task", task=run.task_id)

    def by_task(self) -> dict[int, str]:
        """A run that was cut short may have left its text behind, which does not count."""
        rows = self._db.rows(
            "SELECT p.task_id, p.text FROM partial_replies p JOIN runs ON runs.id = p.run_id"
            " WHERE runs.ended_at IS NULL"
        )
        return {task_id: from_json(text) for task_id, text in rows}
