"""Reading a diff, and commenting on it."""

import pytest
from playwright.sync_api import expect

from sparetime.demo.scripts import verdict
from tests.support.browser import accessibility_faults
from tests.support.world import bash, report, script
from tests.ui.dashboard import finished, shell_writes, writing

CART = 'def total(items):\n    """The sum,\n    in cents."""\n    return int(sum(items))\n'
MENDED = CART.replace("int(", "round(")


def line(file, name):
    return file.get_by_role("button", name=f"Comment on {name}", exact=True)


def test_comments_survive_a_reload_go_as_one_follow_up_and_only_the_answer_is_left_to_read(
    world, served, dashboard, page
):
    shop = world.repo(files={"cart.py": CART, "notes.md": "One\nTwo\n"})
    id = finished(served, shop, {"cart.py": MENDED, "notes.md": "Two\n```\n", "uv.lock": "pinned\n"})
    dashboard.open(task=id, tab="changes", review=1)
    cart, notes = dashboard.file("cart.py"), dashboard.file("notes.md")

    expect(cart.locator(".code-pair").last.locator(".edited")).to_have_text(["int", "round"])
    expect(cart.locator(".is-keyword").first).to_have_text("def")
    expect(cart.locator(".is-literal").last).to_have_text('    in cents."""')
    expect(dashboard.file("uv.lock")).to_contain_text("generated")
    expect(page.get_by_text("pinned")).to_have_count(0)
    page.get_by_role("navigation", name="Changed files").get_by_text("uv.lock").click()
    expect(page.get_by_text("pinned")).to_be_in_viewport()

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
    expect(page.locator(".file")).to_have_count(1)
    expect(notes.locator(".code-line.added")).to_have_text(["One"])
    dashboard.button("All changes").click()
    expect(page.locator(".file")).to_have_count(3)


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


def test_a_large_diff_is_read_a_file_at_a_time_and_a_huge_file_is_named_but_not_sent(
    world, served, dashboard, page
):
    make = "for n in $(seq 10 49); do seq 200 > part$n.txt; done; seq 900000 > table.csv"
    id = served.add(world.repo(), script(bash(make), report("Made.")), start="now")["id"]
    world.reaches(id, "done")
    asked = []
    page.on("request", lambda request: "/patch" in request.url and asked.append(request.url))
    dashboard.open(task=id, tab="changes")

    expect(dashboard.file("part10.txt").locator(".code-line").first).to_have_text("1")
    page.get_by_text("41 files changed").click()
    page.get_by_role("navigation", name="Changed files").get_by_text("table.csv").click()
    expect(page.get_by_text("This change is too large to show")).to_be_in_viewport()
    assert len(asked) < 8


def test_each_odd_change_is_shown_for_what_it_is(world, served, dashboard, page):
    files = {
        "dos.txt": "a\r\n",
        "old.py": "import math\n" + CART,
        "plan": "A file\n",
        "run.sh": "true\n",
        "q.sql": "-- a\n",
    }
    written = {
        "dos.txt": "a\n",
        'né "w*.py': "import math\n" + MENDED,
        "plan/b": "Inside\n",
        "q.sql": "++ b\n",
    }
    steps = bash("rm plan old.py; mkdir plan; chmod +x run.sh"), shell_writes(written), report("Done.")
    id = served.add(world.repo(files=files), script(*steps), start="now")["id"]
    world.reaches(id, "done")
    dashboard.open(task=id, tab="changes")
    dashboard.button("Show in one column").click()

    for path, lines in {
        "dos.txt": ["aU+000D", "a"],
        "plan": ["A file"],
        "q.sql": ["-- a", "++ b"],
        "run.sh": ["It is now executable"],
    }.items():
        expect(dashboard.file(path).locator(".code-line")).to_have_text(lines)
    expect(dashboard.file('né "w*.py')).to_contain_text("renamed from old.py")
    expect(dashboard.file('né "w*.py').locator(".code-line.added")).to_have_count(1)
    expect(page.get_by_text("import math")).to_have_count(0)
    dashboard.button("Show the whole file").click()
    expect(page.get_by_text("import math")).to_be_visible()


def test_the_second_opinion_comes_first_and_a_finding_is_sent_back_from_its_line(
    world, served, dashboard, page
):
    shop = world.repo(files={"cart.py": CART})
    id = served.add(shop, writing({"cart.py": MENDED}, "Round"), second_opinion=True)["id"]
    world.model.scripts[f"verdict on task {id}."] = [
        verdict("One doubt.", ("cart.py", 4, "Halves go to even."))
    ]
    served.post(f"/api/tasks/{id}/start")
    world.reaches(id, "done")
    dashboard.open()
    expect(dashboard.task(id)).to_contain_text("open findings")
    dashboard.button("Review 1 change").click()

    expect(page.locator(".task .padded > *").first).to_contain_text("One doubt.")
    expect(dashboard.file("cart.py").locator(".code-pair + .comment")).to_contain_text("Halves go to even.")
    assert accessibility_faults(page) == []
    dashboard.button("Add to my comments").click()
    dashboard.button("Send 1 comment").click()
    expect(dashboard.toast()).to_have_text(f"Sent to task {id}.")
    sent = served.get(f"/api/tasks/{id}/messages")[-1]["text"]
    assert (
        sent == "In `cart.py`, line 4:\n\n```diff\n+    return round(sum(items))\n```\n\nHalves go to even."
    )
