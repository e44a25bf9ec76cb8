"""What is shown is true."""

import json
import re
import time

import pytest
from playwright.sync_api import expect

from tests.support.world import say, script
from tests.ui.dashboard import asking, finished


def test_files_shows_a_finished_tasks_own_branch(world, served, dashboard, page):
    id = finished(served, world.repo(files={"src/a.py": "OLD = 1\n"}), {"src/a.py": "NEW = 2\n"})
    dashboard.open(task=id)
    dashboard.region("Details").get_by_role("link", name="Files").click()
    dashboard.button("src").click()
    page.get_by_role("button", name="a.py").click()
    expect(page.locator(".code-line")).to_have_text(["NEW = 2"])

    dashboard.button(f"Only task {id}").click()
    dashboard.button("src").click()
    page.get_by_role("button", name="a.py").click()
    expect(page.locator(".code-line")).to_have_text(["OLD = 1"])


def test_tasks_and_logs_each_have_their_own_search_and_a_long_line_opens(world, served, dashboard, page):
    command = "git add " + "long/" * 100 + "end"
    id = served.add(world.repo(), script(asking(command)), start="now")["id"]
    served.add(world.folder(), f"Like #{id}, and like {id}0")
    dashboard.open()
    expect(page.locator(".exact")).to_be_visible()

    page.get_by_label("Search").fill(f"#{id} ")
    expect(dashboard.titles("Waiting")).to_have_count(0)
    expect(dashboard.task(id).first).to_be_visible()
    page.get_by_role("link", name="Logs").click()
    page.get_by_label("Search").fill("long/end")
    expect(page.locator(".log-line")).to_have_count(2)  # the call, and the ask
    line = page.locator(".log-line").last
    expect(line).not_to_contain_text("long/end")
    dashboard.button("Show all", line).click()
    expect(line).to_contain_text("long/end")

    page.get_by_role("link", name="Home").click()
    expect(page.locator(".exact")).to_be_visible()


def test_an_open_task_says_that_it_is_quarantined_and_loses_its_buttons_once_deleted(
    world, served, dashboard, page
):
    page.expected_errors.append("404")
    id = served.add(world.folder())["id"]
    dashboard.open(task=id)
    dashboard.act(id, "Edit")
    dashboard.confirm("Save")

    served.post(f"/api/tasks/{id}/quarantine")
    expect(page.get_by_role("alert")).to_contain_text("This task is quarantined")
    served.call("DELETE", f"/api/tasks/{id}")
    expect(page.get_by_role("alert")).to_contain_text(f"Task {id} not found")
    expect(dashboard.region(f"Task {id}").get_by_role("button")).to_have_count(1)  # Back


def test_several_tasks_are_tagged_cancelled_archived_and_started_at_once(world, served, dashboard, page):
    ids = [served.add(world.folder(), title, tags=["old"])["id"] for title in "ABCD"]
    dashboard.open(view="list")
    bar = dashboard.region("Selected tasks")

    def do(action):
        dashboard.button(action, bar).click()
        if action == "Tag":
            dashboard.field("Tags").fill("night")
        dashboard.confirm(action)

    page.get_by_label(f"Select task {ids[0]}", exact=True).click()
    page.get_by_label(f"Select task {ids[2]}", exact=True).click(modifiers=["Shift"])
    do("Tag")
    assert [served.get(f"/api/tasks/{id}")["tags"] for id in ids] == [["old", "night"]] * 3 + [["old"]]

    dashboard.task(ids[0]).get_by_role("link").focus()
    page.keyboard.type("xjx")
    do("Cancel")
    expect(dashboard.titles("Cancelled")).to_have_text(["B", "A"])

    page.get_by_label(f"Select task {ids[0]}", exact=True).click()
    dashboard.button("Select all 4").click()
    expect(bar).to_contain_text("4 selected")
    do("Archive")
    expect(page.get_by_role("alert")).to_contain_text("done for 2 tasks. Not for the 2 still selected")
    do("Start now")
    expect(dashboard.titles("Done")).to_have_text(["D", "C"])


@pytest.mark.phone
def test_tasks_are_selected_by_touch(world, served, dashboard, page):
    id = served.add(world.folder())["id"]
    dashboard.open(view="list")
    page.get_by_label(f"Select task {id}", exact=True).tap()
    dashboard.button("Cancel", dashboard.region("Selected tasks")).tap()
    dashboard.button("Cancel", page.get_by_role("dialog")).tap()
    world.reaches(id, "cancelled")


def test_edit_says_what_is_wrong_in_the_forms_own_words(world, served, dashboard, page):
    page.expected_errors.append("422")
    id = served.add(world.folder())["id"]
    dashboard.open(task=id)
    dashboard.act(id, "Edit")
    for field, typed, said in (
        ("After tasks", "999999", "no such task"),
        ("Base branch", "x", "git repository"),
    ):
        dashboard.field(field).fill(typed)
        dashboard.button("Save").click()
        expect(page.get_by_role("alert")).to_contain_text(said)
        expect(page.get_by_role("alert")).not_to_contain_text(re.compile("--|sparetime"))
        dashboard.field(field).fill("")


def test_an_agents_text_appears_as_it_is_written_and_stays_once(world, served, dashboard, page):
    words = " ".join(f"word{number}" for number in range(30))
    id = served.add(world.folder(), script(say(words) | {"pace": 0.1}))["id"]
    dashboard.open(task=id)
    dashboard.button("Start now").click()

    expect(page.locator(".writing")).to_have_text(re.compile(r"^word0 word1(?!.*word29)"))
    expect(page.locator(".entry.text")).to_have_text([words])
    expect(page.locator(".writing")).to_have_count(0)


@pytest.mark.own_server
def test_home_shows_a_reading_that_another_process_took_with_no_poll(world, dashboard, page):
    page.add_init_script("window.setInterval = () => 0")
    dashboard.open()
    expect(page.get_by_text("Capacity is not known yet")).to_be_visible()
    week = {"used_percentage": 42, "resets_at": time.time() + 86400}
    world.cli("statusline", stdin=json.dumps({"rate_limits": {"seven_day": week}}))
    expect(page.get_by_text("42% used")).to_be_visible()
