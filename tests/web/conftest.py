import pytest

from sparetime.demo.scripted_model import ScriptedModel
from tests.support.served import Served
from tests.support.world import World
from tests.web.mounted import Mounted, hold_to_its_model


@pytest.fixture(scope="package")
def served(tmp_path_factory):
    """One real `serve` for the tests that leave it as they found it."""
    model = ScriptedModel().start()
    with World(tmp_path_factory.mktemp("served"), model) as world, Served(world) as server:
        server.http.event_hooks["response"].append(hold_to_its_model)
        yield server
    model.stop()


@pytest.fixture(scope="package")
def mounted():
    made = Mounted()
    yield made
    made.close()


@pytest.fixture
def api(mounted, queue):
    """The routes over an empty queue, on each database."""
    with mounted.on(queue):
        yield mounted


@pytest.fixture
def lite(mounted, world, monkeypatch):
    """The same on SQLite alone, where the database plays no part."""
    monkeypatch.setenv("HOME", str(world.home))
    monkeypatch.chdir(world.home)
    with mounted.on(world.core):
        yield mounted


@pytest.fixture
def notes(world):
    return world.folder()
