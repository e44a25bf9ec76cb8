"""The command line and environment of a run's Claude Code. No text of the task is in either."""

import json

from sparetime.claude.binary import billing_settings, find_claude
from sparetime.claude.confinement.session import Confinement
from sparetime.claude.confinement.settings_files import merged
from sparetime.claude.session.live_run import LiveRun
from sparetime.claude.tool_calls import OUR_SERVER
from sparetime.sandbox.bounds import Bounds

MCP_CONFIG = {"mcpServers": {OUR_SERVER: {"type": "sdk", "name": OUR_SERVER}}}


def command(live: LiveRun, bounds: Bounds, confinement: Confinement) -> list[str]:
    task = live.task
    # Claude Code applies the `env` of the user's settings over its own, and a key may be in there too.
    settings = merged(confinement.settings, billing_settings(live.machine.config.billing))
    settings_file = bounds.scratch / "launch.json"
    settings_file.write_text(json.dumps(settings))
    allowance = dollars_allowed(live)
    options = [
        ("--resume" if task.conversation.resumable else "--session-id", task.conversation.session_id),
        ("--permission-mode", "plan" if task.planning else "default"),
        ("--permission-prompt-tool", "stdio"),
        ("--settings", str(settings_file)),
        ("--mcp-config", json.dumps(MCP_CONFIG)),
        ("--model", task.model),
        ("--effort", task.effort),
        ("--max-budget-usd", allowance and f"{allowance:.6f}"),
    ]
    return [
        *confinement.prefix,
        str(find_claude(live.env)),
        *(word for flag, value in options if value for word in (flag, value)),
        *confinement.options,
        "--replay-user-messages",
        "--include-partial-messages",
        # On a resume, a deferred call would otherwise run before our hooks are in place.
        *(["--await-initialize"] if task.conversation.resumable else []),
    ]


def dollars_allowed(live: LiveRun) -> float | None:
    """The most that this process may spend. The slots share what is left of the day's budget."""
    task, config = live.task, live.machine.config
    limits = [task.max_usd - task.cost_usd] if task.max_usd else []
    limits += [live.runner.capacity.budget_left() / config.slots] if config.billing == "api" else []
    return max(min(limits), 1e-6) if limits else None
