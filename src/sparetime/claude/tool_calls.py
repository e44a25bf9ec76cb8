"""How Claude Code names its tool calls."""

import json
from collections.abc import Mapping
from typing import Any

NETWORK = "SandboxNetworkAccess"  # what the sandbox asks about when a command connects to a host
OUR_SERVER = "sparetime"
"""The MCP server through which a run reports, and reaches the queue."""
OUR_PREFIX = f"mcp__{OUR_SERVER}__"
MAIN_INPUTS = ("command", "file_path", "pattern", "url", "query", "description", "summary")


def in_a_line(name: str, input: Mapping[str, Any]) -> str:
    """For the log. Empty for a question, as its ask has a line of its own."""
    if name == "AskUserQuestion":
        return ""
    main = next((input[key] for key in MAIN_INPUTS if key in input), None)
    return f"{name.removeprefix(OUR_PREFIX)}: {main or json.dumps(input, ensure_ascii=False)}"
