"""Tasks in the shape that pages know. The status comes from the stored state alone."""

import heapq
import zlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from msgspec.json import encode

from sparetime.claude.transcripts.summary import Summary
from sparetime.model.ask import Ask, AskKind
from sparetime.model.states import FAILURES, FINISHED, State, StopReason
from sparetime.model.task import is_inside
from sparetime.pages.line import LONGEST, Place, places
from sparetime.pages.shapes import PageTask
from sparetime.pages.thread import WAITING, Thread
from sparetime.queue.drafts import MAX_TITLE, title_of
from sparetime.scheduling.admission import Admission
from sparetime.store.store import Store
from sparetime.store.tables.agent_lists import BATCH
from sparetime.store.tables.page_rows import FollowUps, StoredTask, stored_tasks, visible
from sparetime.store.tables.page_tasks import PageTasks
from sparetime.store.tables.task_lists import Filter

OVER = ("done", "cancelled")
# The states in which a task can have each status.
STATES_OF = {
    "needs_attention": ("proposed", "running", "unfinished"),
    "queued": ("pending",),
    "in_progress": ("pending", "running"),
    "archived": tuple(FINISHED),
    "blocked": ("pending", "unfinished", "failed"),
    "done": OVER,
    "upcoming": ("pending",),
}
RANKS = {"needs_attention": 0, "blocked": 1}
# Why a task can be back in line with nothing wrong.
BRIEF_PAUSES = (None, StopReason.MESSAGE, StopReason.ANSWERED, StopReason.INTERRUPTED, StopReason.SHUTDOWN)


class Row(NamedTuple):
    """A row is kept as JSON, since its digest needs that and lists are long."""

    rank: tuple[int, float]
    id: int
    key: str
    dir: str
    status: str
    position: int
    json: bytes


class Rows:
    """Make one for each reading: it remembers what its rows share.

    Each row is read in a snapshot, since a status put together from two moments could flicker.
    """

    def __init__(self, store: Store, admission: Admission, within: str | None = None) -> None:
        """`within` is the folder beyond which the reader may learn nothing of a task."""
        self._store = store
        self._admission = admission
        self._within = within
        self._db = store.db

    def select(self, wanted: Filter, limit: int | None = None, before: int | None = None) -> list[Row]:
        self._store.line.release_due()
        with self._db.snapshot():
            return self._of([row[0] for row in visible(self._db, wanted, limit, before)])

    def in_order(self, wanted: Filter) -> Iterator[Row]:
        """Most tasks are over, and need no row to be put in order. Theirs are made as they are used."""
        self._store.line.release_due()
        with self._db.snapshot():
            found = visible(self._db, wanted)
            current = self._of([task_id for task_id, state, _ in found if state not in OVER])
        over = sorted((-finished_at, task_id) for task_id, state, finished_at in found if state in OVER)
        return heapq.merge(sorted(current), self._in_batches([task_id for _, task_id in over]))

    def threads(self, ids: Sequence[int], summary: Summary | None = None) -> dict[int, tuple[Thread, str]]:
        """Each task's thread and outcome. `summary` stands in for the index's, which is cut short."""
        found = {}
        for task, later in stored_tasks(self._db, ids):
            indexed = Summary.load(task.summary) if task.summary else None
            if summary and indexed:
                summary.history = indexed.history
            thread = Thread(task, later, summary or indexed)
            found[task.id] = thread, _outcome(task, self._ask(task))
        return found

    def _of(self, ids: Sequence[int]) -> list[Row]:
        return [self._row(*each) for each in stored_tasks(self._db, ids)]

    def _in_batches(self, ids: Sequence[int]) -> Iterator[Row]:
        for start in range(0, len(ids), BATCH):
            with self._db.snapshot():
                rows = Rows(self._store, self._admission, self._within)._of(ids[start : start + BATCH])
            yield from sorted(rows)

    @cached_property
    def _places(self) -> dict[int, Place]:
        return places(self._store, self._admission.conditions())

    @cached_property
    def _asking(self) -> set[int]:
        return self._store.asks.asking_tasks()

    @cached_property
    def _resumes_at(self) -> float:
        return max(
            (hold.until or 0 for hold in self._store.holds.on(self._admission.conditions().site)), default=0
        )

    def _ask(self, task: StoredTask) -> Ask | None:
        may_ask = task.state in (State.RUNNING, State.UNFINISHED)
        return self._store.asks.waiting(task.id) if may_ask and task.id in self._asking else None

    def _place(self, task: StoredTask) -> Place | None:
        return self._places.get(task.id, Place(LONGEST + 1)) if task.due_now else None

    def _row(self, task: StoredTask, later: FollowUps | None) -> Row:
        summary = Summary.load(task.summary) if task.summary else None
        thread, ask, place = Thread(task, later, summary), self._ask(task), self._place(task)
        outcome, (status, blocked_reason) = _outcome(task, ask), _status(task, ask, place)
        latest = thread.prompts[-1] if thread.prompts else None
        happened_at = task.finished_at or max(
            task.started_at or task.created_at, latest.at if latest and thread.count > 1 else 0
        )
        shown = PageTask(
            id=str(task.id),
            key=task.key or f"pending:{task.id}",
            session_id=task.session_id or "",
            entry_id="" if summary else str(task.id),
            task_id=_display_id(task.id),
            title=task.title,
            title_source=summary.title_source if summary else _title_source(task),
            project=task.dir,
            target=task.target or task.dir,
            entry=task.entry or "",
            status=status,
            outcome=outcome,
            detail=task.detail or "",
            result=(task.result or "") if outcome else "",
            cost_usd=task.cost_usd,
            priority=task.priority,
            live=task.state == State.RUNNING,
            failed=outcome in ("failed", "unfinished") or blocked_reason == "failed",
            blocked_reason=blocked_reason,
            resumes_at=self._resumes_at if blocked_reason == "usage_limit" else 0,
            attention=_attention(ask) if status == "needs_attention" else None,
            model=task.model or "",
            effort=task.effort or "",
            entrypoint=(summary.entrypoint or None) if summary else "sdk-cli" if task.briefed else None,
            messages=thread.messages(outcome, 3),
            message_count=thread.count,
            unread=thread.unread(),
            last_message={"role": "user", "text": latest.body[:2000], "at": latest.at} if latest else None,
            last_reply=_last_reply(task, status, outcome),
            started=task.created_at,
            last_active=task.finished_at or max(happened_at, task.due_at or 0),
            happened_at=happened_at,
            next_run_repeats=bool(task.every),
            queue_key=task.folder or "",
        )
        if not task.finished_at:
            self._tell_wait(shown, task, thread, place)
        own = encode(shown)
        json = b'%b,"row_hash":"%08x"}' % (own[:-1], zlib.crc32(own))
        rank = RANKS.get(status, 2), -shown.last_active
        return Row(rank, task.id, shown.key, task.dir, status, shown.queue_position, json)

    def _tell_wait(self, shown: PageTask, task: StoredTask, thread: Thread, place: Place | None) -> None:
        waiting = [prompt for prompt in thread.prompts if prompt.state in WAITING]
        shown.next_run = task.not_before or (waiting[0].at if waiting else 0)
        shown.next_run_entry = waiting[0].entry_id if waiting else ""
        shown.queue_waiting = len(waiting) if shown.status == "queued" else 0
        if place:
            shown.queue_position, shown.queue_priority = place.position, place.moved_up
        if place and place.ahead:
            self._tell_ahead(shown, place.ahead)

    def _tell_ahead(self, shown: PageTask, ahead: int) -> None:
        task, origin = self._store.tasks.get(ahead), PageTasks(self._db).get(ahead)
        shown.queue_ahead = _display_id(ahead)
        if not self._within or is_inside(task.dir, self._within):  # else a neighbour in the same repository
            shown.queue_ahead_title = task.title
            shown.queue_ahead_target = origin.target if origin else task.dir
            shown.queue_ahead_key = task.conversation.session_id or f"pending:{ahead}"
            shown.queue_ahead_session = task.conversation.session_id or ""


