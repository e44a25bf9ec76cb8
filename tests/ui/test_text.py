"""What agents and projects write is shown, and never run, loaded or disguised."""

from playwright.sync_api import expect

from sparetime.context.scaffold import scaffold
from sparetime.queue.drafts import Draft
from tests.support.world import report, say, script, write
from tests.ui.dashboard import asking

# It has no slash and no comma, so that it can be a file's name and a tag too.
MARKUP = "<img src=x class=planted onerror=alert(1)>"


def test_markup_stays_text_in_every_field_down_to_a_rule_that_is_revoked(world, served, dashboard, page):
    shop = world.repo(MARKUP)
    scaffold(shop)
    told = report(MARKUP, learned=[MARKUP], attention=[MARKUP])
    prompt = script(write(MARKUP, MARKUP), asking(f"git add '{MARKUP}'"), told, say(MARKUP), about=MARKUP)
    settings = {
        "tags": [MARKUP],
        "check": f"echo '{MARKUP}'",
        "start": "now",
        "due": world.core.now(),
    }
    draft = Draft(str(shop), prompt, **settings)
    id = world.core.intake.add(draft, source=MARKUP, agent=MARKUP, type=MARKUP).task.id

    def shows_it(selector, **route):
        dashboard.visit(**route)
        expect(page.locator(f"{selector}:visible", has_text=MARKUP).first).to_be_visible()
        expect(page.locator(".planted")).to_have_count(0)

    dashboard.open()
    shows_it(".exact")
    dashboard.button("Always allow").click()
    world.reaches(id, "done")
    served.post(f"/api/tasks/{id}/quarantine", {"note": MARKUP})
    for view, selector in {
        "home": ".note",
        "list": ".chip",
        "board": ".title",
        "cards": ".entry.text",
        "calendar": ".occurrence",
        "logs": ".log-line",
        "memory": ".remembered",
    }.items():
        shows_it(selector, view=view)
    for tab, selector in {
        "conversation": ".said",
        "changes": ".code-line",
        "checks": ".output",
        "history": ".timeline",
        "context": ".report",
        "details": ".details",
        "raw": ".output",
    }.items():
        shows_it(selector, task=id, tab=tab)
    shows_it(".handoff", task=id)
    (shop / MARKUP).write_text(MARKUP)
    shows_it(".code-line", view="files", file=MARKUP)

    dashboard.visit(view="memory")
    expect(dashboard.region("Always allowed")).to_contain_text(f"git add '{MARKUP}'")
    dashboard.button("Revoke").click()
    expect(page.get_by_role("heading", name="Always allowed")).to_have_text("Always allowed 0")
    assert served.get("/api/rules") == []


def test_markdown_loads_nothing_and_links_only_to_the_web(world, served, dashboard, page):
    id = int(served.add(world.folder())["id"])
    text = (
        "![chart](http://127.0.0.1:{port}/spy.png) [run](javascript:alert(1)) [docs](https://example.com/a)"
    )
    world.store.transcript.append(id, "text", text=text.format(port=served.port) + "\n\n<script>1</script>")
    dashboard.open(task=id)

    said = page.locator(".entry.text")
    expect(said.locator("a[href]")).to_have_text(["Image: chart", "docs"])
    expect(said.locator("a[href]").last).to_have_attribute("rel", "noopener noreferrer")
    expect(said).to_contain_text("<script>1</script>")
    expect(said.locator("img, script")).to_have_count(0)


def test_an_ask_shows_the_characters_that_a_reader_could_not_see(world, served, dashboard, page):
    command = "git add .\u200b # \u202eefas\u202c\n\ntrue\u00a0x  y"
    id = served.add(world.repo(), script(asking(command)), start="now")["id"]
    dashboard.open()

    expect(page.locator(".exact mark")).to_have_text(["U+200B", "U+202E", "U+202C", "U+00A0"])
    assert page.locator(".exact").inner_text() == "git add .U+200B # U+202EefasU+202C\n\ntrueU+00A0x  y"
    page.get_by_label("Add a note, or say why not").fill("That looks odd")
    page.keyboard.press("Enter")
    world.reaches(id, "done")
    assert "refused this. That looks odd" in world.heard()
