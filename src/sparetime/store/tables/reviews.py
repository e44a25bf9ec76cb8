"""The `reviews` table: a task's conflicts, why it did not land, and any merge or update that is asked for."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sparetime.model.merge_style import MergeStyle
from sparetime.model.review import LandingStep, MergeRequest, Outlook, Problem, ProblemKind, ReviewRecord
from sparetime.store.database import Database
from sparetime.store.json_columns import from_json, to_json

HERE = "(host = :host OR mirrored = 1)"  # what another host pushed is merged on the one with the checkout
SELECT = "SELECT task_id, outlook, problem, step FROM reviews"


class Watched(NamedTuple):
    """A task whose work is on a branch, and may come to conflict or be merged by hand at any time."""

    id: int
    repo: str
    main_repo: str | None
    base: str
    branch: str
    tip: str | None
    updated_at: float


class Reviews:
    """A task has a row only until its work lands, is discarded, or is taken up again."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, task_id: int) -> ReviewRecord:
        return self.of_tasks([task_id]).get(task_id, ReviewRecord())

    def of_tasks(self, ids: Sequence[int]) -> dict[int, ReviewRecord]:
        return _records(self._db.rows(f"{SELECT} WHERE task_id IN (:ids)", ids=ids)) if ids else {}

    def troubled(self) -> dict[int, ReviewRecord]:
        """The tasks that have something in their way."""
        return _records(self._db.rows(f"{SELECT} WHERE outlook IS NOT NULL OR problem IS NOT NULL"))

    def set_outlook(self, task_id: int, outlook: Outlook) -> None:
        self._set(task_id, outlook=to_json(outlook) if any(outlook) else None)

    def set_problem(self, task_id: int, problem: Problem | None) -> None:
        self._set(
            task_id, problem=problem and to_json(self._db.mask.within(problem)), step=None, request=None
        )

    def set_step(self, task_id: int, step: LandingStep) -> None:
        self._set(task_id, step=step)

    def request_merge(self, task_id: int, request: MergeRequest) -> None:
        self._set(task_id, step=LandingStep.QUEUED, problem=None, request=to_json(request))

    def merge_requests(self, host: str) -> dict[int, MergeRequest]:
        rows = self._db.rows(
            "SELECT id, request FROM reviews r CROSS JOIN tasks CROSS JOIN workspaces w"
            f" WHERE request IS NOT NULL AND id = r.task_id AND id = w.task_id AND {HERE} ORDER BY id",
            host=host,
        )
        return {id: _request(*from_json(request)) for id, request in rows}

    def clear(self, task_id: int) -> None:
        self._db.rows("DELETE FROM reviews WHERE task_id = :id", id=task_id)

    def watched(self, host: str, limit: int) -> list[Watched]:
        """The newest of those that await review or have a pull request, oldest first."""
        rows = []
        for landing in ("none", "pull_request"):  # each has its own index
            rows += self._db.rows(
                f"SELECT {', '.join(Watched._fields)} FROM workspaces CROSS JOIN tasks WHERE id = task_id"
                f" AND files_changed > 0 AND landing = '{landing}' AND repo IS NOT NULL AND archived = 0"
                f" AND state IN ('done', 'failed', 'unfinished') AND locked_for IS NULL AND {HERE}"
                f" ORDER BY task_id DESC LIMIT {limit:d}",
                host=host,
            )
        return sorted(map(Watched._make, rows))

    def _set(self, task_id: int, **fields: Any) -> None:
        self._db.upsert("reviews", "task_id", task_id=task_id, **fields)


def _request(style: str | None, check: bool, tip: str | None) -> MergeRequest:
    return MergeRequest(MergeStyle(style) if style else None, check, tip)


def _records(rows: Sequence[Any]) -> dict[int, ReviewRecord]:
    return {id: _record(*fields) for id, *fields in rows}


def _record(outlook: str | None, problem: str | None, step: str | None) -> ReviewRecord:
    kind, *said = from_json(problem, [None])
    return ReviewRecord(
        Outlook(*from_json(outlook, [])),
        Problem(ProblemKind(kind), *said) if kind else None,
        LandingStep(step) if step else None,
    )
