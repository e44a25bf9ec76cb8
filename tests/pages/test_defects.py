"""What went wrong in the API's first home, and must not here. test_limits.py has scope and credentials."""

import time
from itertools import pairwise

from benchmarks.fill import fill
from tests.pages.tab import LATER
from tests.support.world import say, script


def steps(statuses):
    return [status for index, status in enumerate(statuses) if statuses[index - 1 : index] != [status]]


def test_status_never_flickers_and_done_follows_the_current_turn(tab):
    seen = tab.js(
        """const h = await t.create({ prompt: first }), firstKey = h.key, statuses = [], gone = [];
        h.watch((row, change) => { statuses.push(row.status); gone.push(...change.gone); });
        const one = await h.done, before = statuses.splice(0);
        await h.send(second);
        const atOnce = [statuses.at(-1), (await h.get()).status];
        const two = await h.done;
        h.send(third);
        const three = await h.done;
        return { firstKey, key: h.key, before, atOnce, after: statuses, rows: [one, two, three] }""",
        first=script(say("one")),
        second=script(say("two", sleep=0.5)),
        third=script(say("three")),
    )
    assert [row["result"] for row in seen["rows"]] == ["one", "two", "three"]
    assert (seen["firstKey"], seen["key"]) == (
        f"pending:{seen['rows'][0]['id']}",
        seen["rows"][0]["session_id"],
    )
    assert steps(seen["before"]) in (["upcoming", "in_progress", "done"], ["in_progress", "done"])
    assert seen["atOnce"] == ["in_progress", "in_progress"]
    assert steps(seen["after"]) == ["in_progress", "done"] * 2


def test_every_key_that_a_task_ever_had_works_on_every_call(tab):
    tab.js("window.gone = []; t.watch((_, change) => gone.push(...change.gone))")
    id = tab.create("Hello", due=LATER)
    tab.world.cli("start", id)
    row, old = tab.settled(id), f"pending:{id}"
    assert tab.js("return gone") == [old]

    for key in (old, id, row["task_id"], row["session_id"]):
        assert tab.call("get", key) == row
        assert len(tab.call("messages", key)) == 1
        assert tab.call("transcript", key)[0]["text"] == "Hello"
    tab.call("markRead", old)
    tab.call("settings", old, {"effort": "low"})
    tab.call("archive", old)
    assert [tab.call("get", old)[name] for name in ("unread", "effort", "status")] == [0, "low", "archived"]
    assert tab.call("send", old, "More")["key"] == row["session_id"]
    assert tab.settled(id)["status"] == "done"


def test_cancel_works_while_running_asking_or_waiting_and_shows_in_the_outcome(tab):
    running = tab.hold("gate")
    queued = tab.create()
    tab.call("cancel", queued)
    assert tab.settled(queued)["outcome"] == "cancelled"

    row = tab.js("await t.cancel(handles[id].key); return handles[id].get()", id=running)
    assert (row["status"], row["outcome"], row["last_reply"]) == ("done", "cancelled", "Interrupted by you")
    assert row["messages"][0]["turn"] == "cancelled"
    assert tab.refusal("cancel", running) == {"status": 404, "error": "not_running"}

    asking = tab.create(script({"tool": "Bash", "input": {"command": "touch asked"}}))
    tab.reaches(asking, "needs_attention")
    row = tab.js("await handles[id].cancel(); return handles[id].get()", id=asking)
    assert (row["status"], row["attention"]) == ("done", None)


def test_a_failure_settles_a_handle_but_is_not_done(tab):
    row, done = tab.js(
        """const h = await t.create({ prompt });
        let done = false;
        h.done.then(() => { done = true; });
        const row = await h.settled;
        await t.markRead(h.key);
        return [row, done]""",
        prompt=script(say("never", status=400)),
    )
    assert (row["status"], row["outcome"], row["blocked_reason"]) == ("blocked", "failed", "failed")
    assert (row["failed"], row["messages"][0]["turn"], done) == (True, "error", False)
    assert tab.call("transcript", row["key"])[-1] == {
        "role": "error",
        "text": "API Error: 400 scripted error",
    }


def test_a_folder_is_first_in_first_out_for_tasks_and_follow_ups_alike(tab):
    early = tab.finish("Early", model="sonnet")["id"]
    owner = tab.hold("gate")
    tab.js("window.seen = []; t.watch((rows) => seen.push(...rows.map((row) => [row.id, row.status])))")
    second = tab.create("Second")
    assert tab.call("send", early, "Third", {"model": "haiku"})["queued"]
    fourth = tab.create("Fourth")

    rows = [tab.call("get", id) for id in (second, early, fourth)]
    assert [(row["status"], row["queue_position"], row["queue_ahead_title"]) for row in rows] == [
        ("queued", 1, "gate"),
        ("queued", 2, "Second"),
        ("queued", 3, "Early"),
    ]
    assert (rows[0]["queue_key"], rows[0]["last_reply"]) == (str(tab.folder), "Queued")

    tab.release("gate")
    tab.settled(fourth)
    runs = sorted(
        run for id in (owner, second, early, fourth) for run in tab.world.store.runs.of_task(int(id))
    )
    assert [str(run.task_id) for run in runs] == [early, owner, second, early, fourth]
    assert all(before.ended_at <= after.started_at for before, after in pairwise(runs))
    assert "haiku" in model_that_heard(tab, "Third")
    assert steps([status for id, status in tab.js("return seen") if id == second]) == [
        "queued",
        "in_progress",
        "done",
    ]


