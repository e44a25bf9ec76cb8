"""The origin of the `ui()` frame, where a person acts as the operator within one app.

The URL that `sparetime page` prints leads here first, leaves the person's key in this origin's storage, and
goes on to the page. A cookie would not do, since a browser sends it to every port of the host.
"""

import base64
import hashlib
from html import escape

from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.staticfiles import StaticFiles

from sparetime.errors import NotFound
from sparetime.wakeup import Wakeup
from sparetime.web import api
from sparetime.web.http.guard import POLICY, STRICT
from sparetime.web.http.problems import Unauthorized
from sparetime.web.pages.tenant import NOT_SERVED, STATIC, Tenant, bearer, tenant_of

HAND_OVER = (
    "const { key, page } = document.currentScript.dataset;"
    'try { localStorage.setItem("sparetime-person", key); }'
    "finally { location.replace(page + location.search + location.hash); }"
)
HEAD = (
    '<!doctype html><html lang="en"><meta charset="utf-8"><title>Tasks</title><link rel="icon" href="data:,">'
)
SHELL = (
    f'{HEAD}<meta name="viewport" content="width=device-width, initial-scale=1">'
    '<link rel="stylesheet" href="/static/app.css"><script type="module" src="/static/embed.js"></script>'
    '<body class="sparetime-page"></body></html>'
)


def build(wakeup: Wakeup) -> FastAPI:
    frames = FastAPI(openapi_url=None)
    api.mount(frames, wakeup, _authenticate, api.ONE_PROJECT)
    frames.add_route("/open/{key}/{path:path}", _enter)
    frames.add_route("/tasks", _shell)
    frames.mount("/static", StaticFiles(directory=STATIC))
    return frames


def headers(tenant: Tenant) -> dict[str, str]:
    policy = POLICY.replace("frame-ancestors 'none'", f"frame-ancestors {tenant.page_origin}")
    framable = {name: value for name, value in STRICT.items() if name != "X-Frame-Options"}
    return framable | {"Content-Security-Policy": policy}


def _authenticate(request: Request) -> api.Caller:
    tenant = tenant_of(request)
    if not tenant.is_person(bearer(request)):
        raise Unauthorized(
            "To use this view, open the URL that `sparetime page FILE` prints in this browser."
        )
    scope = "all" if request.headers.get("sparetime-scope") == "all" else "app"
    return api.Caller(tenant.queue, project=tenant.calls().folder(scope))


async def _enter(request: Request) -> Response:
    tenant, key = tenant_of(request), request.path_params["key"]
    if not tenant.is_person(key):
        raise NotFound(NOT_SERVED)
    page = tenant.page_url(request.path_params["path"])
    if request.headers.get("sec-fetch-dest") != "document":  # such as curl, which runs no script
        return RedirectResponse(page, 303)
    digest = base64.b64encode(hashlib.sha256(HAND_OVER.encode()).digest()).decode()
    policy = f"default-src 'none'; img-src data:; script-src 'sha256-{digest}'; frame-ancestors 'none'"
    script = f'<script data-key="{key}" data-page="{escape(page)}">{HAND_OVER}</script>'
    return HTMLResponse(HEAD + script, headers={"Content-Security-Policy": policy})


async def _shell(_: Request) -> Response:
    return HTMLResponse(SHELL)
