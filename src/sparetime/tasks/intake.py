"""Puts tasks into the queue, and changes their settings."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from sparetime.claude.terminals import TERMINAL
from sparetime.errors import Conflict, Invalid
from sparetime.tasks import drafts, fleet
from sparetime.tasks.drafts import PLACEMENT, Draft
from sparetime.tasks.records import FINISHED, OPERATOR, RUNNER, Actor, Task, branch_name
from sparetime.tasks.table import Key

if TYPE_CHECKING:
    from sparetime.tasks.queue import Queue

# What the next occurrence of a series takes over from the one before.
INHERITED = (
    *("title", "prompt", "dir", "host", "priority", "start", "every", "zone", "tags", "source", "agent"),
    *("type", "folder", "level", "add_caps", "remove_caps", "mode", "may_ask", "model", "effort"),
    *("check_command", "dry_run", "max_minutes", "max_usd", "retries", "repo", "base", "remote", "mirrored"),
)


class Added(NamedTuple):
    task: Task
    edits_left_out: bool = False  # the checkout has uncommitted edits, which the task will not see
    repeated: bool = False  # the idempotency key was known, and this is the task that it made then


def add(queue: "Queue", draft: Draft, actor: Actor, idempotency_key: str | None, **extra: Any) -> Added:
    fields = drafts.columns(draft._asdict(), queue.config, queue.now())
    place, dirty = drafts.placement(draft.dir, draft.base, draft.in_place, draft.dry_run)
    fields = {"host": queue.host, "state": "pending", **fields, **place, **extra}
    fields["title"] = fields["title"] or drafts.title_of(draft.prompt)
    if draft.check is None:
        from sparetime.context.project import project_settings

        fields["check_command"] = project_settings(Path(fields["dir"])).check
    fields |= fleet.reach(fields["host"], queue.host, fields["repo"])
    key = idempotency_key and f"request:{actor}:{idempotency_key}"
    with queue.db.write():
        if key and (known := queue.tasks.find(key)):
            return Added(known, repeated=True)
        if draft.session_id:
            take_over(queue, draft.session_id, actor)
        parents = _parents(queue, draft.depends_on)
        task = queue.tasks.insert(actor, **fields)
        if key:
            queue.tasks.name(task.id, key)
        if parents:
            queue.dependencies.set(task.id, parents)
        return Added(queue.tasks.get(task.id), dirty)


def edit(queue: "Queue", key: Key, changes: dict[str, Any], actor: Actor = OPERATOR) -> Task:
    if unknown := changes.keys() - (set(Draft._fields) - {"session_id"}):
        raise Invalid(f"A task has no setting {min(unknown)!r} to edit.")
    if not changes:
        raise Invalid("Nothing to change. Name a setting, such as --priority 2.")
    fields = drafts.columns(changes, queue.config, queue.now())
    if changes.keys() & PLACEMENT:
        fields |= _placement(queue.tasks.get(key), changes)
    if fields.get("host"):
        before = queue.tasks.get(key)
        fields |= {"mirrored": False} | fleet.reach(
            fields["host"], queue.host, fields.get("repo", before.repo)
        )
    with queue.db.write():
        task = queue.tasks.get(key)
        _check_editable(task, changes)
        titled_by_prompt = "prompt" in fields and task.title == drafts.title_of(task.prompt)
        if not fields.get("title", not titled_by_prompt):
            fields["title"] = drafts.title_of(fields.get("prompt", task.prompt))
        if task.start_commit and not fields.get("repo", True):
            raise Invalid(
                f"The work of task {task.id} is on a branch. Give the folder that its repository is in."
            )
        if "repo" in fields and not task.start_commit:
            fields["branch"] = branch_name(task.id) if fields["repo"] else None
        if "depends_on" in changes:
            queue.dependencies.set(task.id, _parents(queue, changes["depends_on"]))
        return queue.tasks.change(task.id, actor, "edit", ", ".join(changes), **fields)


def book_next(queue: "Queue", task: Task) -> None:
    """Hands a series on as one occurrence starts. Counting from now makes any backlog one catch-up."""
    from sparetime.scheduling.repeats import Recurrence, next_after

    due = next_after(Recurrence(str(task.every), str(task.zone)), max(queue.now(), task.due_at or 0))
    inherited = {name: getattr(task, name) for name in INHERITED}
    queue.tasks.insert(RUNNER, **inherited, state="pending", due_at=due, not_before=due)
    queue.tasks.update(task.id, every=None, zone=None)


def take_over(queue: "Queue", session_id: str, actor: Actor) -> None:
    """Before a new task continues a terminal session, removes the task that only lists it."""
    listed = queue.tasks.find(session_id)
    if listed and listed.terminal and (listed.state in FINISHED or listed.claimed_by == str(TERMINAL)):
        queue.tasks.delete(listed, actor)


def _parents(queue: "Queue", keys: Sequence[str]) -> list[Task]:
    found = {key: queue.tasks.find(key) for key in drafts.bounded(keys, "dependencies")}
    if unknown := [key for key, parent in found.items() if not parent]:
        raise Invalid(
            f"Cannot depend on {unknown[0][:80]}: there is no such task. `sparetime ls` lists them."
        )
    return list(filter(None, found.values()))


def _placement(task: Task, changes: dict[str, Any]) -> dict[str, Any]:
    dry_run = changes.get("dry_run", bool(task.dry_run))
    in_place = changes.get("in_place", task.in_place and not dry_run and "dir" not in changes)
    base = changes.get(
        "base", None if in_place or ("dir" in changes and not task.start_commit) else task.base
    )
    return drafts.placement(changes.get("dir", task.dir), base, in_place, dry_run)[0]


def _check_editable(task: Task, changes: dict[str, Any]) -> None:
    live = changes.keys() - {"title", "tags", "priority", "model", "effort"}
    if task.state == "running" and live:
        raise Conflict(f"Task {task.id} is running, so its {min(live)} is fixed. Cancel it or wait.")
    if task.started_at and "host" in changes:
        raise Conflict(f"Task {task.id} has run on {task.host}. Use `sparetime move {task.id} HOST`.")
    if task.briefed and "prompt" in changes:
        raise Conflict(f"The agent has the prompt already. Use `sparetime send {task.id}` to add to it.")
    # Work that is on a branch can follow its repository, or land on another base.
    free = {"dir", "base"} if task.branch and task.state in FINISHED and not task.dry_run else set()
    if task.start_commit and (moved := changes.keys() & PLACEMENT - free):
        raise Conflict(f"Task {task.id} has a workspace, so its {min(moved)} is fixed. Discard it first.")
