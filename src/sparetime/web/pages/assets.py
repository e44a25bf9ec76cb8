"""An app's files, under its key, with the runtime put into each page ahead of the page's own code."""

import os
import re
from html import escape
from pathlib import Path
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, RedirectResponse, Response

from sparetime.claude.paths import claude_folder
from sparetime.errors import NotFound
from sparetime.pages.apps import PAGE_SUFFIXES
from sparetime.web.pages.tenant import NOT_SERVED, STATIC, Tenant, tenant_of

HEADERS = {
    "Content-Security-Policy": "frame-ancestors 'self'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # a page's address holds its key
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
# Anything ahead of the doctype but a comment would put the page into quirks mode.
PROLOGUE = re.compile(rb"(?:\xef\xbb\xbf)?(?:(?:\s|<!--.*?-->|<\?.*?>)*+<!doctype[^>]*>)?", re.I | re.S)


def runtime(_: Request) -> Response:
    return FileResponse(STATIC / "runtime.js")


def serve(request: Request) -> Response:
    tenant, path = tenant_of(request), request.path_params["path"]
    key, _, name = path.partition("/")
    if not tenant.is_page(key):
        return _from_the_root(request, tenant, path)
    file = _inside(tenant, name + "index.html" if path.endswith("/") else name)
    if file.suffix.lower() not in PAGE_SUFFIXES:
        return FileResponse(file)
    page, html = escape(str(file.relative_to(tenant.app.folder))), file.read_bytes()
    script = f'<script src="/_sparetime/runtime.js" data-key="{key}" data-page="{page}"></script>'
    at = prologue.end() if (prologue := PROLOGUE.match(html)) else 0
    return HTMLResponse(html[:at] + script.encode() + html[at:])


def _from_the_root(request: Request, tenant: Tenant, path: str) -> Response:
    """`/style.css` means the app's own, if one of its pages asks."""
    asker = re.match(r"http://[^/]+/(\w+)/", request.headers.get("referer", ""))
    if path == "favicon.ico" and not os.path.isfile(os.path.join(tenant.app.folder, path)):
        return Response(status_code=204)
    if not asker or not tenant.is_page(asker[1]):
        raise NotFound(NOT_SERVED)
    query = request.scope["query_string"].decode("latin-1")
    return RedirectResponse(f"/{asker[1]}/{quote(path)}{'?' * bool(query)}{query}")


def _inside(tenant: Tenant, name: str) -> Path:
    """Judged by its name and by where its links lead: either may be hidden, or outside."""
    folder, queue = Path(tenant.app.folder), tenant.queue
    private = (
        queue.machine.home.data,
        queue.machine.home.config_file,
        claude_folder(queue.machine.env).resolve(),
    )
    if name.isprintable():
        file = Path(os.path.realpath(folder / name))
        if file.is_relative_to(folder) and not any(map(file.is_relative_to, private)):
            parts = (*Path(name).parts, *file.relative_to(folder).parts)
            if not any(part.startswith(".") for part in parts) and os.path.isfile(file):
                return file
    raise NotFound(f"The app has no file {name[:200]!r}. Hidden files and those outside it are not served.")
