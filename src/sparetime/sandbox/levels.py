"""Capabilities and the levels that bundle them. Both the enforcement and the agent's context read this."""

from collections.abc import Iterable, Mapping

from sparetime.errors import Invalid
from sparetime.model.task import Task, names

CAPABILITIES = {
    "read_files": "Read files",
    "git_read": "Read git history, status and diffs",
    "run_shell_readonly": "Run shell commands that change nothing",
    "run_shell": "Run shell commands, such as tests and builds",
    "write_files": "Create and edit files in the workspace",
    "delete_files": "Delete files in the workspace",
    "net_packages": "Install packages from the registries that this machine uses",
    "net_full": "Reach any host on the network",
    "git_stage_commit": "Stage and commit on the task's own branch",
    "git_push": "Push the task's own branch and open a pull request for it",
    "run_deploy_scripts": "Run deploy scripts, with the user's SSH and cloud keys",
    "write_agent_memory": "Leave an episode in the project's memory",
    "write_briefing": "Leave a briefing for the user",
    "write_checkpoint": "Stop and ask the user a question",
    "write_agent_proposed": "Propose facts for the project's memory",
    "write_dryrun": "Show changes as a diff in a dry run",
    "write_agent_direct": "Edit the project's semantic and procedural memory directly",
}

_EVERYONE = frozenset({"read_files", "git_read", "write_agent_memory", "write_briefing", "write_checkpoint"})
_CRAFTSMAN = _EVERYONE | {
    "write_files",
    "delete_files",
    "run_shell",
    "net_packages",
    "write_agent_proposed",
    "write_dryrun",
}
_COMMITTER = _CRAFTSMAN | {"git_stage_commit"}

LEVELS: Mapping[str, frozenset[str]] = {
    "observer": _EVERYONE | {"run_shell_readonly"},
    "craftsman": _CRAFTSMAN,
    "committer": _COMMITTER,
    "deployer": _COMMITTER | {"git_push", "run_deploy_scripts", "net_full"},
}

# What a dry run gives up: each of these can have an effect beyond the copy that it works on.
OUTWARD = frozenset({"git_push", "run_deploy_scripts", "net_full", "write_agent_direct"})


def known_capabilities(names: Iterable[str]) -> frozenset[str]:
    chosen = frozenset(name.strip().lower() for name in names)
    if unknown := sorted(chosen - CAPABILITIES.keys()):
        raise Invalid(f"Unknown capability {unknown[0]!r}. Choose from: {', '.join(sorted(CAPABILITIES))}.")
    return chosen


def implied(held: frozenset[str]) -> frozenset[str]:
    """With what these capabilities include, for comparing one level with another."""
    return held | {"run_shell_readonly"} if "run_shell" in held else held


def capabilities(
    levels: Mapping[str, frozenset[str]],
    level: str,
    add: Iterable[str] = (),
    remove: Iterable[str] = (),
    dry_run: bool = False,
) -> frozenset[str]:
    """What a task may do: its level, plus and minus single capabilities."""
    if level not in levels:
        raise Invalid(f"Unknown level {level!r}. Choose from: {', '.join(levels)}.")
    granted = (levels[level] | known_capabilities(add)) - known_capabilities(remove)
    return granted - OUTWARD if dry_run else granted


def granted(task: Task, levels: Mapping[str, frozenset[str]]) -> frozenset[str]:
    """The task's capabilities."""
    return capabilities(levels, task.level, names(task.add_caps), names(task.remove_caps), bool(task.dry_run))
