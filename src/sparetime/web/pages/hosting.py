"""Opens the ports of each app, the same ones after a restart, and answers `sparetime page`."""

import logging
import socket
import threading
from functools import cached_property
from pathlib import Path

from fastapi import APIRouter, FastAPI

from sparetime.errors import Conflict
from sparetime.pages.apps import Apps, page_file
from sparetime.store.tables.apps import App
from sparetime.web.api.bodies import Body, Text
from sparetime.web.api.caller import Unlimited
from sparetime.web.api.routing import Json, api_router, share_routes
from sparetime.web.http.guard import Guard
from sparetime.web.http.ports import bind
from sparetime.web.http.problems import explain_errors
from sparetime.web.http.site import Site
from sparetime.web.pages import assets, frame, routes, stream
from sparetime.web.pages.tenant import LOOPBACK, Tenant

log = logging.getLogger(__name__)


class PageFile(Body):
    file: Text
    everything: bool = False
    whole_app: bool = False


class Hosting:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._apps = Apps(site.queue.store, site.queue.machine)
        self._tenants: dict[int, Tenant] = {}
        self._lock = threading.Lock()

    def router(self) -> APIRouter:
        router = api_router()
        router.add_api_route("/pages", self.serve_page, methods=["POST"], include_in_schema=False)
        router.add_api_route("/pages/forget", self.forget_page, methods=["POST"], include_in_schema=False)
        return router

    def reopen(self) -> None:
        for app in self._apps.all():
            if Path(app.folder).is_dir():
                self._house(app)

    def serve_page(self, caller: Unlimited, body: PageFile) -> Json:
        page = page_file(body.file)
        with self._lock:
            before = self._apps.holding(page)
            tenant = self._house(self._apps.register(page, body.everything, body.whole_app))
        return {
            "url": tenant.opening_url(str(page.relative_to(tenant.app.folder))),
            "app": tenant.app.folder,
            "all": body.everything,
            "grant_withdrawn": bool(
                before and before.id == tenant.app.id and before.everything > body.everything
            ),
        }

    def forget_page(self, caller: Unlimited, body: PageFile) -> Json:
        with self._lock:
            app = self._apps.forget(Path(body.file).resolve())
            if tenant := self._tenants.pop(app.id, None):
                tenant.forgotten = True
        self._site.wakeup.notify()
        return {"app": app.folder}

    def _house(self, app: App) -> Tenant:
        if tenant := self._tenants.get(app.id):
            tenant.app = app
            self._site.wakeup.notify()  # so that open streams meet the new grant
            return tenant
        pages, frames = _bind(app, app.page_port), _bind(app, app.frame_port)
        self._apps.keep_ports(app, pages.getsockname()[1], frames.getsockname()[1])
        tenant = self._tenants[app.id] = Tenant(self._site.queue, self._apps.get(app.id))
        self._site.serve(Guard(tenant.housed(self._pages), headers=assets.HEADERS), pages)
        self._site.serve(Guard(tenant.housed(self._frames), headers=frame.headers(tenant)), frames)
        return tenant

    @cached_property
    def _pages(self) -> FastAPI:
        pages = FastAPI(openapi_url=None)
        pages.state.wakeup, pages.state.authenticate = self._site.wakeup, routes.authenticate
        explain_errors(pages)
        share_routes(pages, routes.router)
        pages.router.add_websocket_route("/_sparetime/stream", stream.serve)
        pages.add_route("/_sparetime/runtime.js", assets.runtime)
        pages.add_route("/{path:path}", assets.serve)
        return pages

    @cached_property
    def _frames(self) -> FastAPI:
        return frame.build(self._site.wakeup)


def _bind(app: App, port: int) -> socket.socket:
    try:
        return bind(LOOPBACK, port)
    except Conflict:
        log.warning("Port %s is taken. `sparetime page` prints the new URL of %s.", port, app.folder)
        return bind(LOOPBACK, 0)
