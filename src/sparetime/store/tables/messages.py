"""The `messages` table: follow-ups, and what Sparetime itself tells an agent."""

from typing import Any

from sparetime.model.actor import Actor
from sparetime.model.history import Message
from sparetime.store.database import Database

UNDELIVERED = "task_id = :task AND delivered_at IS NULL AND withdrawn = 0"


class Messages:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, task_id: int, kind: str, text: str, author: Actor) -> int:
        with self._db.write():
            return self._db.insert(
                "messages",
                task_id=task_id,
                kind=kind,
                author=str(author),
                created_at=self._db.now(),
                text=text,
            )

    def of_task(self, task_id: int) -> list[Message]:
        return self._select("task_id = :task", task=task_id)

    def undelivered(self, task_id: int) -> list[Message]:
        return self._select(UNDELIVERED, task=task_id)

    def delivered(self, message_id: int, uuid: str) -> None:
        with self._db.write():
            self._db.update("messages", message_id, delivered_at=self._db.now(), uuid=uuid)

    def withdraw(self, task_id: int) -> None:
        self._db.rows(f"UPDATE messages SET withdrawn = 1 WHERE {UNDELIVERED}", task=task_id)

    def _select(self, where: str, **values: Any) -> list[Message]:
        sql = f"SELECT {', '.join(Message._fields)} FROM messages WHERE {where} ORDER BY id"
        return [Message._make(row) for row in self._db.rows(sql, **values)]
