"""The tab in the real CloudCLI. scripts/test-cloudcli runs it; its name keeps it out of a plain pytest."""

import json

import psutil
from playwright.sync_api import expect
from websockets.sync.client import connect

from tests.agent_tasks.cloudcli_host import CACHE, cloudcli, host_page
from tests.agent_tasks.kit import client, in_process
from tests.support.browser import chromium
from tests.support.world import bash, report, say, script, until

MARKUP = '<img src=x onerror="window.injected=1">'


def hand_over(world, research):
    """Returns the gated task, whose agent works until the file `go` exists."""
    (plan := world.home / ".claude" / "comms" / "retry-plan.md").parent.mkdir(parents=True, exist_ok=True)
    plan.write_text("# Retry plan\n\n1. Start at one second.\n2. Double each time, up to a minute.\n")
    work = script(
        bash("until [ -e go ]; do sleep 0.1; done", description="Wait for the go-ahead"),
        report("Retries now back off, from one second to a minute."),
        say("Retries now back off."),
        about="Sync retries hammer the server. Follow the plan.",
    )
    research.submit("auditor", task_type="audit", summary="Audit the token refresh path", priority="high")
    research.submit(task_type="build", summary=f"Escape {MARKUP} in titles")
    research.submit("sysadmin", task_type="deploy", summary="Roll out the sync worker")
    research.cancel_task(
        task_id=research.submit("auditor", task_type="review", summary="Review the old client")
    )
    return research.submit(
        summary="Back off between sync retries",
        description=work,
        risk_level="high",
        context_refs=[str(plan), "/srv/notes/outage.md"],
    )


def photograph(page, name):
    """In both of the host's themes."""
    page.mouse.move(0, 0)
    for theme in ("dark", "light"):
        page.evaluate("localStorage.removeItem('theme')")  # with no choice saved, it follows the system
        page.emulate_media(color_scheme=theme)
        expect(page.locator(".sparetime")).to_have_attribute("data-theme", theme)
        page.screenshot(path=CACHE / "screenshots" / f"{name}-{theme}.png", animations="disabled")


def test_the_operator_runs_the_queue_from_the_tab(world):
    folder = world.json("plugin", "install")["folder"]
    world.runner()
    with cloudcli(world) as host, in_process(world.core, "research") as research, chromium() as browser:
        id = world.task(hand_over(world, research)).id
        page, errors = host_page(browser), []
        page.on("pageerror", lambda error: errors.append(error))
        tab = host.open_tab(page)
        row = tab.locator(f'[data-task="{id}"]')

        expect(tab.get_by_role("region", name="developer").locator("[data-task]")).to_have_count(2)
        expect(tab.get_by_role("region", name="auditor").locator("[data-task]")).to_have_count(2)
        expect(tab.get_by_text(MARKUP)).to_be_visible()
        photograph(page, "list")
        for name, value, count in (("Agent", "auditor", 2), ("Type", "deploy", 1), ("State", "proposed", 2)):
            tab.get_by_label(name, exact=True).select_option(value)
            expect(tab.locator("[data-task]")).to_have_count(count)
            tab.get_by_label(name, exact=True).select_option("")

        research.submit("research", task_type="research", summary="Compare jitter strategies")
        expect(tab.get_by_role("region", name="research")).to_contain_text("Compare jitter strategies")

        row.get_by_role("link").click()
        detail = tab.get_by_role("region", name=f"Task {id}")
        tab.get_by_label("Handoff").get_by_text("retry-plan.md").click()
        expect(tab.get_by_text("Double each time").first).to_be_visible()
        photograph(page, "proposed")
        detail.get_by_role("button", name="Approve").click()
        world.reaches(id, "pending")
        detail.get_by_role("button", name="Start now").click()
        expect(detail.locator("summary").filter(has_text="Bash")).to_be_visible()
        until(lambda: world.agents("sleep"))
        photograph(page, "running")
        (world.root / "developer" / "go").touch()
        expect(tab.get_by_text("Retries now back off.", exact=True)).to_be_visible()
        world.reaches(id, "done")
        tab.get_by_role("button", name="History").click()
        photograph(page, "history")
        tab.get_by_role("button", name="Back").click()

        audit = research.list_tasks(task_type="audit")[0]["id"]
        tab.get_by_role("button", name=f"Actions for task {world.task(audit).id}").click()
        tab.get_by_role("menuitem", name="Quarantine").click()
        photograph(page, "confirm")
        tab.get_by_role("dialog").get_by_role("button", name="Quarantine").click()
        until(lambda: world.task(audit).quarantined)
        tab.get_by_label("Show", exact=True).select_option("quarantined")
        expect(tab.locator("[data-task]")).to_have_count(1)
        photograph(page, "quarantine")
        tab.get_by_role("button", name="Restore").click()
        until(lambda: not world.task(audit).quarantined)
        expect(tab.locator("[data-task]")).to_have_count(0)

        check_styles_stay_apart(page, tab)
        check_the_hosts_proxies(host)
        assert (errors, page.evaluate("window.injected")) == ([], None)
    until(lambda: not any(folder == (each.info["cwd"] or "") for each in psutil.process_iter(["cwd"])))


def check_styles_stay_apart(page, tab):
    looks = (
        "e => ['color', 'fontSize', 'letterSpacing', 'textTransform'].map(name => getComputedStyle(e)[name])"
    )
    ours = tab.get_by_role("button", name="New task").first
    before = ours.evaluate(looks)
    page.add_style_tag(content="body, button { color: red; letter-spacing: 1px; text-transform: uppercase }")
    assert ours.evaluate(looks) == before

    sheets = page.evaluate("document.styleSheets.length")
    page.get_by_role("tab", name="Chat").click()
    expect(tab).to_have_count(0)
    assert page.evaluate("document.styleSheets.length") == sheets


def check_the_hosts_proxies(host):
    with (
        client(host.url, authorization=f"Bearer {host.token}") as http,
        connect(f"ws{host.url[4:]}/plugin-ws/task-queue?token={host.token}", proxy=None) as socket,
    ):
        assert json.loads(socket.recv(30))["type"] == "connected"
        [task] = http.get("/api/plugins/task-queue/rpc/tasks?agent=sysadmin").json()["tasks"]
        assert http.post(f"/api/plugins/task-queue/rpc/tasks/{task['id']}/approve").json()["ok"]
        assert json.loads(socket.recv(30))["type"] == "tasks"
