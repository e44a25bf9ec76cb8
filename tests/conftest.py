"""Fixtures for tests that go through the front door. See tests/support/world.py."""

import os
import signal

import pytest

from sparetime.demo.scripted_model import ScriptedModel
from tests.support.postgres import Cluster
from tests.support.world import World

# A shell's background job ignores Ctrl-C, and so would every command that the tests start.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def cluster():
    with Cluster() as started:
        yield started


@pytest.fixture
def model():
    server = ScriptedModel().start()
    yield server
    server.stop()


@pytest.fixture
def world(tmp_path, model):
    """A user's machine, on SQLite."""
    with World(tmp_path, model) as made:
        yield made


@pytest.fixture(params=["sqlite", "postgres"])
def any_world(request, world):
    """The same, once on each database."""
    if request.param == "postgres":
        world.env["SPARETIME_DATABASE_URL"] = request.getfixturevalue("cluster").new_database()
    return world


class Clock:
    def __init__(self):
        self.now = 1_800_000_000.0

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def queue(any_world, clock):
    """The core in this process, on each database, with a clock that the test moves."""
    return any_world.queue(clock)


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("In CI, a skipped test is a failure.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
