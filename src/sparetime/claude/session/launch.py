"""The command line and environment of a run's Claude Code. No text of the task is in either."""

import json

from sparetime.claude.binary import billing_settings, find_claude
from sparetime.claude.confinement.session import Confinement
from sparetime.claude.confinement.settings_files import Json, merged
from sparetime.claude.session.live_run import LiveRun
from sparetime.claude.tool_calls import OUR_SERVER
from sparetime.sandbox.bounds import Bounds

MCP_CONFIG = {"mcpServers": {OUR_SERVER: {"type": "sdk", "name": OUR_SERVER}}}


def command(live: LiveRun, bounds: Bounds, confinement: Confinement) -> list[str]:
    """For the task's own conversation."""
    task = live.task
    return [
        *base_command(live, bounds, confinement, {}),
        *("--resume" if task.conversation.resumable else "--session-id", str(task.conversation.session_id)),
        *("--permission-mode", "plan" if task.planning else "default"),
        *("--permission-prompt-tool", "stdio"),
        *("--mcp-config", json.dumps(MCP_CONFIG)),
        "--replay-user-messages",
        "--include-partial-messages",
        # On a resume, a deferred call would otherwise run before our hooks are in place.
        *(["--await-initialize"] if task.conversation.resumable else []),
    ]


def base_command(live: LiveRun, bounds: Bounds, confinement: Confinement, more_settings: Json) -> list[str]:
    """What every Claude Code of a run has: its confinement, its billing, its model and its budget."""
    # Claude Code applies the `env` of the user's settings over its own, and a key may be in there too.
    settings = merged(confinement.settings, billing_settings(live.machine.config.billing), more_settings)
    settings_file = bounds.scratch / "launch.json"
    settings_file.write_text(json.dumps(settings))
    allowance = dollars_allowed(live)
    options = [
        ("--settings", str(settings_file)),
        ("--model", live.task.model),
        ("--effort", live.task.effort),
        ("--max-budget-usd", allowance and f"{allowance:.6f}"),
    ]
    return [
        *confinement.prefix,
        str(find_claude(live.env)),
        *(word for flag, value in options if value for word in (flag, value)),
        *confinement.options,
    ]


def dollars_allowed(live: LiveRun) -> float | None:
    """The most that this process may spend. The slots share what is left of the day's budget."""
    task, config = live.task, live.machine.config
    limits = [task.max_usd - task.cost_usd] if task.max_usd else []
    limits += [live.runner.capacity.budget_left() / config.slots] if config.billing == "api" else []
    return max(min(limits), 1e-6) if limits else None
