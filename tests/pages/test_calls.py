"""Each call of `fused.tasks`, in Chromium, with the real Claude Code."""

import json
import re
from importlib.resources import files

from tests.pages.tab import LATER
from tests.pages.terminal import transcript_of
from tests.support.world import bash, say, script, until, write

DECLARED = (files("sparetime.pages") / "kit/fused.d.ts").read_text()
CONSTANT = {"prs", "repo", "bot", "entry_origin", "bound_draft", "canvas", "draft", "background_jobs"}


def declared(interface):
    body = re.search(rf"interface {interface} {{(.*?)\n}}", DECLARED, re.DOTALL)[1]
    return set(re.findall(r"^  (?:readonly )?(\w+)[:(]", body, re.MULTILINE))


def test_the_runtime_is_there_before_the_page_and_has_what_is_declared(tab):
    assert tab.js("return [early, fused === sparetime, document.compatMode]") == ["local", True, "CSS1Compat"]
    assert set(tab.js("return Object.keys(t)")) == declared("Tasks")
    id = tab.create(due=LATER)
    assert set(tab.js("return Object.keys(handles[id])", id=id)) == declared("Handle")
    row = tab.call("get", id)
    assert row.keys() == declared("Task") | CONSTANT | {"folder_missing"}
    assert row["messages"][0].keys() == declared("TaskMessage")


def test_a_task_is_created_read_followed_up_and_filed(tab):
    prompt = script(bash("echo looked"), say("All <b>tidy</b>\nin two lines"), about="Tidy up")
    row = tab.finish(prompt, title="Mine", model="sonnet", effort="low")
    key, task = row["key"], tab.world.task(row["id"])

    assert (task.start, task.mode, task.level, task.in_place) == ("now", "ask", "craftsman", True)
    assert (key, row["entry_id"], row["task_id"]) == (
        task.conversation.session_id,
        str(task.id),
        f"TASK-{task.id:03}",
    )
    assert (row["status"], row["outcome"], row["live"], row["failed"]) == ("done", "done", False, False)
    assert (row["title"], row["title_source"], row["model"], row["effort"]) == (
        "Mine",
        "user",
        "sonnet",
        "low",
    )
    assert (row["project"], row["target"]) == (str(tab.folder), str(tab.file))
    assert (row["last_reply"], row["result"]) == ("All <b>tidy</b>", "All <b>tidy</b>\nin two lines")
    assert row["cost_usd"] == task.cost_usd > 0
    assert row["last_message"]["text"] == prompt
    assert str(tab.file) in tab.world.heard()
    assert f'"customTitle":"Task {task.id}: Mine"' in transcript_of(tab.world, key).read_text()
    assert tab.call("list") == [row] == [tab.call("get", key)]

    tab.call("settings", key, {"effort": "high"})
    assert (tab.world.task(key).model, tab.world.task(key).effort) == ("sonnet", "high")
    assert tab.call("send", key, script(say("Again"), about="Once more")) == {"queued": False, "key": key}
    row = tab.settled(row["id"])
    second, first = messages = tab.call("messages", key)
    assert messages == row["messages"]
    assert [(each["message_id"], each["state"], each["turn"]) for each in messages] == [
        ("MSG-002", "sent", "done"),
        ("MSG-001", "sent", "done"),
    ]

    turns = tab.call("transcript", key)
    assert [turn["role"] for turn in turns] == ["user", "assistant", "user", "assistant"]
    assert [turns[0]["uuid"], turns[2]["uuid"]] == [first["anchor"], second["anchor"]]
    assert (turns[0]["text"], turns[3]["text"]) == (prompt, "Again")
    tool = turns[1]["segments"][0]
    assert (tool["name"], tool["status"], tool["output"]) == ("Bash", "ok", "looked")
    assert tab.call("export", key).startswith("# Mine\n\n## You\n\nTidy up")
    exported = json.loads(tab.call("export", key, {"format": "json"}))
    about = {"key": key, "session_id": key, "title": "Mine", "target": str(tab.file), "backend": "claude"}
    assert exported == about | {"turns": turns}

    assert row["unread"] == 2
    tab.call("markRead", key, "MSG-001")
    assert [each["unread"] for each in tab.call("messages", key)] == [True, False]
    tab.call("markRead", key)
    assert tab.call("get", key)["unread"] == 0

    tab.call("archive", key)
    assert tab.call("list") == []
    assert (
        tab.call("list", {"archived": True})
        == tab.call("list", {"status": ["archived"]})
        == [tab.call("get", key)]
    )
    tab.call("unarchive", key)
    assert [each["status"] for each in tab.call("list")] == ["done"]

    tab.call("delete", key)
    assert (tab.call("get", key), tab.call("list", {"archived": True})) == (None, [])
    assert tab.world.entries(task.id, "prompt")
    tab.call("send", key, "Come back")
    assert tab.settled(row["id"])["message_count"] == 3


