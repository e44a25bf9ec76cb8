"""The views inside someone else's page."""

import subprocess
from pathlib import Path

from playwright.sync_api import expect

UI = Path(__file__).parents[2] / "ui"
STATIC = UI.parent / "src/sparetime/web/static"
HOST_PAGE = """<!doctype html><link rel="icon" href="data:,">
<style>body { color: red; font-size: 40px } button { display: none }</style>
<input id="theirs"><div id="slot" style="height: 600px"></div>"""
MOUNT = """async ([css, project]) => {
    const { mount } = await import("/mount.js");
    const shadow = slot.attachShadow({ mode: "open" });
    shadow.appendChild(document.createElement("style")).textContent = css;
    const transport = {
        request: (method, path, body) => relay(method, path, body ?? null),
        stream(listener) {
            window.listener = listener;
            listener.open();
            return () => delete window.listener;
        },
    };
    const offered = { views: ["list", "board"], actions: ["cancel"] };
    window.handle = mount(shadow, { transport, project, theme: "light", ...offered });
}"""
PROXY = "/api/plugins/task-queue/rpc"
PLUG_IN = """async ([token, path]) => {
    localStorage.setItem("auth-token", token);
    const onContextChange = (listener) => { window.changed = listener };
    const { mount } = await import("/plugin.js");
    mount(slot, { context: { theme: "dark", project: { path } }, onContextChange });
}"""


def bundled(entry):
    command = [UI / "node_modules/.bin/esbuild", entry, "--bundle", "--format=esm"]
    return subprocess.run(command, cwd=UI, check=True, capture_output=True, text=True).stdout


def test_the_views_work_in_a_shadow_root_over_another_transport(world, served, page):
    ours = served.add(world.folder("shop"), "Ours")["id"]
    served.add(world.folder("other"), "Not ours")
    host = f"{served.url}/host"
    page.route(host, lambda route: route.fulfill(body=HOST_PAGE, content_type="text/html"))
    page.route(
        "**/mount.js",
        lambda route: route.fulfill(body=bundled("src/mount.tsx"), content_type="text/javascript"),
    )
    page.expose_function("relay", served.call)
    page.goto(host)
    page.evaluate(MOUNT, [bundled("src/styles/index.css"), str(world.folder("shop"))])

    expect(page.locator(".title")).to_have_text(["Ours"])
    expect(page.locator(".title")).to_have_css("font-size", "13px")
    expect(page.get_by_role("navigation", name="Views").get_by_role("link")).to_have_text(["List", "Board"])
    page.evaluate("handle.setTheme('dark')")
    expect(page.locator(".sparetime")).to_have_css("color-scheme", "dark")
    expect(page.locator("body")).to_have_css("color-scheme", "normal")

    served.add(world.folder("shop"), "Ours too")
    page.evaluate("listener.message('tasks')")
    page.get_by_role("link", name="Ours too").click()
    expect(page.locator(".task .bar .state")).to_be_visible()
    page.keyboard.press(".")
    expect(page.get_by_role("menuitem")).to_have_text(["Cancel"])
    page.keyboard.press("Enter")
    expect(page.locator(".task .bar .state")).to_have_text("Cancelled")

    page.evaluate("(id) => handle.openTask(id)", ours)
    page.locator("#theirs").press("Escape")
    expect(page.get_by_role("heading", name=f"Ours #{ours}")).to_be_visible()
    assert page.url == host
    page.evaluate("handle.unmount()")
    assert page.evaluate("[window.listener, slot.shadowRoot.querySelector('.sparetime')]") == [None, None]


def test_in_cloudcli_a_new_task_starts_in_the_project_that_is_chosen_there(world, served, page):
    host = f"{served.url}/host"
    page.route(host, lambda route: route.fulfill(body=HOST_PAGE, content_type="text/html"))
    page.route("**/plugin.js", lambda route: route.fulfill(path=STATIC / "plugin.js"))
    page.route(f"**{PROXY}/**", lambda route: route.continue_(url=route.request.url.replace(PROXY, "")))
    page.goto(host)
    page.evaluate(PLUG_IN, [served.token, str(world.folder("shop"))])
    folder = page.get_by_role("dialog").get_by_label("Folder")

    page.get_by_role("button", name="New task").first.click()
    expect(folder).to_have_value(str(world.folder("shop")))
    page.keyboard.type("Half a thought")
    page.keyboard.press("Escape")
    page.evaluate("(path) => changed({ theme: 'dark', project: { path } })", str(world.folder("blog")))
    page.get_by_role("button", name="New task").first.click()
    expect(folder).to_have_value(str(world.folder("blog")))
    page.goto("about:blank")
