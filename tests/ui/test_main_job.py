from playwright.sync_api import expect

from tests.ui.dashboard import PHONE
from tests.world import bash, call, git, report, say, script, write


def test_a_task_is_added_watched_answered_followed_up_reviewed_and_merged(world, dashboard, page):
    shop = world.repo()
    first = {"together": [say("Starting with **signup**."), write("signup.py", "VALID = True\n")]}
    prompt = script(first, bash("git add signup.py"), report("Validated."), say("All set."))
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
    task, conversation = dashboard.region("Task 1"), dashboard.region("Conversation")
    expect(conversation.locator(".entry.text strong")).to_have_text("signup")
    expect(conversation.locator(".exact")).to_have_text("git add signup.py")
    expect(conversation.locator(".output")).to_have_count(0)
    conversation.locator("summary", has_text="Write").click()
    expect(conversation.locator(".output").first).to_contain_text("VALID = True")

    dashboard.button("Allow", conversation).click()
    expect(task.locator(".bar .state")).to_have_text("To review")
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
    expect(task.locator(".bar .state")).to_have_text("Merged")
    assert git(shop, "ls-files").split() == ["README.md", "notes.md", "signup.py"]


def test_the_night_is_reviewed_from_home_on_a_phone(world, served, dashboard, page):
    shop = world.repo()
    for name in ("README.md", "drop.txt", "keep.txt"):
        served.add(shop, script(write(f"new/{name}", "By the agent\n"), about=f"Write {name}"), start="now")
    page.set_viewport_size(PHONE)
    dashboard.open()
    dashboard.button("Review 3 changes").click()
    world.commit(shop, {"new/README.md": "By the user\n"})

    expect(page.locator(".review-bar")).to_contain_text("1 of 3 to review")
    dashboard.button("Merge").dblclick(delay=100)
    expect(dashboard.region("Task 2").locator(".file")).to_contain_text("new/drop.txt")
    dashboard.button("Discard").click()
    dashboard.confirm("Discard")

    page.expected_errors.append("409")
    expect(dashboard.region("Task 1").locator(".file")).to_contain_text("new/README.md")
    page.keyboard.press("Shift+M")
    refusal = served.post("/api/tasks/1/merge", status=409)["detail"]
    expect(page.get_by_role("alert")).to_have_text(refusal.replace("`", ""))
    assert [world.task(id).reason for id in (2, 3)] == ["discarded", "merged"]
    assert sorted(path.name for path in (shop / "new").iterdir()) == ["README.md", "keep.txt"]


def test_a_question_is_answered_on_its_card_and_a_plan_on_home(world, served, dashboard, page):
    options = [{"label": name, "description": f"Store it in {name}"} for name in ("SQLite", "Redis")]
    question = {"question": "Which store?", "header": "Store", "multiSelect": False, "options": options}
    served.add(world.folder(), script(call("AskUserQuestion", questions=[question])), start="now")
    served.add(world.repo(), script(say("1. Rename the **cart**")))

    dashboard.open(view="cards")
    dashboard.task(1).get_by_role("button", name="Redis").click()
    dashboard.button("Answer").click()
    expect(dashboard.task(1).locator(".state")).to_have_text("Done")
    assert '"Which store?"="Redis"' in world.heard()

    page.keyboard.press("1")
    dashboard.act(2, "Start with review")
    expect(dashboard.region("Needs you").get_by_role("listitem")).to_have_text("Rename the cart")
    dashboard.button("Approve plan").click()
    expect(dashboard.task(2, dashboard.region("Finished"))).to_be_visible()
    assert world.task(2).plan_approved


def test_work_that_waits_for_capacity_says_so_and_starts_only_on_a_confirmation(
    world, served, dashboard, page
):
    world.model.plan.seven_day = 0.9
    dashboard.open(view="usage")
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
