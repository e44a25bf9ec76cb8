"""The `ui()` frame in a page."""

import pytest
from playwright.sync_api import expect

from tests.pages.tab import LATER, Tab
from tests.pages.test_frame import embed

pytestmark = pytest.mark.own_server


def test_the_frame_takes_typing_after_a_tab_switch_and_the_theme_from_any_colour(served, page):
    tab = Tab(served, page, "app").open()
    frame = embed(tab, task=f"pending:{tab.create(due=LATER)}")
    box = frame.get_by_label("Follow-up")
    box.click()
    page.keyboard.type("Before")

    # Playwright makes every tab believe that it has the focus.
    page.context.new_cdp_session(page).send("Emulation.setFocusEmulationEnabled", {"enabled": False})
    box.evaluate("() => addEventListener('blur', () => { window.wasLeft = true })")
    page.context.new_page().bring_to_front()
    box.page.frames[1].wait_for_function("window.wasLeft", polling=50)
    page.bring_to_front()
    page.keyboard.type(" and after")
    expect(box).to_have_value("Before and after")

    # The page takes the focus and hands it back, as it might while the person types into the page.
    tab.js("document.body.appendChild(document.createElement('input')).focus()")
    tab.js("document.querySelector('iframe').contentWindow.focus()")
    page.keyboard.type("f stolen")
    expect(box).to_have_value("Before and after")

    for colour, theme in {"oklch(20% 0.02 260)": "dark", "lab(95 0 0)": "light", "#000c": "dark"}.items():
        tab.js("document.body.style.background = colour", colour=colour)
        expect(frame.locator(".sparetime")).to_have_attribute("data-theme", theme)
