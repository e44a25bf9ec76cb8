"""Serves pages. Each app has two origins to itself: one for its pages, and one for their `ui()` frame."""

from sparetime.web.api.routing import share_routes
from sparetime.web.http.site import Site
from sparetime.web.pages.hosting import Hosting


def attach(site: Site) -> None:
    hosting = Hosting(site)
    share_routes(site.app, hosting.router())
    hosting.reopen()
