"""The one place that decides what runs next. The same conditions say why a task waits."""

import uuid
from typing import TYPE_CHECKING, Any, NamedTuple

from sparetime.claude.terminals import open_sessions
from sparetime.tasks.intake import book_next
from sparetime.tasks.outlook import look, queue_wide
from sparetime.tasks.records import ANY_HOST, RUNNER, Actor, Task
from sparetime.tasks.runs import Run

if TYPE_CHECKING:
    from sparetime.tasks.queue import Queue

SWITCH = "folder_queue"
# Read from the tasks, because a run that began while the switch was off holds no lock.
FOLDER_OWNERS = (
    "FROM runs JOIN tasks owner ON owner.id = runs.task_id"
    " WHERE runs.ended_at IS NULL AND owner.folder IS NOT NULL"
    f" AND NOT EXISTS (SELECT 1 FROM memos WHERE name = '{SWITCH}' AND value = 'false')"
)
# What must be true of a pending task before it can start, by the name of the obstacle.
CONDITIONS = {
    "quarantine": "quarantined = 0",
    "dependency": "blockers = 0",
    "manual": "start <> 'manual'",
    "time": "not_before IS NULL",
    "folder": f"(folder IS NULL OR (host, folder) NOT IN (SELECT runs.host, owner.folder {FOLDER_OWNERS}))",
    "conversation": "(session_id IS NULL OR session_id NOT IN"
    " (SELECT session_id FROM tasks WHERE state = 'running' AND session_id IS NOT NULL))",
}
READY = " AND ".join(["state = 'pending'", *CONDITIONS.values()])
OBSTACLE = "CASE WHEN state <> 'pending' THEN NULL {} END".format(
    " ".join(f"WHEN NOT ({condition}) THEN '{name}'" for name, condition in CONDITIONS.items())
)
LINE = "priority, resuming DESC, position"


class Offer(NamedTuple):
    """What a runner is willing to take."""

    runner: str
    only: int | None = None  # this one task
    on_reserve: bool = False  # spare tasks too, whatever the policy says


class Admission:
    def __init__(self, queue: "Queue") -> None:
        self._queue = queue
        self._db = queue.db

    def peek(self, only: int | None = None) -> Task | None:
        """The task that this host would start next, capacity and holds aside."""
        return self.first("now", only) or self.first("spare", only)

    def first(self, start: str, only: int | None = None, closed_models: tuple[str, ...] = ()) -> Task | None:
        self.release_due()
        where = [READY, "start = :start", "host IN (:hosts)", *(["id = :only"] if only else [])]
        models: dict[str, Any] = {f"closed{index}": f"%{name}%" for index, name in enumerate(closed_models)}
        where += [f"coalesce(model, :usual) NOT LIKE :{name}" for name in models]
        values = {"start": start, "hosts": [self._queue.host, ANY_HOST], "only": only, **models}
        values["usual"] = self.usual_model() if models else ""
        task = self._head(where, values)
        if task and task.resumable and task.session_id in (taken := open_sessions(self._queue.env)):
            return self._head([*where, "coalesce(session_id, '') NOT IN (:taken)"], values, taken=list(taken))
        return task

    def admit(self, offer: Offer) -> Run | None:
        """Claims the best task that may start. It looks first, so that an idle runner takes no lock."""
        if not self._choose(offer):
            return None
        with self._db.write():
            return self._start(task, offer) if (task := self._choose(offer)) else None

    def reason_to_pause(self, run: Run, model: str | None) -> tuple[str, str] | None:
        """Why a run should stop after its current tool call: a word, and a sentence."""
        queue = self._queue
        model = model or self.usual_model()
        if hold := next((hold for hold in queue.holds.on(queue.site) if hold.stops(model)), None):
            return hold.kind, hold.detail
        if not run.spare:
            return None
        outlook = look(queue, queue.site)
        older = [
            other for other in queue.runs.live() if other.spare and other.login == run.login and other < run
        ]
        if len(older) >= outlook.spare_slots:
            return (
                "capacity",
                "There is room for fewer agents now." if outlook.spare_slots else outlook.reason,
            )
        if any(family in model.lower() for family in outlook.models_kept):
            return "capacity", "What is left of this model's week is kept for you."
        return None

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

    def usual_model(self) -> str:
        """The model that Claude Code last chose here for a task that names none."""
        return str(self._queue.memos.get(f"model:{self._queue.host}", ""))

    def one_per_folder(self) -> bool:
        """Whether tasks that work in place take turns in a folder."""
        return bool(self._queue.memos.get(SWITCH, True))

    def set_one_per_folder(self, on: bool, actor: Actor) -> None:
        with self._db.write():
            if on != self.one_per_folder():
                self._queue.memos.set(SWITCH, on)
                note = f"One task per folder is {'on' if on else 'off'}."
                self._queue.history.record(None, actor, "switch", note)

    def folder_owners(self) -> dict[tuple[str, str], int]:
        """The task that has each folder, by host and folder."""
        owners = self._db.rows(f"SELECT runs.host, owner.folder, owner.id {FOLDER_OWNERS}")
        return {(host, folder): task_id for host, folder, task_id in owners}

    def _head(self, where: list[str], values: dict[str, Any], **more: Any) -> Task | None:
        found = self._db.value(
            f"SELECT id FROM tasks {self._db.prefer('tasks_ready')} WHERE {' AND '.join(where)}"
            f" ORDER BY {LINE} LIMIT 1",
            **values,
            **more,
        )
        return self._queue.tasks.get(found) if found else None

    def _choose(self, offer: Offer) -> Task | None:
        queue = self._queue
        holds, live = queue.holds.on(queue.site), queue.runs.live()
        if queue_wide(holds) or sum(run.host == queue.host for run in live) >= queue.config.slots:
            return None
        held = tuple(hold.model for hold in holds)
        task = self.first("now", offer.only, held) or self.first("spare", offer.only, held)
        if not task or task.start == "now" or offer.on_reserve:
            return task
        outlook = look(queue, queue.site)
        if sum(run.spare for run in live if run.login == queue.site.login) >= outlook.spare_slots:
            return None
        return self.first("spare", offer.only, held + outlook.models_kept) if outlook.models_kept else task

    def _start(self, task: Task, offer: Offer) -> Run:
        queue = self._queue
        if task.every:
            book_next(queue, task)
        # Claude Code refuses an id that it has seen, so one that never became a conversation is dropped.
        session_id = task.session_id if task.resumable else str(uuid.uuid4())
        note = f"{'Resumed' if task.briefed else 'Started'} on {queue.host}."
        queue.tasks.move(task.id, "run", RUNNER, note, resuming=False, session_id=session_id)
        spare = task.start == "spare" and not offer.on_reserve
        folder = task.folder if self.one_per_folder() else None
        return queue.runs.open(
            task_id=task.id, runner=offer.runner, folder=folder, spare=spare, **queue.site._asdict()
        )
