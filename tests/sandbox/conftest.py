import pytest

from tests.sandbox.ordinary_user import ALSO_AS_ROOT
from tests.sandbox.world import open_world


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """Leaves out what another of the chosen tests will run as an ordinary user."""
    handing = (item for item in items if item.name.startswith("test_as_a_user_who_is_not_root["))
    handed = {config.rootpath / "tests" / item.callspec.params["file"] for item in handing}
    left_out = [item for item in items if item.path in handed and not item.name.startswith(ALSO_AS_ROOT)]
    config.hook.pytest_deselected(items=left_out)
    items[:] = [item for item in items if item not in left_out]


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
