"""Reading a diff, and commenting on it."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import accessibility_faults
from tests.support.world import report, script
from tests.ui.dashboard import finished, shell_writes

CART = 'def total(items):\n    """The sum,\n    in cents."""\n    return int(sum(items))\n'
MENDED = CART.replace("int(", "round(")


def line(file, name):
    return file.get_by_role("button", name=f"Comment on {name}", exact=True)


def test_comments_survive_a_reload_and_go_as_one_follow_up(world, served, dashboard, page):
    shop = world.repo(files={"cart.py": CART, "notes.md": "One\nTwo\n"})
    id = finished(served, shop, {"cart.py": MENDED, "notes.md": "Two\n```\n"})
    dashboard.open(task=id, tab="changes", review=1)
    cart, notes = dashboard.file("cart.py"), dashboard.file("notes.md")

    expect(cart.locator(".code-pair").last.locator(".edited")).to_have_text(["int", "round"])
    expect(cart.locator(".is-keyword").first).to_have_text("def")
    expect(cart.locator(".is-literal").last).to_have_text('    in cents."""')

    line(cart, "line 3").click()
    line(cart, "line 4").click()
    page.keyboard.type("Round half to even?")
    line(notes, "removed line 1").focus()
    for key in ("Enter", "Escape", "j", "j", "Enter"):
        page.keyboard.press(key)
    page.keyboard.type("Keep the first line.")
    assert accessibility_faults(page) == []

    page.reload()
    expect(page.get_by_label("Comment on cart.py, lines 3-4")).to_have_value("Round half to even?")
    page.get_by_label("Follow-up").fill(
        script(shell_writes({"notes.md": "One\nTwo\n```\n"}), report("Kept."))
    )
    dashboard.button("Send 2 comments").click()

    expect(page.locator(".report")).to_contain_text("Kept.")
    (message,) = served.get(f"/api/tasks/{id}/messages")
    assert message["text"].endswith(
        "In `cart.py`, lines 3-4:\n\n"
        '```diff\n     in cents."""\n-    return int(sum(items))\n+    return round(sum(items))\n```\n\n'
        "Round half to even?\n\n"
        "In `notes.md`, lines 1-2:\n\n````diff\n-One\n Two\n+```\n````\n\nKeep the first line."
    )
    assert "Round half to even?" in world.heard()
    expect(page.locator(".comment")).to_have_count(0)


@pytest.mark.phone
def test_a_range_is_commented_on_by_touch_in_one_column(world, served, dashboard, page):
    id = finished(served, world.repo(files={"cart.py": CART}), {"cart.py": MENDED})
    dashboard.open()
    dashboard.button("Review 1 change").tap()
    cart = dashboard.file("cart.py")
    line(cart, "line 2").tap()
    line(cart, "line 1").tap()
    page.get_by_label("Comment on cart.py, lines 1-2").fill("Add types.")
    expect(page.locator(".code-pair")).to_have_count(0)
    dashboard.button("Send 1 comment").tap()

    expect(dashboard.toast()).to_have_text(f"Sent to task {id}.")
    (message,) = served.get(f"/api/tasks/{id}/messages")
    assert message["text"].startswith("In `cart.py`, lines 1-2:\n\n```diff\n def total(items):\n")
