"""Gives the code that talks to Claude Code the parts of the queue that it uses."""

from collections.abc import Iterator, Mapping
from typing import Any

from sparetime.agent_tasks.callers import run_of
from sparetime.agent_tasks.mcp_server import build
from sparetime.agent_tasks.mcp_tools import FOR_RUNS
from sparetime.claude.session.live_run import RunnerContext
from sparetime.claude.tool_calls import OUR_SERVER
from sparetime.core import Queue
from sparetime.runner.disk import DiskWatch
from sparetime.sandbox.variables import is_secret


def runner_context(queue: Queue, **options: Any) -> RunnerContext:
    queue.store.db.mask.learn(_secrets(queue.machine.env))
    return RunnerContext(
        store=queue.store,
        machine=queue.machine,
        workspaces=queue.workspaces,
        memory=queue.memory,
        admission=queue.admission,
        capacity=queue.capacity,
        tools=lambda task, run_id: build(queue, lambda _: run_of(task, run_id), FOR_RUNS, OUR_SERVER),
        disk=DiskWatch(),
        **options,
    )


def _secrets(env: Mapping[str, str]) -> Iterator[str]:
    """Not a path or a short word, such as a test database's password: masking that would garble texts."""
    for name, value in env.items():
        is_plain = value.startswith("/") or (len(value) < 12 and value.isalpha())
        if not is_plain and is_secret(name, value):
            yield value
