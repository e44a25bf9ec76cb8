"""A task's bounds, from its level, its workspace, the user's config and the project's settings."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from sparetime.claude.confinement.own_files import transcripts_folder
from sparetime.claude.tool_calls import NETWORK
from sparetime.context.project import project_settings
from sparetime.machine import Machine
from sparetime.model.task import Task
from sparetime.queue.workspaces import Workspaces
from sparetime.sandbox.bounds import Bounds
from sparetime.sandbox.levels import LEVELS, granted
from sparetime.store.store import Store


def bounds_of(
    task: Task, store: Store, machine: Machine, workspaces: Workspaces, env: Mapping[str, str]
) -> Bounds:
    home, config, workspace = machine.home, machine.config, workspaces.of(task)
    cwd = workspace.cwd if workspace else Path(task.dir)
    # Hooks read the transcript, and agents their long outputs. In place the user's own are there too.
    outputs = transcripts_folder(env, cwd)
    outputs = outputs if workspace else outputs / str(task.conversation.session_id) / "tool-results"
    # A mirror's settings are read from the workspace, where an agent may have committed them.
    ports = () if task.workspace.mirrored else project_settings(workspaces.folder(task)).local_ports
    return Bounds(
        capabilities=granted(task, config.levels),
        root=workspace.root if workspace else Path(task.dir),
        cwd=cwd,
        branch=task.workspace.branch,
        project=workspaces.project(task),
        scratch=home.workspace(task.id) / "scratch",
        private=(home.data, home.config_file),
        readable=(home.workspace(task.id) / "inbox", outputs, *(workspace.readable() if workspace else ())),
        listed_paths=tuple(Path(path).expanduser() for path in config.readable),
        listed_variables=config.pass_env,
        login_variables=("CLAUDE_CODE_*TOKEN*", "ANTHROPIC_AUTH_TOKEN"),
        allowed_domains=(*config.allowed_domains, *_hosts_allowed(task, store)),
        local_ports=ports,
        server_ports=store.own_ports(machine.host),
        agents_wrote=store.runs.in_place_above(task.dir) if task.in_place else (),
        max_memory_gb=config.max_memory_gb,
        max_processes=config.max_processes,
        env={**env, "SPARETIME_TASK": str(task.id)},
    )


def _hosts_allowed(task: Task, store: Store) -> list[str]:
    """By the operator, for the project or for this task. Its check cannot ask, and needs them too."""
    for_task = (str(ask.signature) for ask in store.asks.allowed_later(task.id, NETWORK))
    return [*store.rules.signatures(task.project, NETWORK), *for_task]


def while_planning(bounds: Bounds) -> Bounds:
    """Until its plan is approved, a task can change nothing."""
    allowed = bounds.capabilities | ({"run_shell_readonly"} if bounds.may("run_shell") else set())
    return replace(bounds, capabilities=allowed & LEVELS["observer"])
