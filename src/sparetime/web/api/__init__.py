"""The routes under /api. They parse, call the queue and render; whoever mounts them says who may call."""

from collections.abc import Callable, Sequence
from typing import Any

from fastapi import APIRouter, FastAPI, Request
from fastapi.openapi.utils import get_openapi

from sparetime import __version__
from sparetime.wakeup import Wakeup
from sparetime.web.api.caller import Caller
from sparetime.web.api.routes import (
    actions,
    agent_tasks,
    backlog,
    changes,
    lists,
    overview,
    projects,
    review,
    schedules,
    sessions,
    stream,
    tasks,
)
from sparetime.web.api.routing import Json, api_router, share_routes
from sparetime.web.api.shapes import Problem
from sparetime.web.http.problems import explain_errors

__all__ = ["EVERYTHING", "ONE_PROJECT", "Caller", "mount", "specification"]

described = api_router()


@described.get("/openapi.json", include_in_schema=False)
def openapi() -> Json:
    return specification()


ONE_PROJECT = (
    lists.router,
    tasks.router,
    actions.router,
    backlog.router,
    review.router,
    changes.router,
    schedules.router,
    stream.router,
    sessions.router,
    agent_tasks.router,
)
"""The routes that keep to the caller's project, if it has one. The others refuse such a caller."""

EVERYTHING = (*ONE_PROJECT, overview.router, projects.router, sessions.dashboard_only, described)


def mount(
    app: FastAPI,
    wakeup: Wakeup,
    authenticate: Callable[[Request], Caller],
    routers: Sequence[APIRouter] = EVERYTHING,
) -> None:
    """Once for each app. `authenticate` runs in the event loop, so it must be quick; it raises to refuse."""
    app.state.wakeup, app.state.authenticate = wakeup, authenticate
    explain_errors(app)
    share_routes(app, *routers)


def specification() -> dict[str, Any]:
    routes = APIRouter(responses={"4XX": {"model": Problem}, 503: {"model": Problem}})
    for router in EVERYTHING:
        routes.include_router(router)
    spec = get_openapi(
        title="Sparetime",
        version=__version__,
        description="Ids are strings, times are Unix seconds, and shares run from 0 to 1.",
        routes=routes.routes,
    )
    spec["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    return spec | {"security": [{"token": []}]}
