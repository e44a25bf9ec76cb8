import pytest
from playwright.sync_api import expect

from sparetime.queue.drafts import Draft


@pytest.fixture
def tiles(world, dashboard):
    added = [
        world.core.intake.add(Draft(str(world.folder()), title, start="manual"), state=state)
        for title, state in (("A", "pending"), ("B", "pending"), ("C", "proposed"))
    ]
    dashboard.open(view="board")
    return [each.task.id for each in added]


def test_dragging_approves_reorders_and_starts(world, served, dashboard, page, tiles):
    a, b, c = tiles
    line = dashboard.titles("Pending")

    dashboard.task(c).drag_to(dashboard.region("Done"))
    dashboard.task(c).drag_to(dashboard.region("Pending"))
    expect(line).to_have_text(["A", "B", "C"])

    dashboard.task(c).drag_to(dashboard.task(a), target_position={"x": 60, "y": 10})
    expect(line).to_have_text(["C", "A", "B"])
    bottom = dashboard.task(b).bounding_box()["height"] - 10
    dashboard.task(a).drag_to(dashboard.task(b), target_position={"x": 60, "y": bottom})
    expect(line).to_have_text(["C", "B", "A"])

    served.call("PATCH", f"/api/tasks/{c}", {"priority": 1})
    expect(dashboard.task(c)).to_contain_text("P1")
    with page.expect_request("**/reorder") as sent:
        dashboard.task(a).drag_to(dashboard.task(c), target_position={"x": 60, "y": bottom})
    assert sent.value.post_data_json == {"after": str(c)}
    expect(dashboard.toast()).to_contain_text("Its priority changed from 3 to 1.")
    expect(line).to_have_text(["C", "A", "B"])
    served.call("PATCH", f"/api/tasks/{a}", {"start": "now", "due": "in 2 days"})
    expect(dashboard.task(a).locator(".chip").first).to_have_text("now")

    dashboard.task(b).drag_to(dashboard.region("Running"))
    expect(dashboard.titles("Done")).to_have_text(["B"])
    assert [world.task(id).state for id in (a, c)] == ["pending", "pending"]


def test_the_keyboard_does_the_same_and_the_focus_follows_the_tile(dashboard, page, tiles):
    line, tile = dashboard.titles("Pending"), page.get_by_role("link", name="C", exact=True)
    expect(tile).to_be_visible()

    page.keyboard.press("j")
    for key, order in (("Right", "ABC"), ("Up", "ACB"), ("Up", "CAB"), ("Down", "ACB")):
        page.keyboard.press(f"Shift+Arrow{key}")
        expect(line).to_have_text(list(order))
        expect(tile).to_be_focused()

    page.keyboard.press("Shift+ArrowRight")
    expect(dashboard.titles("Done")).to_have_text(["C"])
    expect(tile).to_be_focused()
    page.keyboard.press("Enter")
    expect(dashboard.region(f"Task {tiles[2]}")).to_be_focused()
    page.keyboard.press("Escape")
    expect(tile).to_be_focused()


def test_a_move_in_line_says_where_the_task_really_stands(world, served, dashboard, page):
    urgent = served.add(world.folder(), "Urgent", start="now", due="in 2 days")["id"]
    other, last = (served.add(world.folder(), title)["id"] for title in ("Other", "Last"))
    dashboard.open(view="board")

    dashboard.act(last, "Move to the front")
    expect(dashboard.toast()).to_contain_text(f"Task {urgent} starts now, so it stays ahead.")
    expect(dashboard.titles("Pending")).to_have_text(["Urgent", "Last", "Other"])
    dashboard.task(other).drag_to(dashboard.task(urgent), target_position={"x": 60, "y": 10})
    expect(dashboard.toast()).to_contain_text(f"Task {other} stays behind task {urgent}")

    served.post(f"/api/tasks/{urgent}/cancel")
    dashboard.act(last, "Move to the front")
    expect(dashboard.toast()).to_contain_text("others pass it while it waits for: Your start")
