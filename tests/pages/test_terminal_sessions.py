"""Conversations from Claude Code itself, as a page, the dashboard and the command line see them."""

from tests.pages.tab import held
from tests.pages.terminal import converse, interactive, transcript_of
from tests.support.world import bash, say, script, until


def allow_bash(folder):
    (folder / ".claude").mkdir()
    (folder / ".claude/settings.json").write_text('{"permissions": {"allow": ["Bash"]}}')


def test_a_new_transcript_reaches_a_watcher_as_a_task_with_its_conversation(tab):
    tab.js("window.rows = []; t.watch((all) => { rows = all })")
    prompt = script(bash("echo looked"), say("Seen it"), about="Look around")
    session = converse(tab.world, tab.folder, prompt)
    row = tab.js(
        "return until(() => rows.find((row) => row.last_reply === 'Seen it' && row.status === 'done'))"
    )

    assert (row["key"], row["entry_id"], row["project"]) == (session, "", str(tab.folder))
    assert (row["title"], row["title_source"], row["entrypoint"]) == ("Look around", "message", "sdk-cli")
    [message] = tab.call("messages", session)
    assert (message["body"], message["kind"], message["turn"], row["unread"]) == (prompt, "chat", "idle", 1)
    asked, answered = tab.call("transcript", session)
    assert (asked["uuid"], answered["text"]) == (message["anchor"], "Seen it")
    assert answered["segments"][0]["output"] == "looked"
    assert row["id"] not in [each["id"] for each in tab.world.json("ls")]
    assert row["id"] in [each["id"] for each in tab.world.json("ls", "--sessions")]

    entries = tab.served.get(f"/api/tasks/{session}/conversation")["entries"]
    assert [entry["kind"] for entry in entries] == ["prompt", "tool", "tool_result", "text"]
    earlier = tab.served.get(f"/api/tasks/{session}/conversation", limit=1, before=entries[-1]["id"])
    assert earlier == {"entries": [entries[2]], "more": True}
    assert tab.served.get("/api/unread", id=session) == {"unread": {row["id"]: 1}}
    tab.served.post(f"/api/tasks/{session}/read")

    tab.call("delete", session)
    converse(tab.world, tab.folder, script(say("never", status=400), about="Again"), resume=session)
    row = tab.js("return until(() => rows.find((row) => row.status === 'blocked'))")
    assert (row["key"], row["message_count"], row["unread"], row["outcome"]) == (session, 2, 1, "failed")


def test_a_follow_up_waits_for_the_terminal_to_close_and_then_asks(tab):
    world = tab.world
    allow_bash(tab.folder)
    with interactive(world, tab.folder, held("gate")) as terminal:
        session = terminal.session_id
        assert tab.reaches(session, "in_progress")["entrypoint"] == "cli"
        assert tab.refusal("cancel", session)["status"] == 409
        for verb in ("cancel", "archive"):
            assert "Press Esc there" in world.cli(verb, session, code=1).stderr
        assert "cancel" not in [each.kind for each in world.store.history.of_task(world.task(session).id)]
        tab.release("gate")
        tab.reaches(session, "done")
        terminal.type("/rename My own name")
        until(lambda: tab.call("get", session)["title_source"] == "renamed")

        tab.reaches(session, "done")
        world.cli("send", session, script(bash("touch followed"), say("Followed"), about="Go on"))
        assert "open in a terminal" in world.json("show", session)["waiting_for"]
        assert tab.finish("Others go ahead")["outcome"] == "done"
        row = tab.call("get", session)
        assert (row["status"], row["title"]) == ("queued", "My own name")
        tab.served.post(f"/api/tasks/{session}/erase", {"confirm": True}, 409)
        before = transcript_of(world, session).read_bytes()

    assert tab.reaches(session, "needs_attention")["attention"]["tool"] == "Bash"
    world.cli("answer", session, "--allow")
    row = tab.reaches(session, "done")
    assert [(each["message_id"], each["kind"]) for each in row["messages"]] == [
        ("MSG-002", "scheduled"),
        ("MSG-001", "chat"),
    ]
    turns = [turn["text"].partition("\n")[0] for turn in tab.call("transcript", session)]
    assert turns == ["gate", "released", "Go on", "Followed"]
    assert "gate.reached" in world.heard()
    assert "Sparetime context" not in world.heard()
    assert transcript_of(world, session).read_bytes().startswith(before)
    assert len(tab.call("list")) == 2
    assert "history.jsonl" in tab.served.post(f"/api/tasks/{session}/erase", {"confirm": True})["note"]


def test_a_follow_up_sent_in_mid_turn_leaves_the_terminal_alone_until_it_closes(tab):
    world = tab.world
    allow_bash(tab.folder)
    with interactive(world, tab.folder, held("turn")) as terminal:
        session = terminal.session_id
        tab.reaches(session, "in_progress")
        assert tab.call("send", session, script(say("Followed"), about="Go on"))["queued"]
        assert tab.call("get", session)["status"] == "queued"

        tab.release("turn")
        until(lambda: tab.call("transcript", session)[-1]["text"] == "released")
        row = tab.call("get", session)
        assert (row["status"], row["messages"][0]["state"]) == ("queued", "pending")
        assert not world.store.runs.of_task(int(row["id"]))

    assert tab.reaches(session, "done")["last_reply"] == "Followed"
    turns = [turn["text"].partition("\n")[0] for turn in tab.call("transcript", session)]
    assert turns == ["turn", "released", "Go on", "Followed"]


def test_a_conversation_that_a_task_takes_over_shows_once_and_can_be_erased(tab):
    world = tab.world
    session = converse(world, tab.folder, "Begun by hand")
    tab.reaches(session, "done")
    id = world.add(tab.folder, "Carried on", "--session-id", session, "--now")
    assert [row["id"] for row in tab.call("list")] == [id]
    world.reaches(id, "done")
    marker = converse(world, tab.folder, "Written later, so indexed later")
    tab.reaches(marker, "done")
    assert sorted(row["key"] for row in tab.call("list")) == sorted([session, marker])

    for key in (session, marker):
        tab.served.post(f"/api/tasks/{key}/erase", {}, 422)
        assert transcript_of(world, key)
        assert tab.served.post(f"/api/tasks/{key}/erase", {"confirm": True})["note"] == ""
        assert transcript_of(world, key) is None
    assert tab.call("list", {"archived": True}) == []
