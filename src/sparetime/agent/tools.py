"""The tools that Sparetime gives its own runs, as the MCP server `sparetime`."""

from claude_agent_sdk import McpSdkServerConfig

from sparetime.agent.live import LiveRun
from sparetime.handoff.callers import run_of
from sparetime.handoff.server import build
from sparetime.handoff.tools import FOR_RUNS

NAME = "sparetime"


def server(live: LiveRun) -> McpSdkServerConfig:
    caller = run_of(live.task, live.run.id)
    return McpSdkServerConfig(
        type="sdk", name=NAME, instance=build(live.queue, lambda _: caller, FOR_RUNS, NAME)
    )
