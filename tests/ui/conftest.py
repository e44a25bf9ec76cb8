"""Starting a server takes as long as a test does, so the tests share one and leave its queue empty."""

from contextlib import contextmanager

import pytest

from tests.support.browser import browser, watched_page  # noqa: F401
from tests.ui.dashboard import PHONE, ZONE, Dashboard, serving


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "own_server(config): the test needs settings, or leaves more than tasks behind"
    )
    config.addinivalue_line("markers", "phone: the page is a phone's touch screen")


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("dashboard")) as started:
        yield started


@contextmanager
def borrowed(served, root):
    world = served.world
    world.root = root  # for the test's own folders
    if served.process.poll() is not None:
        served.start()
    yield served
    for task_id in world.store.db.column("SELECT id FROM tasks"):
        world.core.archive.remove(task_id)
    for rule in served.get("/api/rules") if served.process.poll() is None else ():
        served.call("DELETE", f"/api/rules/{rule['id']}")
    world.configure()
    world.model.scripts.clear()


@pytest.fixture
def served(request, tmp_path):
    own = request.node.get_closest_marker("own_server")
    if own:
        server = serving(tmp_path, lambda world: world.configure(*own.args))
    else:
        server = borrowed(request.getfixturevalue("shared"), tmp_path)
    with server as started:
        yield started
        print(started.process.log.read_text())  # shown if the test failed


@pytest.fixture
def world(served):
    return served.world


@pytest.fixture
def page(request, browser):  # noqa: F811
    """Its zone is not the server's. With the mark `phone`, it is a small touch screen."""
    phone = {"viewport": PHONE, "has_touch": True, "is_mobile": True}
    options = phone if request.node.get_closest_marker("phone") else {}
    with watched_page(browser, timezone_id=ZONE, locale="en-GB", **options) as opened:
        yield opened


@pytest.fixture
def dashboard(served, page):
    yield Dashboard(page, served)
    page.goto("about:blank")  # before the server stops, which the page would report