def test_a_follow_up_to_a_running_task_gets_the_model_that_it_names(tab):
    id = tab.hold("gate", model="sonnet")
    tab.call("send", id, "With another model", {"model": "haiku"})
    tab.release("gate")
    assert tab.settled(id)["outcome"] == "done"
    assert "haiku" in model_that_heard(tab, "With another model")


def model_that_heard(tab, text):
    bodies = (request["body"] for request in tab.world.model.requests if request["body"].get("tools"))
    return next(body["model"] for body in bodies if text in str(body["messages"]))


def test_there_are_three_ways_past_a_busy_folder_and_one_to_the_front(tab):
    tab.open("--all")
    owner = tab.hold("gate")
    assert tab.call("queue") is True
    assert tab.finish("Bypasses", queue=False)["outcome"] == "done"

    first, second = tab.create("First"), tab.create("Second")
    tab.served.post(f"/api/tasks/{second}/reorder")
    rows = [tab.call("get", id) for id in (first, second)]
    assert [(row["queue_position"], row["queue_priority"]) for row in rows] == [(2, False), (1, True)]
    tab.served.post(f"/api/tasks/{first}/start-beside")
    assert tab.settled(first)["outcome"] == "done"

    assert tab.call("get", second)["status"] == "queued"
    assert (tab.call("setQueue", 0), tab.call("queue")) == (False, False)
    assert tab.served.get("/api/folder-queue") == {"enabled": False}
    assert tab.settled(second)["outcome"] == "done"
    tab.served.call("PUT", "/api/folder-queue", {"enabled": True})
    assert tab.call("queue") is True
    assert tab.call("get", owner)["status"] == "in_progress"


def test_effort_is_checked_at_once_and_numbers_are_unique_across_projects(tab):
    assert "Unknown effort" in tab.refusal("create", {"prompt": "x", "effort": "huge"})["error"]
    (tab.folder / "part").mkdir()
    for target in (".", "part"):
        tab.create(target=target, due=LATER)
    rows = tab.call("list")
    assert len({row["project"] for row in rows}) == len({row["task_id"] for row in rows}) == 2


def test_lists_are_paged_and_a_change_carries_only_its_row(tab):
    ids = [tab.create(due=LATER) for _ in range(5)]
    first = tab.call("list", {"limit": 3})
    rest = tab.call("list", {"limit": 3, "before": first[-1]["id"]})
    assert [row["id"] for row in first + rest] == ids[::-1]

    tab.js(
        "window.changes = []; t.watch((_, change) => changes.push(change)); await until(() => changes.length)"
    )
    tab.js("Object.defineProperty(document, 'hidden', {value: true})")
    tab.js("document.dispatchEvent(new Event('visibilitychange'))")
    tab.world.cli("edit", ids[2], "--title", "Renamed")
    change = tab.js("return until(() => changes[1])")
    assert (change["full"], [row["title"] for row in change["rows"]]) == (False, ["Renamed"])


def test_a_long_list_is_whole_and_in_order(tab):
    fill(tab.world.core, 600, dir=str(tab.folder), terminal=1)
    listed, watched = tab.js("return [await t.list(), await new Promise((ok) => t.watch(ok))]")
    order = [(row["status"] != "blocked", -row["last_active"]) for row in listed]
    assert (len(listed), order) == (600, sorted(order))
    assert listed == watched


def test_dependencies_priority_retries_and_budgets_are_optional_fields(tab):
    parent = tab.create(due=LATER)
    child = tab.create(dependsOn=[f"pending:{parent}"], priority=1, retries=2, maxUsd=0.5, maxMinutes=9)
    task = tab.world.task(child)
    assert (task.blockers, task.priority, task.retries, task.max_usd, task.max_minutes) == (1, 1, 2, 0.5, 9)
    assert tab.call("get", child)["status"] == "upcoming"


def test_a_usage_limit_blocks_a_task_and_says_when_it_resumes(tab):
    plan = tab.world.model.plan
    plan.five_hour, plan.five_hour_reset = 1.0, int(time.time()) + 3600
    id = tab.create("Hello")
    row = tab.reaches(id, "blocked")
    assert (row["blocked_reason"], row["outcome"]) == ("usage_limit", "")
    assert row["resumes_at"] >= plan.five_hour_reset

    plan.five_hour = 0.1
    tab.world.cli("resume", "--force")
    assert tab.settled(id)["outcome"] == "done"