def test_bad_calls_are_refused_with_the_status_that_pages_know(tab):
    waiting = tab.create(due=LATER)
    bad_specs = [
        {},
        {"prompt": " "},
        {"prompt": 7},
        *(
            {"prompt": "x"} | each
            for each in ({"permissionMode": "bypassPermissions"}, {"target": "missing"})
        ),
        *({"prompt": "x"} | each for each in ({"due": "soon"}, {"queue": "no"}, {"backend": "codex"})),
        *({"prompt": "x"} | each for each in ({"model": "a b"}, {"title": 7}, {"priority": 9})),
    ]
    calls = [
        *((400, "create", spec) for spec in bad_specs),
        (400, "send", waiting, " "),
        (400, "markRead", waiting, "first"),
        (400, "settings", waiting, {}),
        (400, "ui", {"view": "gantt"}),
        (400, "export", waiting, {"format": "pdf"}),
        (404, "send", "nothing", "Hello"),
        *((404, name, "nothing") for name in ("cancel", "archive", "unarchive", "delete", "messages")),
        *((404, name, "nothing") for name in ("transcript", "export")),
        *((409, name, waiting) for name in ("transcript", "export")),
        (409, "settings", waiting, {"effort": "low"}),
    ]
    for status, *call in calls:
        refused = tab.refusal(*call)
        assert refused.get("status") == status, (str(call)[:200], refused)
        assert refused["error"]
    assert tab.refusal("cancel", "nothing")["error"] == "not_running"
    for spec in ("{prompt: 'x', due: new Date('never')}", "{prompt: 'x'.repeat(10_000_001)}"):
        assert tab.js(f"return refusal(t.create({spec}))")["status"] == 400
    assert (tab.call("get", "nothing"), tab.call("markRead", "nothing")) == (None, None)
    assert [row["id"] for row in tab.call("list")] == [waiting]


def test_a_due_time_is_a_date_a_text_or_milliseconds(tab):
    rows = tab.js(
        """for (const due of [new Date(later), later, Date.parse(later)])
          await t.create({prompt: "Later", due});
        return t.list()""",
        later=LATER,
    )
    assert [(row["status"], row["next_run"], row["key"]) for row in rows] == [
        ("upcoming", 4070941200, f"pending:{row['entry_id']}") for row in rows
    ]
    assert len(rows) == 3


def test_a_due_time_with_no_offset_is_in_the_browsers_zone(tab, browser):
    with browser.new_context(timezone_id="Asia/Tokyo") as context:
        tab.page = context.new_page()
        id = tab.open().create(due="2099-01-01T18:00")
        assert tab.call("get", id)["next_run"] == 4070941200


