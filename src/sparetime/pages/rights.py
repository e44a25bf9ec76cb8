"""Caps the level and the mode of a task that a page writes to."""

from collections.abc import Mapping
from typing import Any

from sparetime.errors import Conflict
from sparetime.model.actor import Actor
from sparetime.model.states import AT_REST
from sparetime.model.task import Mode, Task, names
from sparetime.sandbox.levels import capabilities
from sparetime.store.store import Store
from sparetime.store.tables.page_tasks import PageTasks

LEVEL = "craftsman"
MODES = {"default": "ask", "auto": "auto", "plan": "plan"}


def lower_for_page(store: Store, levels: Mapping[str, frozenset[str]], task: Task, actor: Actor) -> None:
    """Takes away what a page could not have given a task. Work that is under way is never changed."""
    if not (changes := _level(levels, task) | _mode(store, task)):
        return
    if task.state not in AT_REST or store.asks.waiting(task.id):
        raise Conflict(
            f"Task {task.id} has more rights than a page may use. Send again once it has finished,"
            " or write to it in the dashboard."
        )
    mode = changes.get("mode", task.mode)
    note = f"Lowered for a page's message: level {changes.get('level', task.level)}, mode {mode}."
    store.tasks.change(task.id, actor, "edit", note, **changes)


def _level(levels: Mapping[str, frozenset[str]], task: Task) -> dict[str, Any]:
    has = capabilities(levels, task.level, names(task.add_caps), names(task.remove_caps))
    if has - {"run_shell_readonly"} <= levels[LEVEL]:
        return {}
    return {"level": LEVEL, "add_caps": "", "remove_caps": ",".join(sorted(levels[LEVEL] - has))}


def _mode(store: Store, task: Task) -> dict[str, Any]:
    origin = PageTasks(store.db).get(task.id)
    given = origin.mode if origin else Mode.ASK
    if task.mode == Mode.PLAN:
        return {"plan_approved": False} if task.conversation.plan_approved else {}
    if task.mode == Mode.AUTO and given != "auto":
        return {"mode": given, "plan_approved": False}
    return {}
