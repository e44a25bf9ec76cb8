"""Opens the agents' routes on `serve`'s port, and on a port of their own when the secret is set."""

import logging

from fastapi import FastAPI, Request
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.datastructures import Headers
from starlette.types import Receive, Scope, Send

from sparetime.agent_tasks import mcp_server
from sparetime.agent_tasks.callers import THE_OPERATOR, agent_tokens, holder
from sparetime.agent_tasks.upkeep import note_old_files
from sparetime.errors import Invalid, SparetimeError
from sparetime.web.agents.routes import SECRET_HEADER, UNAUTHORIZED, Routes, bare_app, reply
from sparetime.web.agents.websocket import Notices, allowed_origins
from sparetime.web.http.guard import Guard
from sparetime.web.http.problems import Unauthorized
from sparetime.web.http.site import Site

log = logging.getLogger(__name__)

CONTROL_PORT = "8485"


class McpDoor:
    """Every request proves its caller afresh, so there is no session to take over."""

    def __init__(self, site: Site, secret: str) -> None:
        self._bearers = agent_tokens(site.queue.machine) | {site.address.token: THE_OPERATOR}
        self._secret = {secret: THE_OPERATOR}
        tools = mcp_server.build(site.queue, lambda context: context.request.scope["caller"])  # type: ignore[union-attr]
        self.manager = StreamableHTTPSessionManager(tools, json_response=True, stateless=True)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            caller = holder(token.strip(), self._bearers)
        else:
            caller = holder(headers.get(SECRET_HEADER), self._secret)
        if caller:
            await self.manager.handle_request({**scope, "caller": caller}, receive, send)
        else:
            await reply(401, UNAUTHORIZED)(scope, receive, send)


def open_doors(site: Site) -> None:
    env = site.queue.machine.env
    secret = env.get("TASK_QUEUE_API_SECRET", "")

    def admits(request: Request) -> bool:
        """The dashboard's login may read. Only the secret changes anything here."""
        if SECRET_HEADER in request.headers or request.method != "GET":
            return bool(holder(request.headers.get(SECRET_HEADER), {secret: THE_OPERATOR}))
        try:
            return bool(site.app.state.authenticate(request))
        except Unauthorized:
            return False

    routes, notices, mcp = (
        Routes(site.queue, admits),
        Notices(site.queue.store, site.wakeup),
        McpDoor(site, secret),
    )

    def furnish(app: FastAPI, *socket_paths: str) -> FastAPI:
        routes.add_to(app)
        notices.add_to(app, *socket_paths)
        app.router.add_route("/mcp", mcp)  # type: ignore[arg-type]
        return app

    note_old_files(site.queue.store, site.queue.machine)
    site.keep(mcp.manager.run())
    site.trusted_origins.update(allowed_origins(env))
    furnish(site.app, "/", "/ws")
    if not secret:
        return
    if not (port := env.get("MCP_PORT", "").strip() or CONTROL_PORT).isdecimal():
        raise Invalid(f"MCP_PORT must be a port's number, not {port[:20]!r}.")
    try:
        site.listen(
            Guard(furnish(bare_app(), "/{any:path}"), trusted_origins=allowed_origins(env)), int(port)
        )
    except SparetimeError as error:
        log.warning("The control API is on port %s only. %s MCP_PORT sets its own port.", site.port, error)
