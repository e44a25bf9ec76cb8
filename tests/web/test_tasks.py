"""One task at a time, over HTTP."""

import time

from sparetime.capacity.windows import five_hour, week
from sparetime.model.input_limits import MAX_TEXT_BYTES
from sparetime.queue.drafts import Draft
from sparetime.web.api.bodies import NewTask
from tests.support.world import bash, say, script, write

MARKUP = "<img src=x onerror=alert(1)> '; DROP TABLE tasks; -- \u2028 %s :id é"


def act(api, task, action, body=None, status=200):
    return api.post(f"/api/tasks/{task['id']}/{action}", body, status)


def test_a_real_agent_is_watched_answered_followed_up_reviewed_and_merged(served):
    repo, outside = served.world.repo("reviewed"), served.world.root / "outside.log"
    asking = bash(f"echo ran > {outside}", dangerouslyDisableSandbox=True)

    with served.stream(entries="all") as news:

        def change(wanted):
            for message in news:
                if message["type"] == "entry":
                    said.append(message["entry"]["data"].get("text"))
                elif message["type"] == "change" and wanted(message["task"]):
                    return message["task"]
            raise AssertionError("The stream ended.")

        said = []
        task = served.add(repo, script(write("cart.py", "total = 1\n"), asking, say("All set")), start="now")
        row = change(lambda row: row["ask"])
        assert row["ask"]["summary"] == f"Bash: echo ran > {outside}"
        assert served.get("/api/files/content", task=task["id"], path="cart.py")["text"] == "total = 1\n"
        act(served, task, "answer", {"decision": "always", "ask_id": row["ask"]["id"]})
        assert change(lambda row: row["state"] == "done")["lines_added"] == 1
        assert outside.exists()

        act(served, task, "send", {"text": script(say("Nothing more"))})
        change(lambda row: row["state"] == "done" and row["result"] == "Nothing more")

    transcript = served.get(f"/api/tasks/{task['id']}/transcript")["entries"]
    assert "All set" in said
    assert said == [entry["data"].get("text") for entry in transcript][: len(said)]
    assert served.get(f"/api/tasks/{task['id']}/messages")[-1]["delivered_at"]
    assert "+total = 1" in served.get(f"/api/tasks/{task['id']}/diff")["diff"]
    assert served.get("/api/counts", project=repo, needs="review")["done"] == 1
    assert "remote" in act(served, task, "pr", status=422)["detail"]
    assert act(served, task, "merge")["into"] == "main"
    assert (repo / "cart.py").read_text() == "total = 1\n"
    assert served.get("/api/tasks", project=repo, needs="review")["tasks"] == []
    assert "merged already" in act(served, task, "discard", status=409)["detail"]

    (rule,) = served.get("/api/rules")
    served.call("DELETE", f"/api/rules/{rule['id']}")
    assert served.get("/api/rules") == []


def test_the_body_takes_every_setting_of_a_draft():
    assert set(NewTask.model_fields) == {*Draft._fields, "run_policy", "idempotency_key"}


def test_queue_workers_body_is_accepted(api, notes, clock):
    parent = api.add(notes)
    given = {"level": "observer", "priority": 1, "dry_run": True, "tags": ["a"], "max_minutes": 5}
    body = {"dir": str(notes), "prompt": MARKUP, "depends_on": [parent["id"]], "session_id": None, **given}

    def due(policy):
        return api.post("/api/tasks", body | {"run_policy": policy}, 201)["due_at"]

    task = api.post("/api/tasks", body, 201)
    assert {name: task[name] for name in body} == body
    assert due("this_session") is None
    assert time.localtime(due("tonight"))[3:5] == (2, 0)
    assert due("next_session") == clock.now + 300 * 60
    api.queue.capacity.readings().record("test", [five_hour(0.2, clock.now + 900)])
    assert due("next_session") == clock.now + 960


def test_a_repeated_idempotency_key_adds_nothing(api, notes):
    body = {"dir": str(notes), "prompt": "Once"}
    ids = [api.post("/api/tasks", body, 201, headers={"Idempotency-Key": key})["id"] for key in "aab"]
    assert ids == ["1", "1", "2"]


def test_every_move_leaves_the_task_as_it_says_and_a_line_in_its_history(api, notes):
    task = {"id": api.queue.intake.add(Draft(str(notes), "Work", start="manual"), state="proposed").task.id}
    steps = [
        ("approve", {"note": "Fine"}, {"state": "pending"}),
        ("park", None, {"state": "unfinished", "reason": "manual"}),
        ("retry", None, {"state": "pending"}),
        ("quarantine", {"note": "Odd"}, {"quarantined": True}),
        ("restore", None, {"quarantined": False}),
        ("start", {"mode": "plan"}, {"start": "now", "mode": "plan"}),
        ("begin", None, {"state": "running", "claimed_by": "operator"}),
        ("stall", {"reason": "checkpoint", "detail": "Which?"}, {"state": "unfinished"}),
        ("answer", {"text": "That one"}, {"state": "pending", "ask": None}),
        ("begin", None, {"state": "running"}),
        ("fail", {"detail": "Broke"}, {"state": "failed", "detail": "Broke"}),
        ("send", {"text": "Again"}, {"state": "pending"}),
        ("begin", None, {"state": "running"}),
        ("done", None, {"state": "done"}),
        ("archive", None, {"archived": True}),
        ("unarchive", None, {"archived": False}),
        ("send", {"text": "More"}, {"state": "pending"}),
        ("cancel", None, {"state": "cancelled"}),
        ("retry", None, {"state": "pending"}),
        ("override", {"state": "done", "note": "Did it by hand"}, {"state": "done"}),
    ]
    for action, body, expected in steps:
        before = api.queue.store.history.cursor()
        after = act(api, task, action, body)
        assert {name: after[name] for name in expected} == expected, action
        assert api.queue.store.history.cursor() > before
    last = api.get(f"/api/tasks/{task['id']}/history")[-1]
    assert (last["kind"], last["actor"], last["note"]) == ("override", "operator", "Did it by hand")


