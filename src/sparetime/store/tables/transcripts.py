"""The `transcripts` table: Claude Code's transcript files on one host, and how far each has been read."""

from collections.abc import Iterable
from typing import NamedTuple

from sparetime.store.database import Database


class Indexed(NamedTuple):
    path: str = ""
    bytes_read: int = 0
    task_id: int | None = None
    summary: str | None = None  # as JSON; None for a conversation of our own


class Transcripts:
    def __init__(self, db: Database, host: str) -> None:
        self._db = db
        self._host = host

    def bytes_read(self) -> dict[str, int]:
        """By path."""
        select = "SELECT path, bytes_read FROM transcripts WHERE host = :host"
        return dict(self._db.rows(select, host=self._host))

    def of_sessions(self, session_ids: Iterable[str]) -> dict[str, Indexed]:
        rows = self._db.rows(
            "SELECT session_id, path, bytes_read, task_id, summary FROM transcripts"
            " WHERE host = :host AND session_id IN (:sessions)",
            host=self._host,
            sessions=list(session_ids),
        )
        return {row[0]: Indexed._make(row[1:]) for row in rows}

    def of_task(self, task_id: int) -> Indexed | None:
        row = self._db.row(
            "SELECT path, bytes_read, task_id, summary FROM transcripts WHERE task_id = :id AND host = :host",
            id=task_id,
            host=self._host,
        )
        return Indexed._make(row) if row else None

    def running_tasks(self) -> list[int]:
        """The terminal sessions that are stored as being in mid-turn."""
        select = "SELECT id FROM tasks WHERE state = 'running' AND terminal = 1 AND host = :host"
        return self._db.column(select, host=self._host)

    def save(self, session_id: str, indexed: Indexed) -> None:
        self._db.upsert(
            "transcripts", "host, session_id", host=self._host, session_id=session_id, **indexed._asdict()
        )

    def forget(self, session_id: str, path: str) -> int | None:
        """Returns the file's task, if it had one."""
        task_id: int | None = self._db.value(
            "DELETE FROM transcripts WHERE host = :host AND session_id = :session AND path = :path"
            " RETURNING task_id",
            host=self._host,
            session=session_id,
            path=path,
        )
        return task_id

    def forget_everywhere(self, session_ids: Iterable[str]) -> None:
        with self._db.write():
            self._db.rows("DELETE FROM transcripts WHERE session_id IN (:ids)", ids=list(session_ids))
