"""Routes that keep the queue fed: many tasks at once, a project's defaults, and standing chores."""

from contextlib import suppress
from pathlib import Path

from sparetime.backlog.lists import read_list
from sparetime.context.project import project_settings
from sparetime.errors import Invalid
from sparetime.queue.defaults import with_defaults
from sparetime.queue.drafts import Draft
from sparetime.web.api import backlog_shapes, shapes
from sparetime.web.api.caller import Who
from sparetime.web.api.routes.tasks import settings_of
from sparetime.web.api.routing import Json, api_router

router = api_router()


@router.post("/batches", response_model=backlog_shapes.Batch)
def add_batch(caller: Who, body: backlog_shapes.NewBatch) -> Json:
    """Adds all the new tasks of a list, or none. The same list again adds nothing."""
    batches, settings = caller.queue.batches, settings_of(caller, body)
    for name in ("text", "also", "in_order", "preview", "title"):
        settings.pop(name, None)
    listed, folders = read_list(body.text), [settings.pop("dir"), *map(caller.folder, body.also)]
    plan = batches.plan(dict.fromkeys(folders, listed.items), settings, in_order=body.in_order)
    for task in plan.tasks if caller.project else ():
        caller.folder(task.fields["dir"])
        for parent in task.depends_on:
            caller.task(parent)
    before = batches.known(plan)
    if not body.preview:
        batches.add(plan, caller.actor)
    ids = {key: str(id) for key, id in batches.known(plan).items()}
    new = [(task.fields["dir"], task.fields["model"]) for task in plan.tasks if task.key not in before]
    return {
        "items": [
            {"place": task.place, "id": ids.get(task.key), "new": task.key not in before}
            | {name: task.fields[name] for name in ("title", "dir", "level")}
            for task in plan.tasks
        ],
        "estimate": str(caller.queue.capacity.estimate(new)) if new else None,
        "notes": [*listed.notes, *plan.notes],
    }


@router.get("/defaults", response_model=backlog_shapes.Defaults)
def get_defaults(caller: Who, dir: str = "") -> Json:
    """What a task in this folder gets where it says nothing. The form asks as the folder is being typed."""
    config = caller.queue.machine.config
    draft = Draft(dir, "", level=config.level, second_opinion=False)
    with suppress(Invalid):
        draft, _ = with_defaults({"dir": caller.folder(dir), "prompt": ""}, config)
        draft = draft._replace(second_opinion=project_settings(Path(draft.dir)).second_opinion)
    return {name: getattr(draft, name) for name in backlog_shapes.Defaults.model_fields}


@router.get("/chores", response_model=backlog_shapes.Chores)
def list_chores(caller: Who, dir: str = "") -> Json:
    """The chores that are added on this host, and with `dir`, those that would suit that project."""
    chores = caller.queue.chores
    added = [chores.outline(status) for status in chores.statuses() if caller.sees(status.standing.dir)]
    suggested = []
    with suppress(Invalid):  # no folder is named, or it is gone
        suggested = chores.suggestions(caller.folder(dir))
    return {
        "added": [{name: each[name] for name in backlog_shapes.AddedChore.model_fields} for each in added],
        "suggested": [{"name": each.name, "title": each.title, "about": each.about} for each in suggested],
    }


@router.post("/chores/add", response_model=shapes.Ok)
def add_chores(caller: Who, body: backlog_shapes.ChoreNames) -> Json:
    """With no names, those that fit the project."""
    caller.queue.chores.add(caller.folder(body.dir), body.names, caller.actor)
    return {"ok": True}


@router.post("/chores/remove", response_model=shapes.Ok)
def remove_chores(caller: Who, body: backlog_shapes.ChoreNames) -> Json:
    """With no names, all of the project's."""
    chores = caller.queue.chores
    # The folder may be gone by now, so it is enough that a chore has it.
    has_chores = caller.sees(body.dir) and chores.statuses(body.dir)
    chores.remove(body.dir if has_chores else caller.folder(body.dir), body.names, caller.actor)
    return {"ok": True}
