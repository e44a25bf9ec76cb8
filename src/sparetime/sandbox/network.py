"""The hosts and ports that a task reaches without asking."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path

from sparetime.sandbox.bounds import Bounds
from sparetime.sandbox.places import real
from sparetime.sandbox.registries import registry_hosts

LOOPBACK = ("localhost", "127.0.0.1", "::1")
FIRST_UNPRIVILEGED_PORT = 1024
_MYSQL_PORT = 3306


def open_hosts(bounds: Bounds, with_defaults: bool = False) -> tuple[str, ...]:
    """Patterns such as `*.example.org` or `mirror:8080`. `net_full` opens every other host as well."""
    return (*registry_hosts(bounds, with_defaults), *bounds.allowed_domains) if bounds.online else ()


def local_ports(bounds: Bounds) -> list[int]:
    """The ports of this machine that a task finds on its own `localhost`: listed services and registries."""
    found = (re.fullmatch(r"(?:localhost|127\.0\.0\.1|\[::1\]):(\d+)", host) for host in open_hosts(bounds))
    ports = {*bounds.local_ports, *(int(match[1]) for match in found if match)} - {*bounds.server_ports}
    return sorted(port for port in ports if port >= FIRST_UNPRIVILEGED_PORT)


def service_sockets(bounds: Bounds) -> list[Path]:
    """Database clients use a socket in place of a listed port when they are given no host."""
    ports = local_ports(bounds)
    names = [f"{folder}/.s.PGSQL.{port}" for folder in ("/run/postgresql", "/tmp") for port in ports]
    names += ["/run/mysqld/mysqld.sock", "/tmp/mysql.sock"] if _MYSQL_PORT in ports else []
    return [real(name) for name in names if Path(name).is_socket()]


def reaches(bounds: Bounds, host: str, port: int | None) -> bool:
    return (
        bounds.may("net_full")
        or (host in LOOPBACK and port in bounds.local_ports)
        or any(matches(open_hosts(bounds, with_defaults), host, port) for with_defaults in (False, True))
    )


def matches(patterns: Iterable[str], host: str, port: int | None) -> bool:
    host = f"[{host}]" if ":" in host and "[" not in host else host.rstrip(".")
    return any(
        fnmatchcase(name.lower(), pattern.lower().replace("[", "[[]"))
        for pattern in patterns
        for name in (host, f"{host}:{port}")
    )
