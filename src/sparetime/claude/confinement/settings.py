"""Turns bounds into Claude Code's settings, environment and options. A session needs all three."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from sparetime.claude.confinement import builtin_sandbox, own_files
from sparetime.claude.confinement.inheritance import inherit, stand_ins
from sparetime.claude.confinement.settings_files import Json, merged
from sparetime.home import write_private
from sparetime.sandbox import variables
from sparetime.sandbox.bounds import Bounds
from sparetime.sandbox.places import real
from sparetime.sandbox.view import CLOSED, OURS, secrets

# Each starts work that outlives the run, leaves the workspace, or speaks to a session with other bounds.
WITHHELD_TOOLS = (
    *("CronCreate", "CronDelete", "CronList", "ScheduleWakeup", "RemoteTrigger", "Workflow", "Monitor"),
    *("EnterWorktree", "ExitWorktree", "SendMessage", "ListAgents", "PushNotification"),
)
_INSTRUCTIONS = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude/CLAUDE.md")


def claude_settings(bounds: Bounds) -> Json:
    """The content of `--settings`, which overrides every other source."""
    uses_builtin = bounds.sandboxed and not bounds.own_sandbox
    ours = {
        "permissions": {
            "defaultMode": "default",
            "disableBypassPermissionsMode": "disable",
            "disableAutoMode": "disable",  # plan mode would turn to it, and overrule the gate
            "deny": [*WITHHELD_TOOLS, *(f"Read(/{path})" for path in dict.fromkeys(_unread(bounds)))],
        },
        # A skill's inline commands pass no hook, and memory would reach the user's own sessions.
        "disableSkillShellExecution": True,
        "autoMemoryEnabled": False,
        "plansDirectory": "",  # the default, where the gate lets any level write
        "sandbox": builtin_sandbox.profile(bounds) if uses_builtin else {"enabled": False},
    }
    return merged(inherit(bounds).carried, ours, {} if bounds.own_sandbox else {"disableAllHooks": True})


def claude_env(bounds: Bounds) -> dict[str, str]:
    """Overrides for Claude Code's environment. It runs unconfined, so its PATH has no tool of the task's."""
    return dict.fromkeys(variables.own_secrets(bounds), "") | {
        "PATH": bounds.trusted_path,
        "CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD": "1",
    }


def claude_options(bounds: Bounds) -> list[str]:
    """The options that choose which settings, instructions, skills and MCP servers it loads."""
    inherited = inherit(bounds)
    options = [f"--setting-sources={','.join(inherited.sources)}"]
    for folder in stand_ins(bounds):
        options += ["--add-dir", str(folder), "--plugin-dir", str(folder)]
    if inherited.servers:
        write_private(bounds.scratch / "servers.json", json.dumps({"mcpServers": inherited.servers}).encode())
        options += ["--mcp-config", str(bounds.scratch / "servers.json")]
    return options if bounds.own_sandbox else [*options, "--strict-mcp-config"]


def _unread(bounds: Bounds) -> Iterator[Path]:
    """Claude Code loads instructions by itself, through any link and past the gate. A rule stops that."""
    yield from (rule.path for rule in secrets(bounds, own_files.logins(bounds)) if os.path.exists(rule.path))
    instructions = (folder / name for folder in bounds.folders for name in _INSTRUCTIONS)
    for link in (path for path in instructions if real(path) != path):
        rule = own_files.view_of(bounds).rule_for(real(link))
        is_users = not bounds.in_place and real(bounds.in_checkout(link)) == real(link)
        if rule.closed and (rule.reason == OURS or (rule.reason == CLOSED and not is_users)):
            yield real(link)
