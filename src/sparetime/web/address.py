"""How a command finds the running server: its address and token, in files that only the user can read."""

import fcntl
import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from sparetime.errors import Conflict, Unavailable
from sparetime.home import Home, write_private


class Address(NamedTuple):
    url: str
    token: str
    link_key: str = ""  # signs login links; each start of the server has a new one


def running_server(home: Home) -> Address:
    """The server holds a lock for as long as it lives, so the files of one that was killed do not count."""
    with suppress(FileNotFoundError), (home.run / "serve.lock").open() as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return Address(**json.loads((home.run / "serve.json").read_text()))
    raise Unavailable("No server is running. Start one with `sparetime serve`.")


@contextmanager
def published(home: Home, url: str) -> Iterator[Address]:
    """Makes this process the home's one server."""
    # Two locks, so that a command that is only looking at one cannot make a starting server give up.
    with (home.run / "serve.seat").open("a") as seat, (home.run / "serve.lock").open("a") as lock:
        try:
            fcntl.flock(seat, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Conflict("This queue has a server already. `sparetime token --link` opens it.") from None
        address = Address(url, _token(home.run / "token"), secrets.token_hex(32))
        write_private(home.run / "serve.json", json.dumps(address._asdict()).encode())
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield address


def _token(path: Path) -> str:
    """Kept across restarts, for the scripts that hold it."""
    if not path.exists() or not path.read_text().strip():
        write_private(path, secrets.token_hex(32).encode())
    return path.read_text().strip()
