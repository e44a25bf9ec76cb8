"""A router whose routes authenticate before they read a byte of the body, and then check its limits."""

import json
from collections.abc import Callable, Coroutine
from functools import wraps
from inspect import iscoroutinefunction
from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.routing import APIRoute
from starlette.requests import ClientDisconnect

from sparetime.errors import Invalid
from sparetime.model.input_limits import check_fields
from sparetime.times import READER_IS_REMOTE

Json = dict[str, Any]


class Guarded(APIRoute):
    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        if not iscoroutinefunction(endpoint):
            endpoint = _rendering(endpoint, options.get("status_code") or 200)
        super().__init__(path, endpoint, **options)

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            READER_IS_REMOTE.set(True)
            request.state.caller = request.app.state.authenticate(request)
            check_fields([*request.path_params.items(), *request.query_params.multi_items()])
            if self.body_field:
                check_fields([("body", await _body(request))])
            return await handle(request)

        return guarded


def api_router(prefix: str = "/api") -> APIRouter:
    return APIRouter(prefix=prefix, route_class=Guarded, generate_unique_id_function=lambda route: route.name)


def share_routes(app: FastAPI, *routers: APIRouter) -> None:
    """`include_router` would build each route again for every app, which takes megabytes."""
    app.router.routes += [route for router in routers for route in router.routes]


def encode(value: Any) -> str:
    """As ASCII, since file names and tool output can hold lone surrogates, which UTF-8 cannot."""
    return json.dumps(value, separators=(",", ":"), check_circular=False)


async def _body(request: Request) -> Any:
    """The request keeps it for FastAPI, which also says what is wrong with one that is not JSON."""
    try:
        return await request.json()
    except RecursionError:
        raise Invalid("The body is nested too deep. Send plain values.") from None
    except UnicodeDecodeError:
        raise Invalid("The body is not UTF-8 text. Send it as UTF-8.") from None
    except (ValueError, ClientDisconnect):
        return None


def _rendering(endpoint: Callable[..., Any], status: int) -> Callable[..., Response]:
    """Response models only describe, and the tests hold replies to them: checking a long list is slow."""

    @wraps(endpoint)
    def render(**arguments: Any) -> Response:
        reply = endpoint(**arguments)
        return (
            reply
            if isinstance(reply, Response)
            else Response(encode(reply), status, None, "application/json")
        )

    return render
