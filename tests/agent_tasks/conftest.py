from contextlib import ExitStack
from functools import cache

import pytest

from tests.agent_tasks.kit import AGENTS, in_process, name_agents


@pytest.fixture
def world(world):
    name_agents(world, **AGENTS)
    return world


@pytest.fixture
def as_(queue):
    """`as_("research")` is that agent's tools, on each database. `as_("operator")` is the operator's."""
    with ExitStack() as stack:
        yield cache(lambda name, **more: stack.enter_context(in_process(queue, name, **more)))


@pytest.fixture
def research(world):
    with in_process(world.core, "research") as tools:
        yield tools
