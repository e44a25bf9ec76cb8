"""`ui()`: the dashboard's views in a frame, where a person can answer and the page's script cannot."""

import re
from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.pages.tab import LATER, Tab
from tests.support.browser import accessibility_faults, watched_page
from tests.support.world import say, script, write

EMBED = """const frame = document.querySelector("iframe")
  ?? document.body.appendChild(document.createElement("iframe"));
Object.assign(frame, { width: 1100, height: 700 });
await new Promise(async (onload) => Object.assign(frame, { onload, src: await t.ui(options) }));
return frame.src"""


def embed(tab, **options):
    tab.frame_url = tab.js(EMBED, options=options)
    return tab.page.frame_locator("iframe")


def test_each_view_shows_the_apps_tasks_alone_in_the_parents_theme(tab):
    tab.served.add(tab.world.folder("elsewhere"), "From elsewhere")
    tab.js("await t.create({prompt: 'Water the plants', due: Date.now() + 600_000})")
    for view in ("calendar", "board", "cards", "list"):
        frame = embed(tab, view=view)
        expect(frame.locator("nav a[aria-current=true]")).to_have_text(re.compile(view, re.IGNORECASE))
        if view != "cards":  # which are for conversations that have begun
            expect(frame.get_by_text("Water the plants").first).to_be_visible()
        expect(frame.get_by_text("From elsewhere")).to_have_count(0)

    expect(frame.locator(".sparetime")).to_have_attribute("data-theme", "light")
    tab.js("document.documentElement.dataset.theme = 'dark'")
    expect(frame.locator(".sparetime")).to_have_attribute("data-theme", "dark")

    # A page can write the frame's address itself, and gains nothing by it.
    tab.js("document.querySelector('iframe').src = url", url=re.sub("project=[^&]*", "", tab.frame_url))
    expect(frame.get_by_role("alert")).to_contain_text("sparetime page --all")
    expect(embed(tab.open("--all"), scope="all").get_by_text("From elsewhere")).to_be_visible()


def test_a_person_answers_in_the_frame_and_the_script_cannot(tab, browser):
    id = tab.create(script(write(tab.folder / "note.txt", "hello"), say("Written")))
    tab.reaches(id, "needs_attention")
    frame = embed(tab, task=f"pending:{id}")
    allow = frame.get_by_role("button", name=re.compile("^Allow")).first
    expect(allow).to_be_visible()

    person_key = urlsplit(tab.url).path.split("/")[2]
    tab.page.expected_errors.append("CORS")
    readable = tab.js(
        """const frame = document.querySelector("iframe"), key = location.pathname.split("/")[1];
        const post = { method: "POST", body: '{"decision": "allow"}', credentials: "include" };
        const headers = { Authorization: `Bearer ${key}`, "Content-Type": "application/json" };
        for (const origin of [location.origin, new URL(frame.src).origin, dashboard])
          for (const init of [{ ...post, headers }, { ...post, mode: "no-cors" }])
            await fetch(`${origin}/api/tasks/${id}/answer`, init).catch(() => {});
        frame.contentWindow.postMessage({ type: "answer", id, decision: "allow" }, "*");
        return JSON.stringify([frame.contentDocument, frame.src, location, document.referrer, document.cookie,
          localStorage, sessionStorage, name, performance.getEntries(), document.documentElement.outerHTML,
          navigation.entries().map((entry) => entry.url), navigation.activation?.from?.url])""",
        id=id,
        dashboard=tab.served.url,
    )
    assert person_key not in readable
    assert tab.page.context.cookies() == []
    allow.focus()  # as a page might steer a person's typing into the frame
    tab.page.keyboard.press("Enter")
    with tab.served.client() as http:
        page_key = urlsplit(tab.page.url).path.split("/")[1]
        api = f"http://{urlsplit(tab.frame_url).netloc}/api/tasks/{id}"
        for key, route, status in ((page_key, "answer", 401), (person_key, "erase", 404)):
            assert (
                http.post(f"{api}/{route}", headers={"Authorization": f"Bearer {key}"}).status_code == status
            )

    with watched_page(browser) as stranger:  # who has only the address that the script can see
        stranger.expected_errors.append("401")
        stranger.goto(tab.page.url)
        refused = embed(Tab(tab.served, stranger, tab.folder.name), task=id)
        expect(refused.get_by_role("alert")).to_contain_text("sparetime page FILE")

    assert tab.world.store.asks.waiting(int(id))
    allow.click()
    assert tab.settled(id)["outcome"] == "done"
    assert (tab.folder / "note.txt").read_text() == "hello"


def test_the_shipped_example_adds_shows_and_opens_a_task(tab):
    tab.file.write_text(tab.world.cli("page", "--print", "example").stdout)
    page = tab.page
    page.reload()
    tab.create("For later", due=LATER)
    page.get_by_label("Task", exact=True).fill("Say <img src=x> hello")
    page.get_by_role("button", name="Add").click()
    expect(page.get_by_role("status")).to_have_text("Say <img src=x> hello: done")
    assert accessibility_faults(page) == []

    page.locator("li.unread button").click()
    expect(page.locator("li.unread")).to_have_count(0)
    expect(page.frame_locator("iframe").get_by_role("heading", name="Say <img src=x> hello")).to_be_visible()
