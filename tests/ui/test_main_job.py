import pytest
from playwright.sync_api import expect

from tests.support.world import call, git, report, say, script, write
from tests.ui.dashboard import asking, finished


def test_a_task_is_added_watched_answered_followed_up_reviewed_and_merged(world, dashboard, page):
    shop = world.repo()
    first = {"together": [say("Starting with **signup**."), write("signup.py", "VALID = True\n")]}
    prompt = script(first, asking("git add signup.py"), report("Validated."), say("All set."))
    dashboard.open()
    expect(page.get_by_text("Nothing is queued")).to_be_visible()

    page.keyboard.press("n")
    dashboard.field("Prompt").fill(prompt)
    dashboard.field("Title").fill("Validate signup")
    dashboard.field("Folder").fill(str(shop))
    dashboard.field("Check command").fill("grep VALID signup.py")
    dashboard.choose("Start", "manual")
    dashboard.confirm("Add task")
    expect(dashboard.region("Waiting")).to_contain_text("Waits for you to start it.")

    page.get_by_role("link", name="Validate signup").click()
    dashboard.button("Start now").click()
    task, conversation = dashboard.region(f"Task {dashboard.newest()}"), dashboard.region("Conversation")
    expect(conversation.locator(".entry.text strong")).to_have_text("signup")
    expect(conversation.locator(".exact")).to_have_text("git add signup.py")
    expect(conversation.locator(".output")).to_have_count(0)
    conversation.locator("summary", has_text="Write").click()
    expect(conversation.locator(".output").first).to_contain_text("VALID = True")

    dashboard.button("Allow", conversation).click()
    expect(dashboard.standing()).to_have_text("To review")
    expect(conversation.locator(".entry.text").last).to_have_text("All set.")

    page.get_by_label("Follow-up").fill(
        script(write("notes.md", "Why\n"), report("Noted."), say("And notes."))
    )
    page.keyboard.press("Control+Enter")
    expect(conversation.locator(".entry.text").last).to_have_text("And notes.")

    dashboard.button("Changes 2").click()
    expect(task.locator(".code-line.added")).to_contain_text(["Why", "VALID = True"])
    dashboard.button("Checks").click()
    expect(task.locator(".output")).to_have_text("VALID = True")

    dashboard.button("Merge").click()
    expect(dashboard.standing()).to_have_text("Merged")
    assert git(shop, "ls-files").split() == ["README.md", "notes.md", "signup.py"]


@pytest.mark.phone
def test_the_night_is_reviewed_from_home_on_a_phone(world, served, dashboard, page):
    shop = world.repo()
    kept, dropped, clashing = (
        finished(served, shop, {name: "By the agent\n"}) for name in ("keep.txt", "drop.txt", "NEWS.md")
    )
    dashboard.open()
    dashboard.button("Review 3 changes").click()
    world.commit(shop, {"NEWS.md": "By the user\n"})

    expect(page.locator(".review-bar")).to_contain_text("1 of 3 to review")
    dashboard.button("Merge").dblclick(delay=100)
    expect(dashboard.region(f"Task {dropped}").locator(".file")).to_contain_text("drop.txt")
    dashboard.button("Discard").click()
    dashboard.confirm("Discard")

    page.expected_errors.append("409")
    expect(dashboard.region(f"Task {clashing}").locator(".file")).to_contain_text("NEWS.md")
    page.keyboard.press("Shift+M")
    refusal = served.post(f"/api/tasks/{clashing}/merge", status=409)["detail"]
    expect(dashboard.toast()).to_have_text(refusal.replace("`", ""))
    assert [world.task(id).reason for id in (dropped, kept)] == ["discarded", "merged"]
    assert git(shop, "ls-files").split() == ["NEWS.md", "README.md", "keep.txt"]

    remote = world.folder("remote.git")
    git(remote, "init", "--bare")
    git(shop, "remote", "add", "origin", remote)
    world.program("gh", "cat > /dev/null; echo https://example.com/pull/7")
    dashboard.button("Dismiss").tap()
    dashboard.act(clashing, "Open a pull request")
    dashboard.button("Details").click()
    link = page.get_by_role("link", name="example.com/pull/7")
    expect(link).to_have_attribute("href", "https://example.com/pull/7")
    assert git(remote, "show", f"sparetime/{clashing}:NEWS.md") == "By the agent"


def test_work_that_fails_its_check_offers_a_retry_and_no_merge(world, served, dashboard, page):
    check = "seq 60; false"
    id = served.add(world.repo(), script(write("a.txt", "a\n")), start="now", check=check)["id"]
    world.reaches(id, "unfinished")
    dashboard.open(task=id)
    expect(dashboard.button("Retry")).to_be_visible()
    expect(dashboard.button("Merge")).to_have_count(0)

    told = page.locator(".entry.notice").first
    expect(told).not_to_contain_text("59")
    told.locator("summary").click()
    expect(told.locator(".output")).to_contain_text("59\n60")
    expect(told.locator("summary")).to_be_in_viewport()

    served.call("PATCH", f"/api/tasks/{id}", {"check": "true"})
    dashboard.button("Back").click()
    dashboard.button("Retry", dashboard.task(id)).click()
    expect(dashboard.task(id).locator(".state")).to_have_text("To review")


def test_a_question_is_answered_on_its_card_and_a_plan_on_home(world, served, dashboard, page):
    options = [{"label": name, "description": f"Store it in {name}"} for name in ("SQLite", "Redis")]
    question = {"question": "Which store?", "header": "Store", "multiSelect": False, "options": options}
    prompt = script(call("AskUserQuestion", questions=[question]))
    asking = served.add(world.folder(), prompt, start="now")["id"]
    planning = served.add(world.repo(), script(say("1. Rename the **cart**")))["id"]

    dashboard.open(view="cards")
    dashboard.task(asking).get_by_role("button", name="Redis").click()
    dashboard.button("Answer").click()
    expect(dashboard.task(asking).locator(".state")).to_have_text("Done")
    assert '"Which store?"="Redis"' in world.heard()

    page.keyboard.press("1")
    dashboard.act(planning, "Start with a plan to review")
    expect(dashboard.region("Needs you").get_by_role("listitem")).to_have_text("Rename the cart")
    dashboard.button("Approve plan").click()
    expect(dashboard.task(planning, dashboard.region("Finished"))).to_be_visible()
    assert world.task(planning).conversation.plan_approved


@pytest.mark.own_server
def test_work_that_waits_for_capacity_says_so_and_starts_only_on_a_confirmation(
    world, served, dashboard, page
):
    world.model.plan.seven_day = 0.9
    dashboard.open()
    expect(page.get_by_text("Capacity is not known yet")).to_be_visible()
    page.keyboard.press("6")
    expect(page.get_by_text("No readings yet")).to_be_visible()
    expect(page.locator(".figure")).to_have_count(0)
    dashboard.button("Check now").click()
    expect(page.get_by_text("90% used")).to_be_visible()

    served.add(world.folder(), start="spare")
    page.keyboard.press("1")
    expect(dashboard.region("Waiting")).to_contain_text("Waits for: Spare capacity")
    expect(page.get_by_role("complementary", name="Capacity")).to_contain_text("10% kept for you")
    dashboard.button("Start all anyway").click()
    assert world.task(1).start == "spare"
    dashboard.confirm("Start all")
    expect(dashboard.task(1, dashboard.region("Finished"))).to_be_visible()
