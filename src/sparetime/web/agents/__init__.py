"""The HTTP doors for other agents and their operator: /mcp, the control API and the plugin's routes."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sparetime.web.http.site import Site


def attach(site: "Site") -> None:
    from sparetime.web.agents.hosting import open_doors  # the plugin's backend starts without the MCP SDK

    open_doors(site)
