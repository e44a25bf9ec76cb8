"""What proves that a caller is the operator: the token, a login link, the password, or a session."""

import hmac
import json
import secrets
from pathlib import Path
from typing import Literal

from sparetime.home import write_private
from sparetime.store.database import Clock
from sparetime.web.address import Address

LINK_SECONDS = 3600
SESSION_SECONDS = 30 * 86400
MAX_SESSIONS = 200


def login_link(server: Address, now: float) -> str:
    """It works once, within an hour, and only until the server restarts, as it must for a new password."""
    ticket = f"{int(now + LINK_SECONDS)}.{secrets.token_hex(4)}"
    return f"{server.url}/login?code={ticket}.{_signed(server.link_key, ticket)}"


class Logins:
    def __init__(self, file: Path, server: Address, password: str | None, clock: Clock) -> None:
        self.has_password = bool(password)
        self.cookie = f"sparetime_{_signed(server.token, 'cookie')[:8]}"
        """Browsers share cookies across ports, so each queue needs a name of its own."""
        self._file = file
        self._token = server.token
        self._link_key = server.link_key
        self._used_links: set[str] = set()
        self._password = password
        self._now = clock
        self._sessions = _stored(file)

    def is_token(self, given: str) -> bool:
        return self._same(given, self._token)

    def is_password(self, given: str) -> bool:
        return bool(self._password and self._same(given, self._password))

    def use_link(self, code: str) -> Literal["used", "expired"] | None:
        """Uses a link up, or says why it no longer works."""
        ticket, _, signature = code.rpartition(".")
        if not self._same(signature, _signed(self._link_key, ticket)):
            return "expired"  # an earlier server made it, if any did
        if ticket in self._used_links:
            return "used"
        if int(ticket.partition(".")[0]) <= self._now():
            return "expired"
        self._used_links.add(ticket)
        return None

    def is_session(self, session: str) -> bool:
        return self._sessions.get(self._digest(session), 0) > self._now()

    def open_session(self) -> str:
        session = secrets.token_urlsafe(32)
        self._sessions[self._digest(session)] = self._now() + SESSION_SECONDS
        self._save()
        return session

    def close_session(self, session: str) -> None:
        if self._sessions.pop(self._digest(session), None):
            self._save()

    def _digest(self, session: str) -> str:
        """A new token or password changes every digest, and so ends every session."""
        return _signed(self._token, f"session {self._password} {session}")

    def _same(self, given: str, secret: str) -> bool:
        return hmac.compare_digest(_signed(self._token, given), _signed(self._token, secret))

    def _save(self) -> None:
        live = [(digest, until) for digest, until in self._sessions.items() if until > self._now()]
        self._sessions = dict(live[-MAX_SESSIONS:])
        write_private(self._file, json.dumps(self._sessions).encode())


def _signed(token: str, text: str) -> str:
    return hmac.digest(token.encode(), text.encode(errors="surrogatepass"), "sha256").hex()


def _stored(file: Path) -> dict[str, float]:
    try:
        return dict(json.loads(file.read_text()))
    except (FileNotFoundError, ValueError):  # losing it only means logging in again
        return {}
