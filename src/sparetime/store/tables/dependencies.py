"""The `dependencies` table. Each task counts its blockers, so admission never walks the graph."""

from collections.abc import Sequence
from typing import NamedTuple

from sparetime.errors import Invalid
from sparetime.model.states import State
from sparetime.model.task import Task
from sparetime.store.database import Database


class Parent(NamedTuple):
    id: int
    met: int
    tip: str | None  # the commit that holds its result
    state: str | None  # None once it has been removed
    title: str | None
    repo: str | None
    result: str | None


class Dependencies:
    def __init__(self, db: Database) -> None:
        self._db = db

    def set(self, task_id: int, parents: Sequence[Task]) -> None:
        if looped := self._descendant_among(task_id, [parent.id for parent in parents]):
            raise Invalid(f"Task {task_id} cannot depend on task {looped}: each would wait for the other.")
        self._db.rows("DELETE FROM dependencies WHERE task_id = :id", id=task_id)
        distinct = {parent.id: parent for parent in parents}.values()
        for parent in distinct:
            self._db.rows(
                "INSERT INTO dependencies VALUES (:id, :parent, :met, :tip)",
                id=task_id,
                parent=parent.id,
                met=parent.state == State.DONE,
                tip=parent.workspace.tip,
            )
        self._db.update("tasks", task_id, blockers=sum(parent.state != State.DONE for parent in distinct))

    def parents(self, task_id: int) -> list[Parent]:
        rows = self._db.rows(
            "SELECT d.parent_id, d.met, d.tip, p.state, p.title, w.repo, p.result"
            " FROM dependencies d LEFT JOIN tasks p ON p.id = d.parent_id"
            " LEFT JOIN workspaces w ON w.task_id = d.parent_id"
            " WHERE d.task_id = :id ORDER BY d.parent_id",
            id=task_id,
        )
        return [Parent._make(row) for row in rows]

    def children(self, task_id: int) -> list[int]:
        return self._db.column(
            "SELECT task_id FROM dependencies WHERE parent_id = :id ORDER BY 1", id=task_id
        )

    def with_parents(self, ids: Sequence[int]) -> list[int]:
        """Those of these tasks that depend on another."""
        return self._db.column("SELECT DISTINCT task_id FROM dependencies WHERE task_id IN (:ids)", ids=ids)

    def parent_changed(self, parent: Task) -> None:
        self._db.rows(
            "UPDATE dependencies SET met = :met, tip = :tip WHERE parent_id = :id",
            met=parent.state == State.DONE,
            tip=parent.workspace.tip,
            id=parent.id,
        )
        self._db.rows(
            "UPDATE tasks SET blockers ="
            " (SELECT count(*) FROM dependencies d WHERE d.task_id = tasks.id AND d.met = 0)"
            " WHERE id IN (SELECT task_id FROM dependencies WHERE parent_id = :id)",
            id=parent.id,
        )

    def _descendant_among(self, task_id: int, candidates: list[int]) -> int | None:
        """Ids rise along a chain unless a task depends on a newer one, so most walks can stop early."""
        turn = self._db.value("SELECT max(parent_id) FROM dependencies WHERE parent_id > task_id")
        found: int | None = self._db.value(
            "WITH RECURSIVE below (id) AS (SELECT CAST(:id AS BIGINT) UNION SELECT d.task_id"
            " FROM dependencies d JOIN below ON d.parent_id = below.id WHERE d.task_id <= :highest)"
            " SELECT id FROM below WHERE id IN (:candidates) LIMIT 1",
            id=task_id,
            candidates=candidates,
            highest=max([turn or 0, *candidates]),
        )
        return found
