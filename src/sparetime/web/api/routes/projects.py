"""Routes for what is on disk: the folder picker, the files of projects and workspaces, and memory."""

from pathlib import Path
from typing import Annotated

from fastapi import Query, Response
from pydantic import BaseModel, ConfigDict

from sparetime.context import proposals
from sparetime.context.layout import find_agent_folder
from sparetime.errors import Invalid
from sparetime.model.actor import operator_only
from sparetime.web.api import bodies, queue_shapes, shapes
from sparetime.web.api.caller import Caller, Unlimited
from sparetime.web.api.file_browser import Tree, known_project, subfolders
from sparetime.web.api.routing import Json, api_router

router = api_router()


class Place(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)

    project: str = ""
    """A folder that some task has."""
    task: str = ""
    """In place of `project`: this task's workspace while it has one, and then its saved work."""
    path: str = ""
    """From the root."""

    def tree(self, caller: Caller) -> Tree:
        if bool(self.project) == bool(self.task):
            raise Invalid("Name either a project or a task.")
        if self.task:
            return Tree.of_task(caller.queue, caller.task(self.task))
        return Tree.of_project(caller.queue, self.project)


@router.get("/folders", response_model=queue_shapes.Folders)
def list_folders(caller: Unlimited, path: str = "~") -> Json:
    """For the folder picker: names only, and no hidden folders."""
    folder, names, cut = subfolders(path or "~")
    parent = str(folder.parent) if folder.name else None
    return {"path": str(folder), "parent": parent, "folders": names, "truncated": cut}


@router.get("/files", response_model=queue_shapes.FileList)
def list_files(caller: Unlimited, place: Annotated[Place, Query()]) -> Json:
    tree = place.tree(caller)
    children, cut = tree.children(place.path)
    entries = [child._asdict() for child in children]
    return {"root": str(tree.root), "path": place.path, "entries": entries, "truncated": cut}


@router.get("/files/content", response_model=queue_shapes.FileContent)
def read_file(caller: Unlimited, place: Annotated[Place, Query()]) -> Json:
    return place.tree(caller).read(place.path)._asdict()


@router.get("/files/image", response_class=Response, responses={200: {"content": {"image/*": {}}}})
def read_image(caller: Unlimited, place: Annotated[Place, Query()]) -> Response:
    data, media_type = place.tree(caller).image(place.path)
    return Response(data, media_type=media_type)


@router.get("/memory", response_model=list[queue_shapes.Proposal])
def list_proposals(caller: Unlimited, project: str = "") -> list[Json]:
    """The facts that agents have proposed, in one project or in all."""
    queue = caller.queue
    folders = [known_project(queue, project)] if project else map(Path, queue.listing.folders())
    # Folders of one repository can share an .agent/, whose proposals are listed once.
    distinct = {find_agent_folder(folder): folder for folder in reversed(list(folders))}
    return [
        proposal._asdict() | {"project": str(folder)}
        for folder in sorted(distinct.values())
        for proposal in proposals.waiting(folder)
    ]


@router.post("/memory/accept", response_model=shapes.Ok)
def accept_proposal(caller: Unlimited, body: bodies.ProposalName) -> Json:
    """Adds the proposal's text to the project's semantic memory."""
    operator_only(caller.actor, "accept a proposal")
    proposals.accept(known_project(caller.queue, body.project), body.name)
    return {"ok": True}


@router.post("/memory/reject", response_model=shapes.Ok)
def reject_proposal(caller: Unlimited, body: bodies.ProposalName) -> Json:
    operator_only(caller.actor, "reject a proposal")
    proposals.reject(known_project(caller.queue, body.project), body.name)
    return {"ok": True}
