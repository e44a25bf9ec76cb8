"""The hosts that a task reaches without asking."""

from fnmatch import fnmatchcase

from sparetime.sandbox.bounds import Bounds
from sparetime.sandbox.registries import registry_hosts


def open_hosts(bounds: Bounds, defaults: bool = False) -> tuple[str, ...]:
    """Patterns such as `*.example.org` or `mirror:8080`. `net_full` opens every other host as well.

    A session starts without the registries that are only defaults: it puts each to the gate as it needs it.
    """
    if not bounds.may("net_packages") and not bounds.may("net_full"):
        return ()
    return (*registry_hosts(bounds.env, bounds.root, defaults), *bounds.allowed_domains)


def reaches(bounds: Bounds, host: str, port: int | None) -> bool:
    host = host.lower().rstrip(".")
    return bounds.may("net_full") or any(
        fnmatchcase(name, pattern.lower().replace("[", "[[]"))
        for pattern in open_hosts(bounds, defaults=True)
        for name in (host, f"{host}:{port}")
    )
