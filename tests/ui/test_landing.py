"""Landing a night's work from the dashboard."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import accessibility_faults
from tests.support.world import bash, call, git, report, script, until
from tests.ui.dashboard import finished, writing


@pytest.mark.phone
def test_all_that_pass_land_parents_first_and_the_rest_say_why_not(world, served, dashboard, page):
    shop = world.repo(files={"price.txt": "1\n"})
    child = served.add(shop, writing({"child.txt": "c\n"}, "Child"), check="true")["id"]
    parent = finished(served, shop, {"price.txt": "2\n"}, about="Parent", check="true")
    served.call("PATCH", f"/api/tasks/{child}", {"depends_on": [parent], "start": "now"})
    rival = finished(served, shop, {"price.txt": "3\n"}, about="Rival", check="true")
    world.reaches(child, "done")
    dashboard.open()

    expect(dashboard.titles("Needs you")).to_have_text(["Parent", "Child", "Rival"])
    expect(dashboard.task(child)).to_contain_text(f"after #{parent}")
    expect(dashboard.task(rival)).to_contain_text(f"clashes with #{parent}")
    dashboard.button("Merge all that pass").tap()
    dashboard.button("Merge 3 tasks").tap()

    expect(page.get_by_text(f"2 of 3 tasks merged. Not merged: #{rival}.")).to_be_visible()
    assert git(shop, "show", "main:price.txt", "main:child.txt").split() == ["2", "c"]
    dashboard.button("Review 1 change").tap()
    expect(page.get_by_role("alert")).to_contain_text("price.txt")
    expect(page.locator(".review-bar .primary")).to_have_text("Update")


def test_merging_all_leaves_work_that_has_changed_since_it_was_read_or_listed(world, served, dashboard, page):
    shop = world.repo()
    read = finished(served, shop, {"a": "1\n"}, check="true")

    def change(id):
        served.post(f"/api/tasks/{id}/send", {"text": writing({f"unseen-{id}": "1\n"}, "More")})
        until(
            lambda: (task := served.get(f"/api/tasks/{id}"))["files_changed"] == 2 and task["state"] == "done"
        )

    dashboard.open(task=read, tab="changes")
    expect(dashboard.file("a")).to_be_visible()
    dashboard.visit()
    expect(dashboard.file("a")).to_have_count(0)
    change(read)
    listed, same = (finished(served, shop, {name: "1\n"}, check="true") for name in "bc")
    expect(dashboard.titles("Needs you")).to_have_count(3)
    dashboard.button("Merge all that pass").click()
    expect(dashboard.button("Merge 3 tasks")).to_be_visible()
    change(listed)
    dashboard.button("Merge 3 tasks").click()

    expect(page.get_by_text(f"1 of 3 tasks merged. Not merged: #{read}, #{listed}.")).to_be_visible()
    assert git(shop, "ls-tree", "--name-only", "main").split() == ["README.md", "c"]
    assert world.task(same).merged
    assert "has changed since" in served.get(f"/api/tasks/{read}")["landing"]["problem"]["text"]


def test_work_is_updated_squashed_as_it_was_read_and_undone(world, served, dashboard, page):
    shop = world.repo()
    id = finished(served, shop, {"a.txt": "a\n"}, check="true")
    world.commit(shop, {"b.txt": "b\n"})
    dashboard.open(task=id, tab="changes", review=1)
    before = served.get(f"/api/tasks/{id}")["tip"]

    dashboard.act(id, "Update")
    until(lambda: (task := served.get(f"/api/tasks/{id}"))["tip"] != before and task["state"] == "done")
    with page.expect_response("**/changes?*"):
        page.reload()
    expect(dashboard.file("a.txt")).to_be_visible()
    tip = served.get(f"/api/tasks/{id}")["tip"]
    with page.expect_request("**/merge") as sent:
        page.keyboard.press("Shift+S")
    assert sent.value.post_data_json == {"tip": tip, "style": "squash"}
    expect(dashboard.toast()).to_have_text(f"Task {id} is merged into main, as one commit.")
    assert git(shop, "log", "--merges", "--oneline") == ""

    dashboard.task(id).get_by_role("link").click()
    dashboard.button("Undo merge").click()
    dashboard.confirm("Undo merge")
    expect(dashboard.button("Merge")).to_be_visible()
    assert not (shop / "a.txt").exists()


@pytest.mark.own_server("ask_grace_seconds = 0")
def test_the_review_says_what_was_checked_what_was_weakened_and_what_it_went_without(
    world, served, dashboard, page
):
    shop = world.repo(files={"tests/test_cart.py": "def test_total():\n    assert 1\n"})
    unchecked = finished(served, shop, {"a.txt": "a\n"}, check="")
    steps = call("WebSearch", query="cart rounding"), bash("rm tests/test_cart.py"), report("From memory.")
    check = "test -e tests/test_cart.py || { sleep 2; echo Half way; sleep 4; }"
    id = served.add(shop, script(*steps), check=check)["id"]
    dashboard.open(task=id, tab="changes")
    dashboard.button("Start now").click()

    expect(page.locator(".running-check .output")).to_have_text("Half way")
    expect(page.locator(".task .banner").first).to_contain_text("tests/test_cart.py")
    expect(dashboard.region("Went without")).to_contain_text("cart rounding")
    dashboard.button("Merge").click()
    expect(page.get_by_role("dialog")).to_contain_text("It has 1 warning")
    dashboard.confirm("Back")
    assert accessibility_faults(page) == []

    dashboard.visit(task=unchecked, tab="changes")
    expect(page.get_by_text("Not checked. The task has no check command.")).to_be_visible()
    dashboard.visit()
    expect(dashboard.task(id).locator(".chip")).to_contain_text(["checked", "1 warning", "went without 1"])
    dashboard.button("Merge all that pass").click()
    expect(page.locator(".why")).to_contain_text(["It is not checked.", "It went without 1 thing"])
    expect(dashboard.button("Merge 0 tasks")).to_be_visible()
    dashboard.confirm("Back")

    dashboard.visit(task=id)
    dashboard.button("Dismiss").click()
    expect(dashboard.region("Went without")).to_have_count(0)
