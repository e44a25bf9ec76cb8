"""What a page may do. Each call checks the app's reach, then uses the queue's own operation."""

import os
import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from sparetime.core import Queue
from sparetime.errors import Conflict, Forbidden, Invalid, NotFound
from sparetime.model.run import STOP_WAIT_SECONDS
from sparetime.model.states import OPEN, State
from sparetime.model.task import Mode, Task, is_inside
from sparetime.pages import history, marks
from sparetime.pages.apps import entry_of
from sparetime.pages.rights import LEVEL, MODES, lower_for_page
from sparetime.pages.rows import STATES_OF, Row, Rows, any_task
from sparetime.pages.sessions.conversation import conversation, whole_summary
from sparetime.pages.shapes import PageMessage
from sparetime.queue import drafts
from sparetime.queue.drafts import Draft
from sparetime.scheduling.folders import folder_to_lock
from sparetime.scheduling.zones import zone_named
from sparetime.store.tables.apps import App
from sparetime.store.tables.marks import Marks
from sparetime.store.tables.page_tasks import PageOrigin, PageTasks
from sparetime.store.tables.task_lists import Filter

# A page in a loop must not fill the night's queue.
MOST_WAITING = 1000


class Spec(NamedTuple):
    """A page's new task. `settings` has the names of a `Draft`."""

    prompt: str
    page: str  # the calling page, from the app's folder
    target: str | None
    permission_mode: str
    due: str | float | None
    zone: str | None  # the browser's
    queue: bool
    settings: dict[str, Any]


