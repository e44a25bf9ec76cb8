"""The tools that Sparetime gives its own runs, as the MCP server `sparetime`."""

from claude_agent_sdk import McpSdkServerConfig

from sparetime.agent_tasks.callers import run_of
from sparetime.agent_tasks.mcp_server import build
from sparetime.agent_tasks.mcp_tools import FOR_RUNS
from sparetime.claude.session.live_run import LiveRun

NAME = "sparetime"


def server(live: LiveRun) -> McpSdkServerConfig:
    caller = run_of(live.task, live.run.id)
    return McpSdkServerConfig(
        type="sdk", name=NAME, instance=build(live.queue, lambda _: caller, FOR_RUNS, NAME)
    )