def test_a_task_that_is_called_off_before_it_starts_settles_as_cancelled(tab):
    for call, status in {"cancel": "done", "archive": "archived", "delete": None}.items():
        seen = tab.js(
            """const h = await t.create({prompt: "Later", due}), rows = [];
            h.watch((row) => rows.push(row?.status ?? null));
            await until(() => rows.length);
            const settled = h.settled;
            await t[call](h.key);
            const last = await settled;
            return [rows, last.status, last.outcome]""",
            due=LATER,
            call=call,
        )
        assert seen == [["upcoming", status], status or "archived", "cancelled"]


def test_a_double_click_on_the_example_board_adds_one_task(tab):
    tab.file.write_text(tab.world.cli("page", "--print", "example").stdout)
    tab.page.reload()
    tab.page.fill("[name=prompt]", "Only once")
    tab.page.dblclick("form button")
    tab.page.get_by_text("Only once: done").wait_for()
    assert [row["title"] for row in tab.call("list")] == ["Only once"]


def test_watchers_share_one_stream_and_get_filtered_lists_and_raw_changes(tab):
    sockets = []
    tab.page.on("websocket", lambda socket: sockets.append(socket))
    tab.page.expected_errors.append("careless")
    seen = tab.js(
        """const all = [], done = [], late = [];
        const note = (calls) => (rows, { full, rows: changed, gone }) =>
          calls.push([rows.length, full, changed.length, gone.length]);
        const stops = [t.watch(() => { throw new Error("careless"); }), t.watch(note(all)), t.watch("no"),
          t.watch(note(done), { status: ["done"] })];
        await until(() => all.length);
        const h = await t.create({ prompt: "Later", due });
        stops.push(t.watch(note(late)));
        await h.cancel();
        await h.done;
        await t.delete(h.key);
        for (const stop of stops) stop();
        return { all, done, late }""",
        due=LATER,
    )
    assert seen["all"] == [[0, True, 0, 0], [1, False, 1, 0], [1, False, 1, 0], [0, False, 0, 1]]
    assert seen["done"] == [[0, True, 0, 0], [0, False, 1, 0], [1, False, 1, 0], [0, False, 0, 1]]
    assert seen["late"] == [[1, True, 1, 0], [1, False, 1, 0], [0, False, 0, 1]]
    [socket] = sockets
    until(lambda: tab.js("return true") and socket.is_closed())


def test_a_task_that_needs_a_person_comes_first_and_says_why(tab):
    later = tab.create(due=LATER)
    id = tab.create(script(write(tab.folder / "note.txt", "hello"), say("Written")))
    row = tab.reaches(id, "needs_attention")
    assert (row["blocked_reason"], row["attention"]["tool"]) == ("permission", "Write")
    assert [each["id"] for each in tab.call("list")] == [id, later]
    assert tab.refusal("delete", id)["status"] == 409

    tab.world.cli("answer", id, "--allow")
    assert tab.js("return handles[id].done", id=id)["attention"] is None
    assert (tab.folder / "note.txt").read_text() == "hello"


def test_the_plan_mode_changes_nothing(tab):
    steps = write(tab.folder / "early.txt", "no"), say("The plan")
    row = tab.reaches(tab.create(script(*steps), permissionMode="plan"), "needs_attention")
    assert row["attention"] == {"tool": "ExitPlanMode", "summary": "Plan: The plan"}
    assert not (tab.folder / "early.txt").exists()


def test_a_minimal_board_lists_watches_creates_awaits_and_marks(tab):
    tab.file.write_text("""<!doctype html><select></select><script type="module">
      const draw = (rows) => document.querySelector("select").replaceChildren(...rows.map((row) =>
        new Option(`${row.title} ${row.status} ${row.unread}`)));
      draw(await fused.tasks.list());
      fused.tasks.watch(draw);
      const h = await fused.tasks.create({ prompt: "Hello" });
      window.unread = (await h.done).unread;
      await fused.tasks.markRead(h.key);
      document.title = document.querySelector("select").textContent;
    </script>""")
    tab.page.reload()
    tab.page.wait_for_function("document.title")
    assert (tab.page.title(), tab.js("return unread")) == ("Hello done 0", 1)
