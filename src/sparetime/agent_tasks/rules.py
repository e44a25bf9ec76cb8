"""Where an agent's task runs, at what level, and whether the operator must approve it first."""

from pathlib import Path

from sparetime.agent_tasks.callers import Caller
from sparetime.agent_tasks.folders import unlisted_folder
from sparetime.agent_tasks.shape import ANYONE
from sparetime.config import Agent
from sparetime.errors import Forbidden
from sparetime.machine import Machine
from sparetime.model.task import Mode, Start, Task, names
from sparetime.queue.defaults import usual_settings
from sparetime.queue.drafts import Draft, existing_folder
from sparetime.sandbox.levels import capabilities, granted, implied
from sparetime.store.store import Store
from sparetime.store.tables.handoffs import Handoffs

USUAL_LEVEL = "craftsman"
MAX_DEPTH = 3
MAX_CHILDREN = 5


def level_of(machine: Machine, agent: str) -> str:
    return machine.config.agents.get(agent, Agent(None, USUAL_LEVEL)).level


def folder_of(machine: Machine, agent: str) -> Path:
    """The agent's folder, which may not exist."""
    if (named := machine.config.agents.get(agent)) and named.dir:
        return named.dir
    return unlisted_folder(machine.env, agent)


def target_named(machine: Machine, name: str) -> str | None:
    """None for anyone. People and models write `Developer` for the config's `developer`."""
    agents = machine.config.agents
    if name.lower() == ANYONE:
        return None
    return name if name in agents else next((each for each in agents if each.lower() == name.lower()), name)


def roster(machine: Machine) -> str:
    return (
        f"The named agents are: {', '.join(sorted(machine.config.agents))}." if machine.config.agents else ""
    )


def own_draft(store: Store, machine: Machine, caller: Caller, prompt: str) -> Draft:
    """A task in the caller's own folder, with the caller's own rights."""
    if not caller.task_id:
        return Draft(
            str(caller.cwd or folder_of(machine, caller.name)), prompt, level=level_of(machine, caller.name)
        )
    return _draft_like(store.tasks.get(caller.task_id), prompt)


def with_project_defaults(machine: Machine, draft: Draft) -> Draft:
    """The project's model and budgets, and its level if that is the lower one."""
    return draft._replace(
        **usual_settings(existing_folder(draft.dir), machine.config._replace(level=draft.level)).settings
    )


def draft_for(store: Store, machine: Machine, caller: Caller, target: str | None, prompt: str) -> Draft:
    """A task for the target agent. With no target, it stays with the caller."""
    own = own_draft(store, machine, caller, prompt)
    if not target:
        return own
    folder, level = folder_of(machine, target), level_of(machine, target)
    return Draft(str(folder), prompt, level=level, mode=own.mode, max_usd=own.max_usd)


def needs_approval(
    store: Store,
    machine: Machine,
    caller: Caller,
    draft: Draft,
    target: str | None,
    asked: bool = False,
    risk: str = "low",
) -> str | None:
    """Why the task must wait for the operator, or None if it is approved at once."""
    if asked:
        return f"{caller.name} asked for approval."
    if risk == "high":
        return "Its risk is high."
    if caller.is_operator:
        return None
    run = store.tasks.get(caller.task_id) if caller.task_id else None
    if run and (run.dry_run or run.planning):
        return f"It comes from {'a dry run' if run.dry_run else 'a plan that is not approved'}."
    if run and (run.chore or run.issue):
        return f"It comes from {'a chore' if run.chore else 'work on an issue, which anyone can write'}."
    if draft.start == Start.NOW:
        return "It would run now, without waiting for spare capacity."
    wanted = capabilities(machine.config.levels, draft.level, draft.add_caps, draft.remove_caps)
    if beyond := wanted - _rights(machine, caller, run):
        return f"It may do more than {caller.name} may: {', '.join(sorted(beyond))}."
    if Path(draft.dir).resolve() not in _folders(machine, caller, run, target):
        return f"It works outside the folder of {caller.name}."
    if (other := store.tasks.find(draft.session_id or "")) and not _may_continue(caller, other, draft):
        return f"It continues the conversation of task {other.id}."
    return None


def amendment_needs_approval(store: Store, machine: Machine, caller: Caller, task: Task) -> str | None:
    """An agent's new words need approval if the old ones did, or if a new task like this one would."""
    if caller.is_operator:
        return None
    if Handoffs(store.db).get(task.id).approval or task.start == Start.NOW:
        return "It was amended after its approval."
    why = needs_approval(store, machine, caller, _draft_like(task, task.prompt), task.agent)
    return why and f"{caller.name} amended it. {why}"


def depth_of_child(store: Store, parent_id: int) -> int:
    """Refuses a run that has queued its share, so that agents cannot feed themselves forever."""
    handoffs = Handoffs(store.db)
    advice = "Put what is left under `attention` in your report."
    if (depth := handoffs.get(parent_id).depth + 1) > MAX_DEPTH:
        raise Forbidden(
            f"Tasks that tasks queue may go {MAX_DEPTH} deep, and this one is at the limit. {advice}"
        )
    if len(handoffs.children(parent_id)) >= MAX_CHILDREN:
        raise Forbidden(f"A task may queue {MAX_CHILDREN} others, and this one is at the limit. {advice}")
    return depth


def _draft_like(task: Task, prompt: str) -> Draft:
    return Draft(
        task.dir,
        prompt,
        level=task.level,
        add_caps=names(task.add_caps),
        remove_caps=names(task.remove_caps),
        mode="ask" if task.mode == Mode.ASK else "auto",
        model=task.model,
        max_minutes=task.max_minutes,
        max_usd=task.max_usd,
        in_place=task.in_place,
    )


def _may_continue(caller: Caller, other: Task, draft: Draft) -> bool:
    """A conversation of the user's or the caller's, in this project; or the one that it calls from."""
    if not other.terminal and other.source != caller.name:
        return False
    return other.dir == draft.dir or draft.session_id == caller.session_id


def _rights(machine: Machine, caller: Caller, run: Task | None) -> frozenset[str]:
    levels = machine.config.levels
    held = implied(granted(run, machine.config.levels) if run else levels[level_of(machine, caller.name)])
    return held if caller.proven else held & implied(levels[USUAL_LEVEL])


def _folders(machine: Machine, caller: Caller, run: Task | None, target: str | None) -> set[Path]:
    """Agents may hand each other work. A run that is no named agent keeps to its own folder."""
    agents = [] if run and not run.agent else [caller.name, target]
    own = [caller.cwd, *(folder_of(machine, name) for name in agents if name)]
    return {folder.resolve() for folder in own if folder}
