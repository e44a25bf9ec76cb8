import pytest
from playwright.sync_api import expect

from sparetime.tasks.drafts import Draft


@pytest.fixture(autouse=True)
def board(world, dashboard):
    for title, state in (("A", "pending"), ("B", "pending"), ("C", "proposed")):
        world.store.add(Draft(str(world.folder()), title, start="manual"), state=state)
    dashboard.open(view="board")


def test_dragging_approves_reorders_and_starts(world, dashboard):
    line = dashboard.titles("Pending")

    dashboard.task(3).drag_to(dashboard.region("Done"))
    dashboard.task(3).drag_to(dashboard.region("Pending"))
    expect(line).to_have_text(["A", "B", "C"])

    dashboard.task(3).drag_to(dashboard.task(1), target_position={"x": 60, "y": 10})
    expect(line).to_have_text(["C", "A", "B"])
    bottom = dashboard.task(2).bounding_box()["height"] - 10
    dashboard.task(1).drag_to(dashboard.task(2), target_position={"x": 60, "y": bottom})
    expect(line).to_have_text(["C", "B", "A"])

    dashboard.task(2).drag_to(dashboard.region("Running"))
    expect(dashboard.titles("Done")).to_have_text(["B"])
    assert [world.task(id).state for id in (1, 3)] == ["pending", "pending"]


def test_the_keyboard_does_the_same_and_the_focus_follows_the_tile(dashboard, page):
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
    expect(dashboard.region("Task 3")).to_be_focused()
    page.keyboard.press("Escape")
    expect(tile).to_be_focused()