class Calls:
    """A `scope` is "app", "all", or None for as far as the app may reach."""

    def __init__(self, queue: Queue, app: App) -> None:
        self.queue = queue
        self.app = app

    def folder(self, scope: str | None) -> str | None:
        """The folder that limits a scope, if any does."""
        if scope == "all":
            self._need_grant('The scope "all"')
        return None if self.app.everything and scope != "app" else self.app.folder

    def rows(self) -> Rows:
        return Rows(self.queue.store, self.queue.admission, self.folder(None))

    def listed(
        self, scope: str, statuses: Sequence[str], archived: bool, limit: int | None, before: int | None
    ) -> Iterator[Row]:
        statuses = statuses or [status for status in STATES_OF if archived or status != "archived"]
        states = sorted({state for status in statuses for state in STATES_OF.get(status, ())})
        wanted = any_task(self.folder(scope))._replace(states=states)
        if not states:
            return iter(())
        rows = self._newest(wanted, limit, before) if limit else self.rows().in_order(wanted)
        return islice((row for row in rows if row.status in statuses), limit)

    def get(self, key: str, scope: str | None = None) -> Row | None:
        task = self.find(key, scope)
        return next(iter(self.rows().select(any_task(None)._replace(ids=[task.id]))), None) if task else None

    def find(self, key: str, scope: str | None = None) -> Task | None:
        folder, task = self.folder(scope), self.queue.store.tasks.find(re.sub("^TASK-", "", key))
        return task if task and (not folder or is_inside(task.dir, folder)) else None

    def create(self, spec: Spec) -> Row:
        queue, entry = self.queue, entry_of(Path(self.app.folder))
        if spec.permission_mode not in MODES:
            raise Invalid(f"permissionMode must be default, auto or plan, not {spec.permission_mode[:40]!r}.")
        target = self._target(spec.target or str(entry or spec.page))
        folder = target if os.path.isdir(target) else os.path.dirname(target)
        mode = MODES[spec.permission_mode]
        parents = [str(self._task(key).id) for key in spec.settings.get("depends_on", ())]
        draft = Draft(folder, spec.prompt, **spec.settings)._replace(
            level=LEVEL,
            mode=mode,
            start="now",
            in_place=True,
            due=_seconds(spec.due, spec.zone),
            depends_on=parents,
        )
        lock = folder_to_lock(self.app.folder if is_inside(folder, self.app.folder) else folder)
        takes_turns = spec.queue or not queue.store.line.one_per_folder()
        checked = queue.intake.check(draft, folder=lock if takes_turns else None, may_ask=mode != Mode.AUTO)
        with queue.store.write():
            self._check_backlog()
            task = queue.intake.insert(checked, self.app.actor).task
            PageTasks(queue.store.db).save(task.id, PageOrigin(target, str(entry or ""), mode))
        return self._row(str(task.id))

    def send(self, key: str, text: str, settings: dict[str, str]) -> Row:
        columns = drafts.columns(settings, self.queue.machine.config, self.queue.now())
        with self.queue.store.write():
            task = self._task(key)
            if len(self.queue.store.messages.undelivered(task.id)) >= MOST_WAITING:
                raise Conflict(f"Task {task.id} has {MOST_WAITING} messages waiting. Let it catch up first.")
            lower_for_page(self.queue.store, self.queue.machine.config.levels, task, self.app.actor)
            self.queue.steering.send(task.id, text, self.app.actor, **columns)
            Marks(self.queue.store.db).set_deleted(task.id, False)
        return self._row(str(task.id))

    def cancel(self, key: str) -> None:
        with self.queue.store.write():
            if not (task := self.find(key)) or task.state not in OPEN:
                raise NotFound("not_running")
            self.queue.steering.cancel(task.id, self.app.actor)
        self._see_stopped(task)

    def archive(self, key: str) -> None:
        task = self.queue.archive.archive(self._row(key).id, self.app.actor)
        self._see_stopped(task)

    def unarchive(self, key: str) -> None:
        self.queue.archive.unarchive(self._row(key).id, self.app.actor)

    def delete(self, key: str) -> None:
        """Hides a task for good, short of a new prompt. Its transcript stays."""
        task_id = self._row(key).id
        with self.queue.store.write():
            if self.queue.store.tasks.get(task_id).state == State.RUNNING:
                raise Conflict(f"Task {task_id} is running. Cancel it first.")
            Marks(self.queue.store.db).set_deleted(task_id, True)
            self.queue.archive.archive(task_id, self.app.actor)

    def mark_read(self, key: str, message_id: str | None) -> None:
        number = marks.message_number(message_id) if message_id else None
        if task := self.find(key):
            marks.mark_read(self.queue.store, self.queue.admission, task.id, self.app.actor, number)

    def messages(self, key: str) -> list[PageMessage]:
        task = self._task(key)
        for thread, outcome in (
            self.rows().threads([task.id], whole_summary(self.queue.store, self.queue.machine, task)).values()
        ):
            return thread.messages(outcome)
        raise _unknown(key)

    def transcript(self, key: str, scope: str | None) -> list[history.Turn]:
        return history.turns_of(conversation(self.queue.store, self.queue.machine, self._begun(key, scope)))

    def export(self, key: str, scope: str | None, format: str) -> str:
        task = self._begun(key, scope)
        turns = history.turns_of(conversation(self.queue.store, self.queue.machine, task))
        if format == "md":
            return history.as_markdown(task.title, turns)
        origin = PageTasks(self.queue.store.db).get(task.id)
        names = dict.fromkeys(("key", "session_id"), str(task.conversation.session_id))
        return history.as_json(turns, **names, title=task.title, target=origin.target if origin else task.dir)

    def change_settings(self, key: str, scope: str | None, settings: dict[str, str]) -> None:
        if not settings:
            raise Invalid("Nothing to change. Give a model or an effort.")
        self.queue.intake.edit(self._begun(key, scope).id, settings, self.app.actor)

    def set_queue(self, on: bool) -> bool:
        self._need_grant("setQueue")
        self.queue.admission.set_one_per_folder(on, self.app.actor)
        return on

    def _newest(self, wanted: Filter, at_a_time: int, before: int | None) -> Iterator[Row]:
        while rows := sorted(self.rows().select(wanted, at_a_time, before), key=lambda row: -row.id):
            yield from rows
            before = rows[-1].id

    def _need_grant(self, what: str) -> None:
        if not self.app.everything:
            raise Forbidden(f"{what} needs a grant. Give it with `sparetime page --all FILE`.")

    def _task(self, key: str) -> Task:
        if not (task := self.find(key)):
            raise _unknown(key)
        return task

    def _row(self, key: str, scope: str | None = None) -> Row:
        if not (row := self.get(key, scope)):
            raise _unknown(key)
        return row

    def _begun(self, key: str, scope: str | None) -> Task:
        if not (task := self.queue.store.tasks.get(self._row(key, scope).id)).conversation.session_id:
            raise Conflict(f"Task {task.id} has no session yet. Try again once it has started.")
        return task

    def _target(self, given: str) -> str:
        if not given.isprintable():
            raise Invalid("The target must be the path of a file or folder.")
        target = os.path.realpath(os.path.join(self.app.folder, os.path.expanduser(given)))
        if not is_inside(target, self.app.folder):  # first, so that a page cannot probe the disk
            self._need_grant("A target outside the app")
        if not os.path.exists(target):
            raise Invalid(f"The target {given[:200]!r} does not exist. Give the path of a file or folder.")
        return target

    def _check_backlog(self) -> None:
        if self.queue.store.line.has_due_now(MOST_WAITING):
            raise Conflict(f"{MOST_WAITING} tasks are waiting already. Let the queue catch up first.")

    def _see_stopped(self, task: Task) -> None:
        """A change is visible when its call returns."""
        if task.state == State.RUNNING:
            self.queue.steering.wait(task.id, STOP_WAIT_SECONDS)


def _unknown(key: str) -> NotFound:
    return NotFound(f"Task {key[:80]} is not one of this app's. It may have been removed.")


def _seconds(due: str | float | None, zone: str | None) -> float | None:
    """From ISO 8601, in the browser's zone if it names none, or from milliseconds."""
    if due is None or due == "":
        return None
    if not isinstance(due, str):
        return due / 1000
    try:
        given = datetime.fromisoformat(due)
        return given.replace(tzinfo=given.tzinfo or zone_named(zone)).timestamp()
    except (ValueError, OverflowError):
        raise Invalid(f"due must be a Date, an ISO 8601 time or milliseconds, not {due[:40]!r}.") from None
