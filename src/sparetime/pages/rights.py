"""The most that a page's words may run with: its own level, and the mode that a page gave the task."""

from typing import Any

from sparetime.errors import Conflict
from sparetime.sandbox.levels import capabilities
from sparetime.tasks.moves import AT_REST
from sparetime.tasks.queue import Queue
from sparetime.tasks.records import Actor, Task, names

LEVEL = "craftsman"
MODES = {"default": "ask", "auto": "auto", "plan": "plan"}


def lower_for_page(queue: Queue, task: Task, actor: Actor) -> None:
    """Takes away what a page could not have given a task. Work that is under way is never changed."""
    if not (changes := _level(queue, task) | _mode(queue, task)):
        return
    if task.state not in AT_REST or queue.asks.waiting(task.id):
        raise Conflict(
            f"Task {task.id} has more rights than a page may use. Send again once it has finished,"
            " or write to it in the dashboard."
        )
    mode = changes.get("mode", task.mode)
    note = f"Lowered for a page's message: level {changes.get('level', task.level)}, mode {mode}."
    queue.tasks.change(task.id, actor, "edit", note, **changes)


def _level(queue: Queue, task: Task) -> dict[str, Any]:
    levels = queue.config.levels
    has = capabilities(levels, task.level, names(task.add_caps), names(task.remove_caps))
    if has - {"run_shell_readonly"} <= levels[LEVEL]:
        return {}
    return {"level": LEVEL, "add_caps": "", "remove_caps": ",".join(sorted(levels[LEVEL] - has))}


def _mode(queue: Queue, task: Task) -> dict[str, Any]:
    given = queue.db.value("SELECT mode FROM page_tasks WHERE task_id = :id", id=task.id) or "ask"
    if task.mode == "plan":
        return {"plan_approved": False} if task.plan_approved else {}
    if task.mode == "auto" and given != "auto":
        return {"mode": given, "plan_approved": False}
    return {}
