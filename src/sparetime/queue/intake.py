"""Puts tasks into the queue, and changes their settings."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sparetime.errors import Conflict, Invalid
from sparetime.machine import Machine
from sparetime.model.actor import OPERATOR, TERMINAL, Actor, operator_only
from sparetime.model.states import FINISHED, State
from sparetime.model.task import BRANCH_PATTERN, Key, Task, branch_name
from sparetime.model.transitions import WrongState, check_unlocked
from sparetime.queue import drafts
from sparetime.queue.drafts import PLACEMENT, Draft
from sparetime.queue.placing import default_check, refuse_folder_of_repositories
from sparetime.scheduling import series
from sparetime.store.store import Store

NO_DIFF = (
    "A second opinion needs a diff, and a task that works in place has none. Give it a branch, or --dry-run."
)


class Checked(NamedTuple):
    """A draft that is fit to store."""

    draft: Draft
    fields: dict[str, Any]
    edits_left_out: bool


class Added(NamedTuple):
    task: Task
    edits_left_out: bool = False  # the checkout has uncommitted edits, which the task will not see
    repeated: bool = False  # the idempotency key was known, and this is the task that it made then


class Intake:
    def __init__(self, store: Store, machine: Machine) -> None:
        self._store = store
        self._machine = machine

    def add(
        self, draft: Draft, actor: Actor = OPERATOR, idempotency_key: str | None = None, **extra: Any
    ) -> Added:
        """`extra` is for the doors that know more than a draft says, such as `state="proposed"`."""
        return self.insert(self.check(draft, **extra), actor, idempotency_key)

    def check(self, draft: Draft, **extra: Any) -> Checked:
        """The half of `add` that reads files and asks git, and so must not be inside a write."""
        self._machine.require_config()
        fields = drafts.columns(draft._asdict(), self._machine.config, self._store.now())
        place, dirty = drafts.placement(draft.dir, draft.base, draft.in_place, draft.dry_run)
        fields = {"host": self._machine.host, "state": State.PENDING, **fields, **place, **extra}
        fields["title"] = fields["title"] or drafts.title_of(draft.prompt)
        pattern = BRANCH_PATTERN
        if draft.check is None or _has_workspace(fields):
            from sparetime.context.project import project_settings

            settings = project_settings(Path(fields["dir"]))
            pattern = settings.branch
            if draft.second_opinion is None:
                fields["second_opinion"] = settings.second_opinion and _has_workspace(fields)
            if draft.check is None:
                fields |= default_check(fields, settings.check, self._machine.config)
        if not draft.in_place:
            refuse_folder_of_repositories(fields, self._machine.config)
        if fields["second_opinion"] and not _has_workspace(fields):
            raise Invalid(NO_DIFF)
        fields["branch"] = pattern if fields["repo"] else None
        return Checked(
            draft, fields | drafts.reach(fields["host"], self._machine.host, fields["repo"]), dirty
        )

    def insert(self, checked: Checked, actor: Actor, idempotency_key: str | None = None) -> Added:
        draft, tasks = checked.draft, self._store.tasks
        key = idempotency_key and f"request:{actor}:{idempotency_key}"
        with self._store.write():
            if key and (known := tasks.find(key)):
                return Added(known, repeated=True)
            if draft.session_id:
                self.take_over(draft.session_id, actor)
            parents = self.parents(draft.depends_on)
            task = tasks.insert(actor, **checked.fields)
            if key:
                tasks.name(task.id, key)
            if parents:
                self._store.dependencies.set(task.id, parents)
            return Added(tasks.get(task.id), checked.edits_left_out)

    def edit(self, key: Key, changes: dict[str, Any], actor: Actor = OPERATOR) -> Task:
        """`changes` has the names and values of a `Draft`."""
        self._machine.require_config()
        if unknown := changes.keys() - (set(Draft._fields) - {"session_id"}):
            raise Invalid(f"A task has no setting {min(unknown)!r} to edit.")
        before, settings = self._store.tasks.get(key), changes
        if not (changes := {name: value for name, value in settings.items() if name != "zone"}):
            raise Invalid("Nothing to change. Name a setting, such as --priority 2.")
        fields = drafts.columns(settings, self._machine.config, self._store.now(), before)
        if changes.keys() & PLACEMENT:
            fields |= _placement(before, changes)
            if fields["repo"] and before.host == self._machine.host:
                _check_has_work(before, fields["repo"])
            if "dir" in changes and not changes.get("in_place"):
                refuse_folder_of_repositories(before._asdict() | fields, self._machine.config)
        if fields.get("host"):
            fields |= {"mirrored": False} | drafts.reach(
                fields["host"], self._machine.host, fields.get("repo", before.workspace.repo)
            )
        with self._store.write():
            task = self._store.tasks.get(key)
            _check_editable(task, changes)
            if fields.get("second_opinion") and not _has_workspace(
                {"repo": task.workspace.repo, "dry_run": task.dry_run} | fields
            ):
                raise Invalid(NO_DIFF)
            titled_by_prompt = "prompt" in fields and task.title == drafts.title_of(task.prompt)
            if not fields.get("title", not titled_by_prompt):
                fields["title"] = drafts.title_of(fields.get("prompt", task.prompt))
            if task.workspace.start_commit and not fields.get("repo", True):
                raise Invalid(
                    f"The work of task {task.id} is on a branch. Give the folder that its repository is in."
                )
            if "repo" in fields and not task.workspace.start_commit:
                fields["branch"] = branch_name(task.id) if fields["repo"] else None
            if "depends_on" in changes:
                self._store.dependencies.set(task.id, self.parents(changes["depends_on"]))
            edited = self._store.tasks.change(task.id, actor, "edit", ", ".join(changes), **fields)
            if "every" not in changes and _is_moved_out_of_series(task, edited):
                series.book_next(self._store, edited._replace(due_at=task.due_at))
            return self._store.tasks.get(task.id)

    def reschedule(self, key: Key, at: float, to: float | None, actor: Actor = OPERATOR) -> Task:
        """Moves the occurrence at one time to another, or with None skips it. A series goes on as before."""
        operator_only(actor, "reschedule a task")
        with self._store.write():
            task = self._store.tasks.get(key)
            if task.state != State.PENDING:
                raise WrongState(task, "reschedule", {State.PENDING})
            if at != task.due_at:
                return series.move_later_one(self._store, task, at, to, actor)
            if to is None and not task.every:
                raise Invalid(f"Task {task.id} does not repeat, so there is nothing to skip to. Cancel it.")
            if to is not None and task.every:
                series.book_next(self._store, task)
            now = self._store.now()
            to = to if to is not None else next(series.times_after(task, max(at, now)), None)
            return self._store.tasks.change(task.id, actor, "edit", "due", **series.due(to, now))

    def take_over(self, session_id: str, actor: Actor) -> None:
        """Before a new task continues a terminal session, removes the task that only lists it."""
        listed = self._store.tasks.find(session_id)
        if listed and listed.terminal and (listed.state in FINISHED or listed.claimed_by == str(TERMINAL)):
            self._store.tasks.delete(listed, actor)

    def parents(self, keys: Sequence[str]) -> list[Task]:
        found = {key: self._store.tasks.find(key) for key in drafts.bounded(keys, "dependencies")}
        if unknown := [key for key, parent in found.items() if not parent]:
            raise Invalid(f"Cannot depend on {unknown[0][:80]}: there is no such task. Check its id.")
        return list(filter(None, found.values()))


def left_out(repo: str | None, base: str | None) -> str:
    return f"Uncommitted edits in {repo} are left out: it starts from the tip of {base}."


def _has_workspace(fields: Mapping[str, Any]) -> bool:
    return bool(fields["repo"] or fields["dry_run"])


def _is_moved_out_of_series(before: Task, after: Task) -> bool:
    """A new due time moves one occurrence. If the old one was the user's own choice, the series waits."""
    moved = before.state == State.PENDING and after.due_at != before.due_at
    return moved and series.is_on_schedule(before, before.due_at)


