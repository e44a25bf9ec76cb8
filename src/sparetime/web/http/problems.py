"""Every error as `{detail}`: the real message, under a status that fits it."""

import json
from collections.abc import Mapping

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError

from sparetime.errors import Conflict, Forbidden, Invalid, NotFound, SparetimeError, Unavailable


class Unauthorized(SparetimeError):
    """The caller has not shown who it is."""


STATUSES = {Unauthorized: 401, Forbidden: 403, NotFound: 404, Conflict: 409, Invalid: 422, Unavailable: 503}


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    return Response(json.dumps({"detail": detail}), status, headers, "application/json")


def explain_errors(app: FastAPI) -> None:
    app.add_exception_handler(SparetimeError, _ours)
    app.add_exception_handler(OSError, _of_the_system)
    app.exception_handler(RequestValidationError)(_malformed)
    app.add_exception_handler(Exception, _unexpected)


async def _ours(_: Request, error: Exception) -> Response:
    status = next((status for kind, status in STATUSES.items() if isinstance(error, kind)), 400)
    return problem(status, str(error), {"WWW-Authenticate": "Bearer"} if status == 401 else None)


async def _of_the_system(_: Request, error: Exception) -> Response:
    return problem(503, f"{error}. Put that right, then try again.")


async def _malformed(_: Request, error: RequestValidationError) -> Response:
    return problem(422, " ".join(_fault(**fault) for fault in error.errors()[:5]))


async def _unexpected(_: Request, error: Exception) -> Response:
    return problem(500, f"Sparetime met an unexpected error, {error!r:.300}. The server's log has the rest.")


def _fault(type: str, loc: tuple[int | str, ...], msg: str, **_: object) -> str:
    if type == "json_invalid" or loc == ("body",):
        return "The body must be a JSON object, sent as application/json."
    return f"{'.'.join(map(str, loc[1:]))[:80]}: {msg.rstrip('.')}."