def test_start_beside_gives_up_the_folder_lock(lite, notes):
    task = lite.add(notes)
    assert lite.queue.store.tasks.get(task["id"]).folder == str(notes)
    assert act(lite, task, "start-beside")["start"] == "now"
    assert lite.queue.store.tasks.get(task["id"]).folder is None


def test_discard_cancels_a_task_with_a_branch(lite, world):
    assert act(lite, lite.add(world.repo()), "discard")["reason"] == "discarded"


def test_edit_changes_only_what_is_sent_and_remove_leaves_a_nameless_parent(api, notes):
    parent = api.add(notes, "Parent")
    child = api.add(notes, "Child", depends_on=[int(parent["id"])], tags=["kept"], due="in 2 hours")
    edited = api.call("PATCH", f"/api/tasks/{child['uuid']}", {"priority": 1, "due": None})
    assert (edited["priority"], edited["tags"], edited["due_at"]) == (1, ["kept"], None)
    assert api.get("/api/tasks/1/dependencies")["children"] == [
        {"id": "2", "title": "Child", "state": "pending"}
    ]
    assert api.get("/api/tasks/2/context")["context"].endswith("Child")

    api.call("DELETE", "/api/tasks/1")
    assert api.get("/api/tasks/2/dependencies")["parents"] == [{"id": "1", "title": None, "state": None}]


def test_errors_carry_the_real_message_under_a_fitting_status(lite, notes):
    task, good = lite.add(notes), {"dir": str(notes), "prompt": "x"}
    cases = [
        ("GET", "/api/tasks/99", None, 404, "Task 99 not found"),
        ("POST", "/api/tasks/1/approve", None, 409, "it is pending, not proposed"),
        ("POST", "/api/tasks/1/override", {"state": "done", "note": " "}, 422, "note"),
        ("GET", "/api/tasks/1/diff", None, 409, "works in place"),
        ("POST", "/api/tasks", good | {"level": "boss"}, 422, "Unknown level 'boss'"),
        ("POST", "/api/tasks", good | {"dir": f"{notes}/none"}, 422, "does not exist"),
        ("POST", "/api/tasks", good | {"dir": "."}, 422, "not a whole path"),
        ("POST", "/api/tasks", good | {"priorty": 1}, 422, "priorty"),
        ("POST", "/api/tasks", {"dir": str(notes)}, 422, "prompt: Field required"),
        ("POST", "/api/tasks", [], 422, "must be a JSON object"),
        ("POST", "/api/tasks", good | {"prompt": "x" * (MAX_TEXT_BYTES + 1)}, 422, "limit of 10 MB"),
        ("GET", "/api/tasks?after=soon", None, 422, "is not the `next` of a page"),
    ]
    for method, path, body, status, told in cases:
        assert told in lite.call(method, path, body, status)["detail"]
    assert lite.get("/api/tasks/1")["updated_at"] == task["updated_at"]


def test_a_transcript_pages_from_its_tail_and_forwards(api, notes):
    api.add(notes)
    texts = [f"line {number} \ud83d" for number in range(20)]  # half of a pair, as cut output can end
    for text in texts:
        api.queue.store.transcript.append(1, "text", text=text)

    def pages(direction, edge, **start):
        got = api.get("/api/tasks/1/transcript", limit=5, **start)
        yield [entry["data"]["text"] for entry in got["entries"]]
        if got["more"]:
            yield from pages(direction, edge, **{direction: got["entries"][edge]["id"]})

    assert [text for part in reversed(list(pages("before", 0))) for text in part] == texts
    assert [text for part in pages("after", -1, after=0) for text in part] == texts


def test_the_queue_as_a_whole_is_paused_read_and_summed_up(api, notes, clock):
    task = api.add(notes, "Sweep")
    api.queue.capacity.readings().record(
        "test", [five_hour(0.2, clock.now + 900), week(0.4, clock.now + 9000)]
    )
    assert [hold["kind"] for hold in api.post("/api/pause")["holds"]] == ["operator"]
    assert api.get("/api/status")["state"] == "held"
    assert api.post("/api/resume")["holds"] == []
    assert api.get("/api/usage")["history"][0]["seven_day"] == 0.4

    act(api, task, "begin")
    act(api, task, "done")
    clock.now += 5
    assert api.get("/api/digest")["done"] == api.post("/api/digest/seen")["done"] != []
    assert api.get("/api/digest")["done"] == []
    log = api.get("/api/logs", task=task["id"], limit=1)
    assert (log["total"], [line["text"] for line in log["lines"]]) == (3, ["done"])


def test_start_all_starts_what_waits_only_for_capacity(api, notes):
    ready, later = api.add(notes, start="spare"), api.add(notes, start="spare", due="in 2h")
    assert api.get("/api/status")["spare_waiting"]
    api.post("/api/start-all")
    assert not api.get("/api/status")["spare_waiting"]
    assert [api.get(f"/api/tasks/{task['id']}")["start"] for task in (ready, later)] == ["now", "spare"]


def test_a_task_is_moved_to_another_host(api, notes):
    assert act(api, api.add(notes), "move", {"host": "server"})["host"] == "server"
