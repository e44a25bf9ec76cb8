"""A pasted list, a project's defaults in the form, and chores on an empty Home."""

import pytest
from playwright.sync_api import expect

CHECKLIST = "# Cart\n- [ ] Fix the <b>total</b>\n  It rounds twice.\n- [x] Old work\n- [ ] Add tests\n"


def test_a_pasted_list_is_previewed_and_added_with_the_projects_defaults(dashboard, page, world):
    shop = world.repo(files={".agent/sparetime.toml": 'level = "observer"\nsecond_opinion = true'})
    page.expected_errors.append("422")
    dashboard.open()
    dashboard.button("New task").first.click()
    dashboard.field("Folder").fill(str(shop))
    expect(dashboard.field("Level")).to_have_value("observer")
    expect(dashboard.field("Second opinion")).to_be_checked()
    dashboard.choose("Start", "manual")

    dashboard.field("Prompt").fill("prompt,priority\nFix it,soon")
    dashboard.field("A list").check()
    expect(page.get_by_role("dialog")).to_contain_text("Line 2: priority must be")
    dashboard.field("Prompt").fill(CHECKLIST)
    preview = dashboard.region("Tasks in the list")
    expect(preview.get_by_role("listitem")).to_have_text(["Fix the <b>total</b>", "Add tests"])
    expect(preview).to_contain_text("2 new tasks: about $")
    dashboard.confirm("Add tasks")

    expect(dashboard.titles("Waiting")).to_have_text(["Fix the <b>total</b>", "Add tests"])
    task = world.task(dashboard.newest())
    assert (task.level, task.start, task.second_opinion) == ("observer", "manual", 1)
    dashboard.button("New task").first.click()
    dashboard.field("Prompt").fill(CHECKLIST + "- [ ] One more")
    expect(preview).to_contain_text("1 new task")
    expect(preview).to_contain_text("2 added before")


@pytest.mark.own_server
def test_an_empty_home_suggests_chores_that_fit(dashboard, page, world):
    shop = world.repo(files={"README.md": "# Shop\n", "Cargo.lock": ""})
    dashboard.open()
    suggested = dashboard.region("Suggested chores")
    suggested.get_by_label("For the project in").fill(str(shop))
    page.keyboard.press("Enter")
    expect(suggested.locator(".chore")).to_contain_text(["Correct the docs", "Update a dependency"])
    expect(suggested.locator(".chore")).to_have_count(2)

    dashboard.button("Add", suggested.locator('[data-chore="docs"]')).click()

    expect(dashboard.region("Chores")).to_contain_text("Waiting for: Capacity that would otherwise expire.")
    expect(suggested.locator(".chore")).to_have_count(1)
    dashboard.button("Remove", dashboard.region("Chores")).click()
    expect(dashboard.region("Chores")).to_be_hidden()
    assert world.core.chores.statuses() == []
