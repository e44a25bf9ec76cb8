"""The calls that a task need not park for: if nobody answers, its agent is told to go on without them."""

from collections.abc import Mapping
from typing import Any

from sparetime.claude.tool_calls import NETWORK
from sparetime.sandbox import commands

LOOK_UPS = ("WebFetch", "WebSearch", NETWORK)
"""Once the operator has allowed one that a task went without, that holds for the rest of the task."""

GO_ON = (
    "Nobody is there to allow this, so it did not happen. Go on without it if you can still do the task "
    "properly, and do not look for a way around it. The operator will see what you went without, and can "
    "allow it later. End with your report: `done` only if the task is whole without it, or else `partial`."
)


def can_go_without(tool: str, input: Mapping[str, Any]) -> bool:
    """A look-up, another host, an MCP tool or a push."""
    if tool == "Bash":
        parts = commands.simple_commands(str(input.get("command")))
        return any(commands.git_call(words)[:1] == ["push"] for words in parts)
    return tool in LOOK_UPS or tool.startswith("mcp__")
