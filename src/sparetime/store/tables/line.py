"""The line of pending tasks: its one order, and the conditions for starting that the store can check."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from sparetime.model.task import ANY_HOST, Start
from sparetime.store.database import Database
from sparetime.store.tables.memos import Memos

# `line_rank` is a generated column: `now` tasks first, then by priority, then those that go first.
ORDER = "line_rank, position, id"
# The same as `start = ...`, in a form that lets an index skip to the first such task.
_OF_START = {Start.NOW: "line_rank < 100", Start.SPARE: "line_rank >= 100", Start.MANUAL: "line_rank >= 100"}

_TURNS = "folder_queue"
# Read from the tasks, because a run that began while turns were switched off holds no lock.
_FOLDER_OWNERS = (
    "FROM runs JOIN tasks owner ON owner.id = runs.task_id"
    " WHERE runs.ended_at IS NULL AND owner.folder IS NOT NULL"
    f" AND NOT EXISTS (SELECT 1 FROM memos WHERE name = '{_TURNS}' AND value = 'false')"
)
_TAKEN_FOLDERS = f"SELECT runs.host, owner.folder {_FOLDER_OWNERS}"
_IN_A_BUSY_CONVERSATION = (
    "SELECT other.task_id FROM tasks busy CROSS JOIN conversations its CROSS JOIN conversations other"
    " WHERE busy.state = 'running' AND its.task_id = busy.id AND other.session_id = its.session_id"
)
UNREVIEWED = (
    "archived = 0 AND files_changed > 0 AND landing IN ('none', 'pull_request')"
    " AND state IN ('done', 'failed', 'unfinished')"
)
"""Its work waits for the user, here or in a pull request. To archive a task is to pass on it."""
# The occurrences of a series whose work the next would do again, as it has not landed.
_UNSETTLED = (
    "FROM tasks earlier JOIN workspaces ON task_id = earlier.id WHERE earlier.series = tasks.series"
    f" AND ({UNREVIEWED}"
    " OR (branch IS NOT NULL AND started_at IS NOT NULL AND state IN ('pending', 'running')))"
)


class Obstacle(StrEnum):
    """What keeps one task out, whatever the runners and the plan could offer."""

    QUARANTINE = "quarantine"  # the operator has quarantined it
    DEPENDENCY = "dependency"  # a task that it depends on is not done
    MANUAL = "manual"  # it waits for `start`
    TIME = "time"  # its due time or its back-off is still ahead
    REVIEW = "review"  # it repeats, and the work of an earlier occurrence is not reviewed
    LOCK = "lock"  # its work is being discarded
    FOLDER = "folder"  # another task is working in its folder
    CONVERSATION = "conversation"  # another task is using its conversation


_CLEAR_OF = {
    Obstacle.QUARANTINE: "quarantined = 0",
    Obstacle.DEPENDENCY: "blockers = 0",
    Obstacle.MANUAL: "start <> 'manual'",
    Obstacle.TIME: "not_before IS NULL",
    Obstacle.REVIEW: f"(every IS NULL OR NOT EXISTS (SELECT 1 {_UNSETTLED}))",
    Obstacle.LOCK: "locked_for IS NULL",
    Obstacle.FOLDER: f"(folder IS NULL OR (host, folder) NOT IN ({_TAKEN_FOLDERS}))",
    Obstacle.CONVERSATION: f"tasks.id NOT IN ({_IN_A_BUSY_CONVERSATION})",
}
_TAKING_TURNS = (Obstacle.FOLDER, Obstacle.CONVERSATION)
_READY = " AND ".join(["state = 'pending'", *_CLEAR_OF.values()])
DUE_NOW = " AND ".join(
    ["state = 'pending'", _OF_START[Start.NOW]]
    + [clear for obstacle, clear in _CLEAR_OF.items() if obstacle not in _TAKING_TURNS]
)
"""A `now` task that waits for nothing but its turn."""
FIRST_OBSTACLE = "CASE WHEN state <> 'pending' THEN NULL {} END".format(
    " ".join(f"WHEN NOT ({clear}) THEN '{obstacle}'" for obstacle, clear in _CLEAR_OF.items())
)


class Due(NamedTuple):
    id: int
    host: str
    folder: str | None
    model: str | None
    session_id: str | None
    since: float
    last_event: str


class Line:
    def __init__(self, db: Database, memos: Memos) -> None:
        self._db = db
        self._memos = memos

    def first_ready(
        self,
        host: str,
        start: Start | None = None,
        only: int | None = None,
        but: Sequence[int] = (),
        but_models: Sequence[str] = (),
        usual_model: str = "",
    ) -> int | None:
        """The first task with no obstacle that a host may run. `usual_model` stands in for an unnamed one."""
        self.release_due()
        models: dict[str, Any] = {f"model{index}": f"%{name}%" for index, name in enumerate(but_models)}
        where = [
            _READY,
            "host IN (:hosts)",
            *(f"coalesce(model, :usual) NOT LIKE :{name}" for name in models),
        ]
        where += [_OF_START[start]] if start else []
        where += ["id = :only"] if only else []
        where += ["id NOT IN (:but)"] if but else []
        found: int | None = self._db.value(
            f"SELECT id FROM {self._ready} WHERE {' AND '.join(where)} ORDER BY {ORDER} LIMIT 1",
            hosts=[host, ANY_HOST],
            only=only,
            but=list(but),
            usual=usual_model,
            **models,
        )
        return found

    def all_ready(self, start: Start) -> list[int]:
        self.release_due()
        return self._db.column(f"SELECT id FROM tasks WHERE {_READY} AND {_OF_START[start]} ORDER BY id")

    def due_now(self, limit: int) -> list[Due]:
        rows = self._db.rows(
            "SELECT id, host, folder, model, (SELECT session_id FROM conversations WHERE task_id = tasks.id),"
            " coalesce(due_at, created_at),"
            " (SELECT kind FROM events WHERE task_id = tasks.id ORDER BY id DESC LIMIT 1)"
            f" FROM {self._ready} WHERE {DUE_NOW} ORDER BY {ORDER} LIMIT {limit:d}"
        )
        return list(map(Due._make, rows))

    def has_due_now(self, at_least: int) -> bool:
        select = f"SELECT 1 FROM {self._ready} WHERE {DUE_NOW} LIMIT 1 OFFSET {at_least - 1:d}"
        return bool(self._db.row(select))

    def head(self, start: Start) -> int | None:
        """The pending task that stands first among those that start now, or among the others."""
        found: int | None = self._db.value(
            f"SELECT id FROM {self._pending} AND {_OF_START[start]} ORDER BY {ORDER} LIMIT 1"
        )
        return found

    def position_beside(self, task_id: int, position: float, behind: bool = False) -> float:
        """A position between a task's own and that of the task ahead of it, or behind it."""
        nearest, side, step = ("min", ">", 1) if behind else ("max", "<", -1)
        neighbour = self._db.value(
            f"SELECT {nearest}(position) FROM {self._pending} AND position {side} :position"
            " AND line_rank = (SELECT line_rank FROM tasks WHERE id = :id)",
            id=task_id,
            position=position,
        )
        # Half a step, since the next task to be added takes a whole one.
        return position + step / 2 if neighbour is None else float(neighbour + position) / 2

    def release_due(self) -> None:
        """Lets in the tasks whose time has come, so that the index of ready tasks needs no clock."""
        now = self._db.now()
        if (earliest := self.next_release()) is not None and earliest <= now:
            with self._db.write():
                self._db.rows("UPDATE tasks SET not_before = NULL WHERE not_before <= :now", now=now)

    def next_release(self) -> float | None:
        earliest: float | None = self._db.value(
            "SELECT min(not_before) FROM tasks WHERE not_before IS NOT NULL"
        )
        return earliest

    def put_off_after(self, time: float) -> list[int]:
        """The tasks that wait for a time, and were last changed after this one."""
        select = (
            "SELECT id FROM tasks WHERE not_before IS NOT NULL AND state = 'pending' AND updated_at > :time"
        )
        return self._db.column(select, time=time)

    def unsettled_before(self, task_id: int) -> int | None:
        """The earlier occurrence that a repeating task waits for."""
        select = f"SELECT (SELECT min(earlier.id) {_UNSETTLED}) FROM tasks WHERE id = :id"
        found: int | None = self._db.value(select, id=task_id)
        return found

    def one_per_folder(self) -> bool:
        """Whether tasks that work in place take turns in a folder."""
        return bool(self._memos.get(_TURNS, True))

    def set_one_per_folder(self, on: bool) -> None:
        self._memos.set(_TURNS, on)

    def folder_owners(self) -> dict[tuple[str, str], int]:
        """The task that has each folder, by host and folder."""
        owners = self._db.rows(f"SELECT runs.host, owner.folder, owner.id {_FOLDER_OWNERS}")
        return {(host, folder): task_id for host, folder, task_id in owners}

    def folder_of(self, task_id: int) -> tuple[str, str]:
        """The host and folder that a task needs to itself."""
        host, folder = self._db.row("SELECT host, folder FROM tasks WHERE id = :id", id=task_id) or ("", "")
        return host, folder

    @property
    def _ready(self) -> str:
        return f"tasks {self._db.prefer('tasks_ready')}"

    @property
    def _pending(self) -> str:
        listed = "state = 'pending' AND terminal = 0 AND archived = 0"
        return f"tasks {self._db.prefer('tasks_in_line')} WHERE {listed}"