def _placement(task: Task, changes: dict[str, Any]) -> dict[str, Any]:
    dry_run = changes.get("dry_run", bool(task.dry_run))
    in_place = changes.get("in_place", task.in_place and not dry_run and "dir" not in changes)
    base = changes.get(
        "base",
        None if in_place or ("dir" in changes and not task.workspace.start_commit) else task.workspace.base,
    )
    return drafts.placement(changes.get("dir", task.dir), base, in_place, dry_run)[0]


def _check_editable(task: Task, changes: dict[str, Any]) -> None:
    check_unlocked(task)
    live = changes.keys() - {"title", "tags", "priority", "model", "effort"}
    if task.state == State.RUNNING and live:
        raise Conflict(f"Task {task.id} is running, so its {min(live)} is fixed. Cancel it or wait.")
    if task.started_at and "host" in changes:
        raise Conflict(f"Task {task.id} has run on {task.host}. Use `sparetime move {task.id} HOST`.")
    if task.conversation.briefed and "prompt" in changes:
        raise Conflict(f"The agent has the prompt already. Use `sparetime send {task.id}` to add to it.")
    # Work that is on a branch can follow its repository, or land on another base.
    free = {"dir", "base"} if task.workspace.branch else set()
    if task.workspace.start_commit and (moved := changes.keys() & PLACEMENT - free):
        raise Conflict(
            f"Task {task.id} has begun its work, so its {min(moved)} is fixed. Add a new task instead."
        )


def _check_has_work(task: Task, repo: str) -> None:
    """Another repository would have no trace of what the task has done."""
    from sparetime.workspace.git.origin import has_commit

    work = task.workspace
    known = work.base_commit if task.dry_run or work.mirrored or task.merged else work.start_commit
    if work.start_commit and known and repo != work.repo and not has_commit(Path(repo), known):
        raise Invalid(
            f"{repo} is not the repository that task {task.id} works in. Give the folder that moved."
        )
