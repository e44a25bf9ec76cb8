"""The work that a task builds on: that of the tasks it depends on, and of those that they depend on."""

from sparetime.model.states import Landing
from sparetime.model.task import Task
from sparetime.store.store import Store
from sparetime.workspace.protocol import Parent, Work


def work_of(task: Task) -> Work | None:
    """The task's saved work, as the store has it."""
    work = task.workspace
    return (
        Work(work.start_commit, work.tip) if work.start_commit and work.tip and work.files_changed else None
    )


def parents_of(store: Store, task: Task) -> dict[int, Parent]:
    """Each comes after its own parents. Work that was discarded or undone is left out.

    A parent that was removed has only its tip. The search stops at a merged parent.
    """
    found: dict[int, Parent] = {}
    seen, path = {task.id}, [(task, store.dependencies.parents(task.id))] if task.workspace.repo else []
    while path:
        child, links = path[-1]
        if not links:
            path.pop()
            if path and (parent := _as_parent(store, child)):
                found[child.id] = parent
        elif (link := links.pop(0)).id not in seen:
            seen.add(link.id)
            if not (other := store.tasks.find(link.id)):
                found |= {link.id: Parent(Work("", link.tip))} if link.tip else {}
            elif _repository(other) == _repository(task):
                path.append((other, [] if other.merged else store.dependencies.parents(other.id)))
    return found


def _as_parent(store: Store, task: Task) -> Parent | None:
    if task.merged and (landed := store.landings.latest(task.id)) and landed.start_commit and landed.tip:
        return Parent(Work(landed.start_commit, landed.tip), landed.landed_commit or landed.tip)
    work = work_of(task)
    return Parent(work) if work and task.workspace.landing in (Landing.NONE, Landing.PULL_REQUEST) else None


def _repository(task: Task) -> str | None:
    return task.workspace.main_repo or task.workspace.repo
