"""Real Chromium for tests. Import both fixtures: `from tests.support.browser import browser, page`."""

import shutil
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

AXE = Path(__file__).parents[2] / "ui/node_modules/axe-core/axe.min.js"
PROGRAMS = ("chromium", "chromium-browser", "google-chrome")
LOOPBACK = ("127.0.0.1", "::1", "localhost", "*.localhost")
# Blocked in the browser, not by a Playwright route, which would hold every request while a test waits.
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND" + "".join(f", EXCLUDE {host}" for host in LOOPBACK)
FLAGS = [
    ONLY_LOOPBACK,
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-sync",
]
WAIT_MS = 30_000


@contextmanager
def chromium():
    """The Chromium on PATH, or else the one that Playwright has installed."""
    path = next(filter(None, map(shutil.which, PROGRAMS)), None)
    expect.set_options(timeout=WAIT_MS)
    with sync_playwright() as playwright:
        started = playwright.chromium.launch(executable_path=path, args=FLAGS)
        yield started
        started.close()


@contextmanager
def watched_page(browser, **options):
    """A page that reaches loopback only, and fails on a console error or a request to anywhere else.

    A test that provokes an error names a part of its text: `page.expected_errors.append("401")`.
    """
    context = browser.new_context(**{"viewport": {"width": 1280, "height": 800}, **options})
    context.set_default_timeout(WAIT_MS)
    errors = []
    context.on("request", lambda sent: _is_local(sent.url) or errors.append(f"Beyond loopback: {sent.url}"))
    context.on("console", lambda line: line.type == "error" and errors.append(f"{line.text} {line.location}"))
    context.on("weberror", lambda thrown: errors.append(str(thrown.error)))
    opened = context.new_page()
    opened.expected_errors = []
    try:
        yield opened
    finally:
        context.close()
    unexpected = [error for error in errors if not any(part in error for part in opened.expected_errors)]
    assert not unexpected, unexpected


# Playwright keeps an event loop running in this thread, so it must not outlive the module that uses it.
@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def page(browser):
    with watched_page(browser) as opened:
        yield opened


def accessibility_faults(page, *rules):
    """axe-core's serious and critical findings on the page as it stands, by these rules or by all."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text())
    options = {"resultTypes": ["violations"], "preload": False} | ({"runOnly": rules} if rules else {})
    found = page.evaluate("async (options) => (await axe.run(options)).violations", options)
    return [
        f"{fault['id']}: {node['html'][:160]} {node['failureSummary']}"
        for fault in found
        for node in fault["nodes"]
        if fault["impact"] in ("serious", "critical")
    ]


def _is_local(url):
    host = urlsplit(url).hostname
    return host is None or any(fnmatch(host, allowed) for allowed in LOOPBACK)
