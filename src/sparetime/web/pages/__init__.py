"""Serves pages, each app on an origin of its own, and the routes that they and the dashboard call."""

from typing import Any


def attach(site: Any) -> None:
    pass
