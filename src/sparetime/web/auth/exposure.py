"""How far the server may be reached: from this machine alone, unless there is a password."""

import socket
from collections.abc import Mapping
from typing import NamedTuple

from sparetime.errors import Invalid
from sparetime.model.task import names
from sparetime.web.http.guard import is_address, is_loopback


class Exposure(NamedTuple):
    password: str | None = None
    names: frozenset[str] = frozenset()

    @classmethod
    def of(cls, env: Mapping[str, str], host: str) -> "Exposure":
        password = env.get("SPARETIME_PASSWORD") or env.get("QUEUE_WORKER_PASSWORD")
        remote = [name.lower() for name in (host, *names(env.get("SPARETIME_ALLOWED_HOSTS", "")))]
        remote = [name for name in remote if not is_loopback(name)]
        if remote and not password:
            raise Invalid(
                f"Serving as {remote[0][:100]!r} opens the queue to other machines."
                " Set SPARETIME_PASSWORD first."
            )
        machine = socket.gethostname().lower()
        return cls(password, frozenset({*remote, machine, f"{machine}.local"})) if password else cls()

    def is_our_name(self, name: str) -> bool:
        """Nobody can rebind a bare address, so any will do once other machines are let in."""
        return is_loopback(name) or name in self.names or bool(self.password and is_address(name))
