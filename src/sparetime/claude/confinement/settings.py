"""Turns bounds into Claude Code's settings, environment and options. A session needs all three."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from sparetime.claude.confinement import own_files
from sparetime.claude.confinement.inheritance import Json, inherit, merged, stand_ins
from sparetime.claude.confinement.prelude import write_prelude
from sparetime.claude.reserved import fill_in
from sparetime.sandbox import places, variables
from sparetime.sandbox.bounds import Bounds
from sparetime.sandbox.network import open_hosts
from sparetime.sandbox.repository import find_repository, pin_other_refs

# Each starts work that outlives the run, leaves the workspace, or speaks to a session with other bounds.
WITHHELD_TOOLS = (
    *("CronCreate", "CronDelete", "CronList", "ScheduleWakeup", "RemoteTrigger", "Workflow", "Monitor"),
    *("EnterWorktree", "ExitWorktree", "SendMessage", "ListAgents", "PushNotification"),
)


def claude_settings(bounds: Bounds) -> Json:
    """The content of `--settings`."""
    secrets = _existing([*own_files.logins(bounds), places.database_password(bounds), *places.keys(bounds)])
    # Claude Code loads a CLAUDE.md by itself, through any link and past the gate. Only a rule stops that.
    unread = [*secrets, *_existing(places.private_entries(bounds))]
    ours = {
        "permissions": {
            "defaultMode": "default",
            "disableBypassPermissionsMode": "disable",
            "disableAutoMode": "disable",  # plan mode would turn to it, and overrule the gate
            "deny": [*WITHHELD_TOOLS, *(f"Read(/{path})" for path in unread)],
        },
        # A skill's inline commands pass no hook, and memory would reach the user's own sessions.
        "disableSkillShellExecution": True,
        "autoMemoryEnabled": False,
        "plansDirectory": "",  # the default, where the gate lets any level write
        "sandbox": _sandbox(bounds, secrets) if bounds.sandboxed else {"enabled": False},
    }
    return merged(inherit(bounds).settings, ours)


def claude_env(bounds: Bounds) -> dict[str, str]:
    """Overrides for Claude Code's environment."""
    return dict.fromkeys(variables.own_secrets(bounds), "") | {
        "CLAUDE_ENV_FILE": str(write_prelude(bounds)),
        "CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD": "1",
    }


def claude_options(bounds: Bounds) -> Json:
    """Keyword arguments for the SDK's `ClaudeAgentOptions`."""
    sources = inherit(bounds).sources
    folders = stand_ins(bounds, sources)
    return {
        "setting_sources": sources,
        "add_dirs": folders,
        "plugins": [{"type": "local", "path": str(folder)} for folder in folders],
    }


def _sandbox(bounds: Bounds, secrets: list[str]) -> Json:
    if sys.platform == "linux" and bounds.shell_writes and not bounds.in_place:
        for folder in bounds.folders:
            fill_in(folder)
    hidden = [*secrets, *_existing(bounds.private)]
    writable, closed = _writes(bounds)
    if not bounds.may("git_read") and not bounds.may("git_stage_commit"):
        repository = find_repository(bounds)
        hidden += _existing([bounds.project / ".git", *([repository.shared] if repository else [])])
    return {
        "enabled": True,
        "failIfUnavailable": True,
        "autoAllowBashIfSandboxed": False,
        # Only the gate lets a command out: an operator's yes has to be able to work.
        "allowUnsandboxedCommands": True,
        "network": {
            "allowedDomains": ["*"] if bounds.may("net_full") else list(open_hosts(bounds)),
            "deniedDomains": [f"*:{port}" for port in bounds.server_ports],
        },
        "filesystem": {
            "denyRead": hidden,
            "allowRead": [str(path) for path in places.openings(bounds)],
            "allowWrite": [str(path) for path in writable],
            "denyWrite": [
                *map(str, closed),
                *(path for path in hidden if Path(path).is_relative_to(bounds.root)),
            ],
        },
        "credentials": {
            "preset": "none" if bounds.may("run_deploy_scripts") else "standard",
            "envVars": [{"name": name, "mode": "deny"} for name in variables.shell_secrets(bounds)],
        },
    }


def _writes(bounds: Bounds) -> tuple[list[Path], list[Path]]:
    """What the shell may write, and what is closed within that. Claude Code opens `cwd` by itself."""
    writable, closed = [places.cache(bounds)], [bounds.scratch / "inherited"]
    if bounds.shell_writes:
        writable.append(bounds.root)
        closed += places.controls(bounds, own_files.SETTINGS)
        # An absent file can be closed only by a placeholder. Below an absent folder that is an empty
        # folder, which git does not see.
        for folder in bounds.folders:
            absent = (name for name in (".agent", ".claude", ".git") if not (folder / name).exists())
            closed += [folder / name / "settings" for name in absent]
        if own_files.claude_home(bounds).is_relative_to(bounds.root):
            closed.append(own_files.claude_home(bounds))
    else:
        closed.append(bounds.root)

    if repository := find_repository(bounds):
        branch = bounds.branch or repository.branch
        if not (branch and bounds.shell_commits):
            closed += [repository.top / ".git", repository.shared]
        elif bounds.branch:
            closed += [repository.own / "config", repository.own / "hooks"]
        else:
            writable.append(repository.shared)
            closed += pin_other_refs(repository, branch)
    return writable, closed


def _existing(paths: Iterable[Path]) -> list[str]:
    return list(dict.fromkeys(os.path.realpath(path) for path in paths if os.path.exists(path)))
