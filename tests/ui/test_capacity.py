"""What tonight holds on Home, the control that spends more, and the Usage screen."""

import time

import pytest
from playwright.sync_api import expect

from sparetime.capacity.windows import DAY


@pytest.mark.own_server
def test_home_says_what_tonight_holds_and_spends_more_and_usage_shows_the_plans_own_windows(
    world, served, dashboard, page
):
    plan = {"five_hour": None, "seven_day": 0.6, "seven_day_reset": time.time() + 5 * DAY, "fable": 1.0}
    vars(world.model.plan).update(plan)
    served.add(world.folder(), start="spare")
    dashboard.open()
    card = page.get_by_role("complementary", name="Capacity")
    expect(card).to_contain_text("0 of 1 task by 7:00")  # on the browser's clock, not the server's
    expect(card).to_contain_text("40% of the week is kept for you. That is a guess")
    expect(card).not_to_contain_text("Five hours")

    dashboard.button("Spend more").click()
    page.get_by_label("Percent of the week").fill("15")
    page.get_by_label("Until").fill("whenever")
    dashboard.button("Spend").click()
    page.expected_errors.append("422")
    expect(page.get_by_role("dialog")).to_contain_text("whenever")
    page.get_by_label("Until").fill("in 3h")
    dashboard.button("Spend").click()
    expect(card).to_contain_text("Spare work may take 15% more of the week")
    expect(dashboard.task(1, dashboard.region("Finished"))).to_be_visible()
    dashboard.button("Take back").click()
    expect(card).not_to_contain_text("Spare work may take")

    served.add(world.folder(), start="now", model="fable")
    dashboard.visit(view="usage")
    expect(page.get_by_text("The weekly Fable limit is spent. The hold ends")).to_be_visible()
    expect(page.locator(".figures strong")).to_have_text(["Week", "Weekly Fable"])
    expect(page.get_by_role("img", name="Your use against the forecast")).to_be_visible()
