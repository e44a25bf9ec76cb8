"""The tools that Sparetime gives its own runs, as the MCP server `sparetime`."""

import json
from typing import Any

from claude_agent_sdk import McpSdkServerConfig, create_sdk_mcp_server, tool

from sparetime.agent.live import LiveRun

LINES = {"type": "array", "items": {"type": "string", "maxLength": 4000}, "maxItems": 50}
REPORT = {
    "type": "object",
    "properties": {
        "outcome": {"enum": ["done", "partial", "failed"], "description": "Say done only if all of it is."},
        "summary": {"type": "string", "maxLength": 50_000, "description": "What you did, for the user."},
        "learned": LINES | {"description": "Lasting facts about the project, proposed for its memory."},
        "attention": LINES | {"description": "What the user should look at or decide."},
    },
    "required": ["outcome", "summary"],
}


def server(live: LiveRun) -> McpSdkServerConfig:
    @tool("report", "Report how the task went. Call it once, as your last action.", REPORT)
    async def report(said: dict[str, Any]) -> dict[str, Any]:
        lists = {name: said.get(name, []) for name in ("learned", "attention")}
        live.update(report=json.dumps({"outcome": said["outcome"], "summary": said["summary"], **lists}))
        return {"content": [{"type": "text", "text": "Recorded."}]}

    return create_sdk_mcp_server("sparetime", tools=[report])
