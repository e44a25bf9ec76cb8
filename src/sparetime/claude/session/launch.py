"""The command line and environment of a run's Claude Code. No text of the task is in either."""

import json

from sparetime.claude.binary import billing_env, find_claude
from sparetime.claude.confinement.settings import claude_env, claude_options, claude_settings
from sparetime.claude.session.live_run import LiveRun
from sparetime.claude.tool_calls import OUR_SERVER
from sparetime.sandbox.bounds import Bounds

MCP_CONFIG = {"mcpServers": {OUR_SERVER: {"type": "sdk", "name": OUR_SERVER}}}


def command(live: LiveRun, bounds: Bounds) -> list[str]:
    task, confinement = live.task, claude_options(bounds)
    settings = claude_settings(bounds)
    # Claude Code applies the `env` of the user's settings over its own, and a key may be in there too.
    settings["env"] = settings.get("env", {}) | billing_env(live.machine.config.billing)
    settings_file = bounds.scratch / "launch.json"
    bounds.scratch.mkdir(parents=True, exist_ok=True)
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
        *(("--add-dir", str(folder)) for folder in confinement["add_dirs"]),
        *(("--plugin-dir", plugin["path"]) for plugin in confinement["plugins"]),
    ]
    return [
        str(find_claude(live.env)),
        *(word for flag, value in options if value for word in (flag, value)),
        f"--setting-sources={','.join(confinement['setting_sources'])}",
        "--replay-user-messages",
        "--include-partial-messages",
        # On a resume, a deferred call would otherwise run before our hooks are in place.
        *(["--await-initialize"] if task.conversation.resumable else []),
    ]


def environment(live: LiveRun, bounds: Bounds) -> dict[str, str]:
    return live.env | claude_env(bounds) | {"PWD": str(bounds.cwd), "SPARETIME_TASK": str(live.task.id)}


def dollars_allowed(live: LiveRun) -> float | None:
    """The most that this process may spend. The slots share what is left of the day's budget."""
    task, config = live.task, live.machine.config
    limits = [task.max_usd - task.cost_usd] if task.max_usd else []
    limits += [live.runner.capacity.budget_left() / config.slots] if config.billing == "api" else []
    return max(min(limits), 1e-6) if limits else None