def any_task(folder: str | None) -> Filter:
    return Filter(project=folder, archived=None, terminal=None)


def _display_id(task_id: int) -> str:
    return f"TASK-{task_id:03}"


def _outcome(task: StoredTask, ask: Ask | None) -> str:
    """How the latest turn ended, or empty while there is more to come."""
    return task.state if task.finished_at or (task.state == State.UNFINISHED and not ask) else ""


def _status(task: StoredTask, ask: Ask | None, place: Place | None) -> tuple[str, str]:
    """The status, and the reason if it is held up."""
    if ask or task.state == State.PROPOSED:
        return "needs_attention", "question" if ask and ask.kind == AskKind.QUESTION else "permission"
    if task.state == State.RUNNING:
        return "in_progress", ""
    if task.archived:
        return "archived", ""
    if task.state in OVER:
        return "done", ""
    if task.state != State.PENDING:
        return "blocked", "usage_limit" if task.stop_reason == StopReason.LIMIT else "failed"
    if task.stop_reason not in BRIEF_PAUSES:
        return "blocked", "failed" if task.stop_reason in FAILURES else "usage_limit"
    if not place:
        return "upcoming", ""
    # For the moment before it starts, a task reads as it did or as it will, and never steps back.
    if not place.position and task.started_at:
        return "in_progress", ""
    return "queued" if place.waited else "upcoming", ""


def _attention(ask: Ask | None) -> dict[str, str]:
    if not ask:
        return {"tool": "", "summary": "It waits for approval."}
    return {"tool": ask.tool or {AskKind.PLAN: "ExitPlanMode"}.get(ask.kind, ""), "summary": ask.summary}


def _title_source(task: StoredTask) -> str:
    return "entry" if task.title == title_of(task.prompt) else "user"


def _last_reply(task: StoredTask, status: str, outcome: str) -> str:
    if status == "queued" or outcome == "cancelled":
        return "Queued" if status == "queued" else "Interrupted by you"
    said = task.result if outcome == "done" else task.detail if outcome else None
    return said.lstrip()[:MAX_TITLE].partition("\n")[0] if said else ""
