"""Loads the runner, which brings in the Agent SDK, MCP and DBOS."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from sparetime.cli.output import hint
from sparetime.core import Queue

if TYPE_CHECKING:
    from sparetime.runner.dispatcher import Dispatcher


def new_dispatcher(queue: Queue, **options: Any) -> "Dispatcher":
    from sparetime.workspace.git.version import git_problem, git_version

    if problem := git_problem(git_version(queue.machine.env)):
        hint(f"Warning: {problem}")
    with models_built_on_use():
        from sparetime.runner.dispatcher import Dispatcher
    return Dispatcher(queue, **options)


@contextmanager
def models_built_on_use() -> Iterator[None]:
    """For importing MCP, whose hundreds of unused models would take a sixth of a start, and 6 MB."""
    from pydantic import BaseModel

    BaseModel.model_config["defer_build"] = True
    try:
        yield
    finally:
        del BaseModel.model_config["defer_build"]
