"""Work that the operator did not add: agents' tasks, terminal sessions, and other hosts."""

import pytest
from playwright.sync_api import expect

from tests.agent_tasks.kit import in_process, name_agents
from tests.pages.terminal import converse, transcript_of
from tests.support.browser import accessibility_faults
from tests.support.world import say, script, until


def test_an_agents_task_shows_its_handoff_and_is_amended_and_parked(world, dashboard, page):
    name_agents(world, research="craftsman", developer="craftsman")
    notes = world.home / ".claude/comms/notes.md"
    notes.parent.mkdir(parents=True, exist_ok=True)
    notes.write_text("Retries come too fast.")
    with in_process(world.queue(), "research") as research:
        research.submit(risk_level="high", context_refs=[str(notes), str(world.root / "secret.md")])
    id = dashboard.newest()
    dashboard.open(task=id)

    handoff = dashboard.region("Handoff")
    expect(handoff.locator("dd")).to_contain_text(["research", "developer", "fix", "High"])
    for name, shown in (("notes.md", "Retries come too fast."), ("secret.md", "No preview")):
        handoff.get_by_text(name).click()
        expect(handoff).to_contain_text(shown)
    dashboard.act(id, "Amend")
    dashboard.field("Amendment").fill("Cap the wait at a minute.")
    dashboard.confirm("Amend")
    expect(handoff).to_contain_text("Cap the wait at a minute.")
    assert accessibility_faults(page) == []

    dashboard.act(id, "Park")
    expect(dashboard.standing()).to_have_text("Unfinished")


def test_a_terminal_session_is_shown_when_asked_for_then_read_and_erased(world, dashboard, page):
    session = converse(world, world.folder(), script(say("Said in a terminal.")))
    transcript = transcript_of(world, session)
    dashboard.open(view="list", show="terminal")
    expect(page.locator(".row")).to_contain_text("1 unread")
    dashboard.choose("Show", "")
    expect(page.get_by_text("Nothing is queued")).to_be_visible()
    page.go_back()

    page.locator(".title").click()
    expect(page.locator(".entry.text")).to_have_text("Said in a terminal.")
    dashboard.button("Back").click()
    expect(page.locator(".row")).not_to_contain_text("unread")

    dashboard.act(dashboard.newest(terminal="true"), "Erase")
    assert transcript.exists()
    dashboard.confirm("Erase")
    expect(page.locator(".row")).to_have_count(0)
    assert not transcript.exists()


@pytest.mark.own_server
def test_home_lists_the_hosts_once_there_are_two_and_a_task_moves_between_them(world, dashboard, page):
    dashboard.open()
    hosts = page.get_by_role("list", name="Hosts").get_by_role("listitem")
    expect(dashboard.button("Pause queue")).to_be_visible()
    expect(hosts).to_have_count(0)

    world.env["SPARETIME_HOST"] = "desktop"
    world.start("run")
    until(lambda: len(dashboard.served.get("/api/status")["hosts"]) == 2)
    dashboard.button("Pause queue").click()

    expect(hosts.filter(has_text="0 of 2 slots in use")).to_have_count(2)
    expect(page.get_by_text("The queue is held")).to_be_visible()
    dashboard.button("Resume queue").click()
    expect(page.get_by_text("The queue is held")).to_be_hidden()

    dashboard.served.add(world.folder())
    dashboard.visit(task=1)
    dashboard.button("Move").click()
    dashboard.field("Host").fill("desktop")
    dashboard.confirm("Move")
    assert world.task(1).host == "desktop"
