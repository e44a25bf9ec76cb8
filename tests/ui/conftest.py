import pytest

from tests.browser import browser, page  # noqa: F401
from tests.served import Served
from tests.ui.dashboard import Dashboard


@pytest.fixture
def served(world):
    with Served(world) as started:
        yield started
        started.process.kill()  # an orderly stop takes seconds


@pytest.fixture
def dashboard(served, page):  # noqa: F811
    yield Dashboard(page, served)
    page.goto("about:blank")  # before the server stops, which the page would report
