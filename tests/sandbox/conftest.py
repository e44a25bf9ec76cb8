import pytest

from tests.sandbox.world import open_world


@pytest.fixture
def own_world(tmp_path):
    with open_world(tmp_path) as opened:
        yield opened


@pytest.fixture
def world(own_world):
    return own_world


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    with open_world(tmp_path_factory.mktemp("machine")) as opened:
        yield opened


@pytest.fixture
def shared_world(machine):
    """As good as new, but with the runner of the module's earlier tests: starting one takes seconds."""
    yield machine
    if machine.task(machine.id).state == "running":
        machine.core.steering.cancel(machine.id)
        machine.reaches(machine.id, "cancelled")
    machine.furnish()
