"""A key or a tap does what the user meant."""

import pytest
from playwright.sync_api import expect

from tests.support.world import call, git, say, script, until
from tests.ui.dashboard import asking, finished

# Resolves once a shortcut that waits for further keys would have acted.
PAUSE = "() => new Promise((resume) => setTimeout(resume, 1000))"


def question(text, *labels):
    options = [{"label": name, "description": name} for name in labels]
    return {"question": text, "header": "Choice", "multiSelect": False, "options": options}


def test_typing_in_a_review_goes_to_the_follow_up_box_or_nowhere(world, served, dashboard, page):
    shop = world.repo()
    id = finished(served, shop, {"a.txt": "a\n"})
    dashboard.open(task=id, tab="changes", review=1)
    expect(dashboard.button("Merge")).to_be_enabled()

    for sentence in ("Make the file say dd", "Do it again", "oh, Make it shorter"):
        page.keyboard.type(sentence + "\n", delay=30)
        page.evaluate(PAUSE)
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.keyboard.type("fMake the file say dd")
    expect(page.get_by_label("Follow-up")).to_have_value("Make the file say dd")
    page.reload()
    expect(page.get_by_label("Follow-up")).to_have_value("Make the file say dd")
    assert git(shop, "ls-files") == "README.md"

    dashboard.button("Merge").click()
    expect(page.get_by_role("dialog")).to_contain_text("You have written to it, and not sent that.")
    dashboard.confirm("Back")
    page.get_by_label("Follow-up").fill("")
    page.keyboard.press("Escape")
    page.keyboard.press("Shift+M")
    until(lambda: (shop / "a.txt").exists())


def test_unfinished_work_offers_retry_first_and_is_merged_only_on_a_confirmation(
    world, served, dashboard, page
):
    shop = world.repo()
    id = finished(served, shop, {"a.txt": "a\n"}, check="false")
    dashboard.open(task=id, tab="changes", review=1)
    expect(page.locator(".review-bar .primary")).to_have_text("Retry")

    page.keyboard.press("Shift+M")
    expect(page.get_by_role("dialog")).to_contain_text("It is not finished.")
    assert not (shop / "a.txt").exists()
    dashboard.confirm("Merge")
    assert (shop / "a.txt").exists()


@pytest.mark.phone
def test_a_tap_on_allow_answers_the_ask_that_was_read(world, served, dashboard, page):
    shop = world.repo()
    first = served.add(shop, script(asking("git add first")), start="now")["id"]
    dashboard.open()
    allow = dashboard.button("Allow").first
    expect(allow).to_be_enabled()
    aimed = allow.bounding_box()

    def tap():
        page.touchscreen.tap(aimed["x"] + 10, aimed["y"] + 10)

    second = served.add(shop, script(asking("git add other")), start="now")["id"]
    expect(page.locator(".exact")).to_have_text(["git add first", "git add other"])
    assert allow.bounding_box() == aimed

    # Answered on another device, the first keeps its place for a while, and then the second is held back.
    served.post(f"/api/tasks/{first}/answer", {"decision": "deny"})
    expect(page.get_by_text("This was answered elsewhere")).to_be_visible()
    tap()
    page.wait_for_function("() => !document.querySelector('.closed')")
    tap()
    expect(dashboard.toast()).to_contain_text("the press was not taken")
    assert served.get(f"/api/tasks/{second}")["ask"]

    page.get_by_label("Add a note").fill("Mind the index")
    allow.tap()
    expect(dashboard.toast()).to_have_text(f"Allowed for task {second}: Bash: git add other")
    world.reaches(second, "done")
    assert "Mind the index" in world.heard()

    dashboard.visit(task=first)
    expect(page.locator(".entry.tool .chip")).to_have_text("not run: refused")


def test_each_question_gets_its_own_answer_and_the_conversation_shows_them(world, served, dashboard, page):
    questions = [question("Which store?", "SQLite", "Redis"), question("Which port?", "80", "8080")]
    prompt = script(call("AskUserQuestion", questions=questions), say("Noted."))
    id = served.add(world.folder(), prompt, start="now")["id"]
    dashboard.open(task=id)

    page.get_by_role("group", name="Which port?").get_by_label("Your answer").fill("9000")
    page.keyboard.press("Enter")
    expect(dashboard.button("Answer")).to_be_disabled()
    page.get_by_role("button", name="Redis").click()
    dashboard.button("Answer").click()

    world.reaches(id, "done")
    assert '"Which store?"="Redis", "Which port?"="9000"' in world.heard()
    expect(page.locator(".answered dt")).to_have_text(["Which store?", "Which port?"])
    expect(page.locator(".answered dd")).to_have_text(["Redis", "9000"])


def test_a_new_task_keeps_all_its_settings_and_a_lost_reply_makes_no_second_one(
    world, served, dashboard, page
):
    page.expected_errors.append("net::ERR_FAILED")
    dashboard.open(view="list")
    page.keyboard.press("n")
    dashboard.field("Prompt").fill("Only look")
    dashboard.field("Folder").fill(str(world.folder()))
    dashboard.choose("Level", "observer")
    dashboard.choose("Start", "manual")
    page.reload()
    dashboard.button("New task").first.click()

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    page.route("**/api/tasks", lose_the_reply, times=1)
    dashboard.button("Add task").click()
    expect(page.get_by_role("alert")).to_contain_text("Cannot reach the server")
    dashboard.confirm("Add task")
    (task,) = served.get("/api/tasks")["tasks"]
    assert (task["prompt"], task["level"], task["start"]) == ("Only look", "observer", "manual")

    dashboard.visit(task=task["id"])
    page.route("**/send", lose_the_reply, times=1)
    page.get_by_label("Follow-up").fill("And the tests")
    dashboard.button("Send").click()
    dashboard.button("Dismiss").click()
    dashboard.button("Send").click()
    expect(page.get_by_label("Follow-up")).to_have_value("")
    assert [each["text"] for each in served.get(f"/api/tasks/{task['id']}/messages")] == ["And the tests"]


def test_a_discarded_task_takes_no_follow_up_and_starts_over_only_on_a_confirmation(
    world, served, dashboard, page
):
    id = finished(served, world.repo(), {"a.txt": "a\n"})
    served.post(f"/api/tasks/{id}/discard")
    dashboard.open(task=id)
    expect(page.get_by_text("there is none to follow up")).to_be_visible()
    expect(page.get_by_label("Follow-up")).to_have_count(0)
    assert "retry" in served.post(f"/api/tasks/{id}/send", {"text": "Smaller"}, 409)["detail"]

    dashboard.button("Retry").click()
    expect(page.get_by_role("dialog")).to_contain_text("the whole task is done again")
    dashboard.confirm("Retry")
    expect(dashboard.standing()).to_have_text("To review")
