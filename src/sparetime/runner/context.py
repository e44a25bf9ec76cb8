"""Gives the code that talks to Claude Code the parts of the queue that it uses."""

from typing import Any

from sparetime.agent_tasks.callers import run_of
from sparetime.agent_tasks.mcp_server import build
from sparetime.agent_tasks.mcp_tools import FOR_RUNS
from sparetime.claude.session.live_run import RunnerContext
from sparetime.claude.tool_calls import OUR_SERVER
from sparetime.core import Queue


def runner_context(queue: Queue, **options: Any) -> RunnerContext:
    return RunnerContext(
        store=queue.store,
        machine=queue.machine,
        workspaces=queue.workspaces,
        memory=queue.memory,
        admission=queue.admission,
        capacity=queue.capacity,
        tools=lambda task, run_id: build(queue, lambda _: run_of(task, run_id), FOR_RUNS, OUR_SERVER),
        **options,
    )
