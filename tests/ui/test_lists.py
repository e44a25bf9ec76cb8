import re

from playwright.sync_api import expect

from sparetime.queue.drafts import Draft
from tests.support.world import until


def add(world, title, folder="notes", tags=(), **columns):
    draft = Draft(str(world.folder(folder)), title, start="manual", tags=tags)
    return world.core.intake.add(draft, **columns).task.id


def test_filters_are_kept_in_the_address_and_every_counter_follows_them(world, dashboard, page):
    add(world, "Fix the cart", "shop", ["bug"], state="proposed", agent="builder", type="build")
    add(world, "Fix the index", tags=["bug"], state="proposed", agent="writer")
    add(world, "Write the guide")
    world.core.steering.cancel(add(world, "Dropped"))
    dashboard.open(view="list", group="agent")
    expect(page.locator(".group-head")).to_have_text(["builder 1", "writer 1", "No agent 2"])
    expect(dashboard.titles("No agent")).to_have_text(["Write the guide", "Dropped"])
    expect(page.locator(".badge")).to_have_text("2")

    page.keyboard.press("/")
    page.keyboard.type("fix")
    expect(page.get_by_text("2 tasks")).to_be_visible()
    wanted = {"Tag": "bug", "Project": str(world.folder("shop")), "Type": "build", "State": "proposed"}
    for name, value in wanted.items():
        dashboard.choose(name, value)
    page.reload()
    expect(page.locator(".title")).to_have_text(["Fix the cart"])
    expect(page.get_by_label("Search")).to_have_value("fix")

    page.get_by_role("link", name="Home").click()
    expect(page.get_by_role("heading", name="Needs you")).to_have_text("Needs you 1")
    expect(page.locator(".badge")).to_have_text("1")
    dashboard.choose("Agent", "writer")
    expect(page.get_by_text("No task matches")).to_be_visible()
    page.go_back()
    expect(page.locator(".title")).to_have_text(["Fix the cart"])


def test_a_task_is_moved_quarantined_overridden_archived_found_again_and_deleted(world, dashboard, page):
    first, second = add(world, "First"), add(world, "Second")
    dashboard.open(view="list")
    dashboard.act(second, "Move to the front")
    expect(dashboard.titles("Pending")).to_have_text(["Second", "First"])

    dashboard.act(first, "Quarantine")
    dashboard.confirm("Quarantine")
    dashboard.choose("Show", "quarantined")
    expect(page.locator(".title")).to_have_text(["First"])
    dashboard.button("Restore").click()
    expect(page.get_by_text("No task matches")).to_be_visible()
    dashboard.choose("Show", "")

    dashboard.act(first, "Override state")
    dashboard.choose("New state", "done")
    dashboard.field("Note").fill("Done by hand")
    dashboard.confirm("Override state")
    dashboard.act(second, "Start beside others in its folder")
    expect(dashboard.titles("Done")).to_have_text(["Second", "First"])
    dashboard.act(first, "Archive")
    expect(dashboard.task(first)).to_have_count(0)

    page.get_by_label("Search").fill(f"#{first}")
    dashboard.button("Search archived tasks").click()
    dashboard.act(first, "Unarchive")
    expect(page.get_by_text("No task matches")).to_be_visible()
    dashboard.button("Clear filters").first.click()
    expect(dashboard.titles("Done")).to_have_text(["Second", "First"])

    dashboard.visit(view="list", task=first, tab="history")
    expect(page.locator(".timeline")).to_contain_text(re.compile("Override → done by operator.*Done by hand"))
    dashboard.act(first, "Delete")
    dashboard.confirm("Delete")
    assert not world.store.tasks.find(first)


def test_the_form_picks_a_folder_shows_the_servers_refusal_and_edits_only_what_changed(
    world, dashboard, page
):
    (world.home / "code" / "shop").mkdir(parents=True)
    page.expected_errors.append("422")
    dashboard.open(view="list")
    page.keyboard.press("n")
    page.keyboard.type("Tidy up")
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_have_count(0)
    page.keyboard.press("n")
    for name in ("Browse", "code", "shop"):
        dashboard.button(name).click()
    page.get_by_text("What it may do").click()
    dashboard.field("Reach any host").check()
    dashboard.field("Delete files").uncheck()
    expect(page.get_by_text("What it may do")).to_contain_text("read, edit, run commands, use the network")
    dashboard.field("Repeat").fill("now and then")
    dashboard.button("Add task").click()
    expect(page.get_by_role("alert")).to_contain_text("now and then")
    dashboard.field("Repeat").fill("")
    dashboard.choose("Start", "manual")
    dashboard.confirm("Add task")
    id = dashboard.newest()
    task = world.task(id)
    assert (task.prompt, task.dir) == ("Tidy up", str(world.home / "code/shop"))
    assert (task.add_caps, task.remove_caps) == ("net_full", "delete_files")

    dashboard.act(id, "Edit")
    dashboard.field("Title").fill("Tidy the shop")
    world.core.intake.edit(id, {"priority": 1})
    dashboard.confirm("Save")
    assert (world.task(id).title, world.task(id).priority) == ("Tidy the shop", 1)


def test_a_long_list_and_a_long_conversation_are_drawn_only_near_the_reader(world, dashboard, page):
    with world.store.write():
        first, *_, last = [add(world, f"Task {number}") for number in range(1, 301)]
        for number in range(1, 1001):
            world.store.transcript.append(first, "text", text=f"Entry {number}")

    def scroll_until(pane, far, wanted):
        until(lambda: pane.evaluate("(pane, top) => { pane.scrollTop = top }", far) or wanted.is_visible())

    dashboard.open(view="list")
    scroll_until(page.locator(".list"), 1e6, dashboard.task(last))
    expect(dashboard.task(first)).to_have_count(0)
    world.core.intake.edit(first, {"title": "Renamed out of sight"})
    scroll_until(page.locator(".list"), 0, page.get_by_text("Renamed out of sight"))

    page.get_by_text("Renamed out of sight").click()
    expect(page.get_by_text("Entry 1000")).to_be_in_viewport()
    scroll_until(dashboard.region("Conversation"), -1e6, page.get_by_text("Entry 1", exact=True))
    expect(page.get_by_text("Entry 1000")).to_have_count(0)
    assert page.locator(".entry").count() < 300
