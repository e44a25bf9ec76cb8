"""One real server for all of these tests, and an app of its own for each test."""

import pytest

from sparetime.demo.scripted_model import ScriptedModel
from tests.pages.tab import Tab
from tests.support.browser import browser, page
from tests.support.served import Served
from tests.support.world import World

__all__ = ["browser", "page"]


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    model = ScriptedModel().start()
    with World(tmp_path_factory.mktemp("world"), model) as world:
        world.configure("slots = 4")
        with Served(world) as server:
            yield server
    model.stop()


@pytest.fixture
def tab(served, page, request):
    """A page of a new app, open in Chromium. Whatever it leaves running is cancelled."""
    page.expected_errors.append("Failed to load resource")  # as Chromium logs every refused call
    opened = Tab(served, page, request.node.name.replace("[", "-").replace("]", "")).open()
    yield opened
    queue = served.world.core
    left = "SELECT id FROM tasks WHERE state IN ('pending', 'running') AND start = 'now' AND terminal = 0"
    for task_id in queue.store.db.column(left):
        queue.archive.archive(task_id)
