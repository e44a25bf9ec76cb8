"""Logging in and out, and the check that a request comes from the operator."""

import math

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel

from sparetime.core import Queue
from sparetime.web.api.caller import Caller
from sparetime.web.api.shapes import Ok
from sparetime.web.auth.lockout import Lockout
from sparetime.web.auth.logins import SESSION_SECONDS, Logins
from sparetime.web.http.guard import is_own_origin
from sparetime.web.http.problems import Unauthorized


class Login(BaseModel):
    password: str
    """The password, or the bearer token."""


class Auth:
    def __init__(self, queue: Queue, logins: Logins) -> None:
        self._queue = queue
        self._logins = logins
        self._lockout = Lockout(queue.now)

    def router(self) -> APIRouter:
        router = APIRouter()
        router.add_api_route("/login", self.follow_link)
        router.add_api_route("/login", self.log_in, methods=["POST"])
        router.add_api_route("/logout", self.log_out, methods=["POST"])
        return router

    def authenticate(self, request: Request) -> Caller:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            if not self._logins.is_token(token.strip()):
                raise Unauthorized("That is not this server's token. `sparetime token` prints it.")
        elif not self._logins.is_session(self._session(request)):
            password = " with the password, or" if self._logins.has_password else ""
            raise Unauthorized(
                f"Log in{password} with the link from `sparetime token --link`."
                " A program sends `sparetime token` as its bearer token."
            )
        return Caller(self._queue)

    async def follow_link(self, request: Request, code: str = "") -> Response:
        """A link that no longer works leads to the login form, which says why."""
        response = RedirectResponse("/", 303)
        if not (fault := self._logins.use_link(code)):
            self._admit(request, response)
        elif not self._logins.is_session(self._session(request)):
            return RedirectResponse(f"/?link={fault}" if code else "/", 303)
        return response

    async def log_in(self, body: Login, request: Request, response: Response) -> Ok:
        """Sets the login cookie. The token cannot be guessed, so no lockout keeps its holder out."""
        if not self._logins.is_token(body.password.strip()):
            self._check_password(body.password, request.client.host if request.client else "")
        self._admit(request, response)
        return Ok(ok=True)

    async def log_out(self, request: Request, response: Response) -> Ok:
        self._logins.close_session(self._session(request))
        response.delete_cookie(self._logins.cookie)
        return Ok(ok=True)

    def _check_password(self, given: str, address: str) -> None:
        if not self._logins.has_password:
            raise Unauthorized("This server has no password. Give the token that `sparetime token` prints.")
        if wait := self._lockout.seconds_left(address):
            detail = f"Too many wrong passwords. Try again in {math.ceil(wait / 60)} min, or use the token."
            raise HTTPException(429, detail, {"Retry-After": str(wait)})
        if not self._logins.is_password(given):
            self._lockout.miss(address)
            raise Unauthorized(f"Wrong password. Tries left: {self._lockout.tries_left(address)}.")

    def _admit(self, request: Request, response: Response) -> None:
        self._logins.close_session(self._session(request))
        response.set_cookie(
            self._logins.cookie,
            self._logins.open_session(),
            max_age=SESSION_SECONDS,
            secure=request.url.scheme == "https",
            httponly=True,
            samesite="strict",
        )

    def _session(self, request: Request) -> str:
        """A page on another port is the same site, so its requests carry the cookie. There it is void."""
        ours = request.headers.get("sec-fetch-site", "none") in ("none", "same-origin")
        return request.cookies.get(self._logins.cookie, "") if ours and is_own_origin(request.headers) else ""
