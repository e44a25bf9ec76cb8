"""Every view, on the demo's sample queue."""

import pytest
from playwright.sync_api import expect

from sparetime.demo.sample import seed
from sparetime.demo.scripted_model import UNSCRIPTED
from tests.support.browser import accessibility_faults
from tests.support.world import until
from tests.ui.dashboard import PHONE, Dashboard, serving

# Each with something that is there once it has loaded.
VIEWS = [
    ({"view": "home"}, ".home .ask"),
    ({"view": "list"}, ".list .row"),
    ({"view": "board"}, ".tile"),
    ({"view": "cards"}, ".card .step"),
    ({"view": "calendar"}, ".occurrence"),
    ({"view": "usage"}, "canvas"),
    ({"view": "logs"}, ".log-line"),
    ({"view": "files", "path": "shop", "file": "shop/cart.py"}, ".code-line"),
    ({"view": "memory"}, ".remembered"),
    ({"task": 3}, ".task .ask"),
    ({"task": 1, "tab": "changes", "review": 1}, ".task .code-line"),
    ({"task": 1, "tab": "history"}, ".timeline li"),
]
TOO_WIDE = """[document.documentElement, ...document.querySelectorAll(".pane:not([inert]), .scroll, dialog")]
    .filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.className)"""


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    def prepare(world):
        world.configure("slots = 3")
        seed(world.core, world.root / "shop")

    with serving(tmp_path_factory.mktemp("sample"), prepare) as started:
        world = started.world
        until(lambda: world.store.asks.waiting(3) and {world.task(id).state for id in (1, 2)} == {"done"})
        yield started


def faults(page):
    """What axe finds, in the dark theme too, where only colours differ. The page must also fit a phone."""
    desktop = page.viewport_size
    found = accessibility_faults(page)
    page.emulate_media(color_scheme="dark")
    found += accessibility_faults(page, "color-contrast", "link-in-text-block")
    page.set_viewport_size(PHONE)
    until(lambda: not page.evaluate(TOO_WIDE), 10)
    page.set_viewport_size(desktop)
    page.emulate_media(color_scheme="light")
    return found


def test_no_view_has_a_serious_axe_finding_in_either_theme_and_each_fits_a_phone(dashboard, page):
    dashboard.open()
    for route, loaded in VIEWS:
        dashboard.visit(**route)
        expect(page.locator(loaded).first).to_be_visible()
        assert faults(page) == [], route

    page.locator(".timeline strong").first.evaluate("(text) => { text.style.color = '#ddd' }")
    assert "color-contrast" in accessibility_faults(page, "color-contrast")[0]


def test_the_dialogs_the_menu_and_the_login_form_do_too(dashboard, page):
    page.expected_errors.append("401")
    dashboard.open(view="list")
    for name, opened in (
        ("New task", "dialog"),
        ("Keyboard shortcuts", "dialog"),
        ("Actions for task 7", "menu"),
    ):
        dashboard.button(name).click()
        expect(page.get_by_role(opened)).to_be_visible()
        assert faults(page) == []
        page.keyboard.press("Escape")
        expect(page.get_by_role(opened)).to_be_hidden()
    dashboard.button("Log out").click()
    expect(dashboard.button("Log in")).to_be_visible()
    assert faults(page) == []


def test_the_theme_is_remembered_and_sample_usage_says_that_it_is(dashboard, page):
    dashboard.open(view="usage", range="month")
    dashboard.button("Theme: system").click()
    dashboard.button("Theme: light").click()
    page.reload()
    expect(page.locator(".sparetime")).to_have_css("color-scheme", "dark")
    expect(page.get_by_text("This history is sample data")).to_be_visible()


def test_the_sample_gives_a_diff_and_a_fact_to_accept_even_with_no_sandbox(tmp_path, page):
    def prepare(world):
        world.program("bwrap", "exit 1")
        seed(world.core, world.root / "shop")
        for id in (2, 3, 4, 5, 6, 10):
            world.core.steering.cancel(id)

    with serving(tmp_path, prepare) as served:
        world, dashboard = served.world, Dashboard(page, served)
        assert world.reaches(1, "done").workspace.files_changed == 2
        assert served.get("/api/status")["sandbox_problem"]
        dashboard.open(view="memory")
        dashboard.button("Accept").click()
        expect(page.get_by_role("heading", name="Proposed facts")).to_have_text("Proposed facts 0")
        assert "keyed by the email address" in served.get("/api/tasks/7/context")["context"]

        served.post("/api/tasks/1/send", {"text": "Anything else?"})
        until(lambda: world.entries(1, "text")[-1]["text"] == UNSCRIPTED)
        page.goto("about:blank")
