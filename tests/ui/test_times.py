"""Times are the user's: the server's clock is in UTC, and the browser's in Los Angeles."""

import re
import time
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from tests.ui.dashboard import ZONE


def local(at):
    return datetime.fromtimestamp(at, ZoneInfo(ZONE))


def test_a_typed_time_and_repeat_are_echoed_booked_and_shown_on_the_browsers_clock(
    world, served, dashboard, page
):
    page.expected_errors.append("422")
    dashboard.open(view="list")
    page.keyboard.press("n")
    echo = page.locator(".understood")
    dashboard.field("Prompt").fill("Read the inbox")
    dashboard.field("Folder").fill(str(world.folder()))
    dashboard.field("Not before").fill("when pigs fly")
    expect(echo).to_contain_text("when pigs fly")
    dashboard.field("Not before").fill("tomorrow 9am")
    expect(echo).to_have_text(re.compile(r"Due .* 0?9:00\."))
    dashboard.confirm("Add task")

    id = dashboard.newest()
    due = served.get(f"/api/tasks/{id}")["due_at"]
    assert (local(due).hour, local(due).date()) == (9, local(time.time()).date() + timedelta(1))
    expect(dashboard.task(id).locator(".note")).to_contain_text(re.compile(r"\b0?9:00"))

    dashboard.act(id, "Edit")
    dashboard.field("Repeat").fill("weekdays at 7")
    expect(echo).to_contain_text(re.compile(r"Monday through Friday\. Next: [^;]*9:00; [^;]*7:00"))
    dashboard.confirm("Save")
    task = served.get(f"/api/tasks/{id}")
    assert (task["due_at"], task["zone"]) == (due, ZONE)

    served.call("PATCH", f"/api/tasks/{id}", {"every": "daily at 8", "zone": "Asia/Tokyo"})
    dashboard.visit(task=id)
    expect(dashboard.region("Details")).to_contain_text("Asia/Tokyo time")

    with page.expect_response("**/api/logs?*") as logs:
        dashboard.visit(view="logs")
    assert "zone=America%2FLos_Angeles" in logs.value.url
    expect(page.get_by_label("Day")).to_have_value(str(local(time.time()).date()))
    expect(page.locator(".log-line", has_text="Read the inbox").first).to_contain_text(
        f"{local(task['created_at']):%H:%M}"
    )


@pytest.mark.phone
def test_one_occurrence_is_moved_or_skipped_and_an_hourly_repeat_leaves_room_for_the_rest(
    world, served, dashboard, page
):
    served.add(world.folder(), "Daily", start="spare", every="daily at 9", zone=ZONE)
    served.add(world.folder(), "Hourly", start="spare", every="hourly", zone=ZONE)
    month = (local(time.time()).replace(day=1) + timedelta(62)).date()
    dashboard.open(view="calendar", date=month.replace(day=1))

    def day(number):
        return page.locator(".day:not(.outside)").nth(number - 1).locator(".occurrence", has_text="Daily")

    def change(number, how):
        day(number).get_by_role("button").tap()
        page.get_by_role("menuitem", name=how).tap()

    change(12, "Move this time")
    dashboard.field("New time").fill(f"{month.replace(day=12)} 3pm")
    dashboard.confirm("Move")
    expect(day(12)).to_contain_text("15:00")
    change(13, "Skip this time")
    expect(day(13)).to_have_count(0)
    for number in (11, 14, 28):
        expect(day(number)).to_contain_text("9:00")
    assert page.locator(".occurrence", has_text="Hourly").count() >= 28
