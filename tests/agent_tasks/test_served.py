"""Agents and their operator at a real `serve`. Starting one takes longer than a test, so they share it."""

import json
import socket
import subprocess
import uuid
from datetime import UTC, datetime
from urllib.parse import urlsplit

import psutil
import pytest

from sparetime import __version__
from sparetime.claude.binary import find_claude
from sparetime.demo.scripted_model import ScriptedModel
from sparetime.queue.drafts import Draft
from tests.agent_tasks.kit import (
    AGENTS,
    SECRET,
    UNAUTHORIZED,
    client,
    document,
    handing_over,
    load,
    locked,
    name_agents,
    over_http,
    plugin_backend,
    said,
    save,
    socket_to,
    with_secret,
)
from tests.support.served import Served
from tests.support.world import World, bash, call, report, say, script, until, write

TOKEN = "a-token-of-the-research-agent"
TOKENS = {"RESEARCH": f"{TOKEN}\r", "DEVELOPER": "short"}
TOKENS |= dict.fromkeys(("AUDITOR", "SYSADMIN"), "one-token-for-two-agents")


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    model = ScriptedModel().start()
    with World(tmp_path_factory.mktemp("agents"), model) as world:
        name_agents(world, **AGENTS)
        world.env |= {f"TASK_QUEUE_TOKEN_{name}": token for name, token in TOKENS.items()}
        control = with_secret(world)
        with Served(world) as served:
            served.control = control
            yield served
            assert served.stop() == 0
    model.stop()


@pytest.fixture
def world(served):
    world = served.world
    yield world
    for id in world.store.db.column("SELECT id FROM tasks WHERE terminal = 0"):
        world.core.archive.remove(id)
    world.model.requests.clear()
    assert "Traceback" not in (log := served.process.log.read_text()), log


@pytest.fixture
def operator(served):
    with client(served.control, x_task_queue_secret=SECRET) as http:
        yield http


def claude(world, folder, prompt, *options):
    """A conversation of the user's own, outside Sparetime."""
    command = [find_claude(world.env), "-p", prompt, *options]
    done = subprocess.run(command, env=world.env, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
    assert done.returncode == 0, done


def test_the_control_api_answers_as_the_contract_says_on_both_ports(served, research):
    for url in (served.control, served.url):
        id = research.submit(requires_approval=True)
        with client(url) as stranger, client(url, x_task_queue_secret=SECRET) as operator:
            health = stranger.get("/health").json()
            assert health == {"status": "ok", "uptime": int(health["uptime"]), "version": __version__}
            for secret in (None, b"", b"wrong", "é".encode(), SECRET.encode() + b"x"):
                headers = {} if secret is None else {"X-Task-Queue-Secret": secret}
                assert said(stranger.post(f"/tasks/{id}/approve", headers=headers)) == UNAUTHORIZED
                assert said(stranger.get("/tasks", headers=headers)) == UNAUTHORIZED
            check_transitions(operator, id)
            assert operator.post(f"/tasks/{id}/cancel", content=b" " * 65_537).status_code == 413
            assert operator.get("/tasks", headers={"Origin": "http://other.test"}).status_code == 403

    research.submit("auditor", task_type="audit")
    with client(served.control, x_task_queue_secret=SECRET) as operator:
        for query, count in [
            ("", 3),
            ("agent=auditor", 1),
            ("status=cancelled", 2),
            ("type=fix&limit=1", 1),
            ("status=x", 0),
        ]:
            assert len(operator.get(f"/tasks?{query}").json()["tasks"]) == count
        summary = {"ok": True, "counts": {"approved": 1, "cancelled": 2}, "active": 1, "total": 3}
        assert operator.get("/queue/summary").json() == summary
        assert said(operator.get("/nothing")) == (404, {"error": "not found"})
    listening = psutil.Process(served.process.pid).net_connections()
    assert {each.laddr.ip for each in listening if each.status == "LISTEN"} == {"127.0.0.1"}


def check_transitions(operator, id):
    ok, missing = (200, {"ok": True, "task_id": id}), (404, {"ok": False, "error": "not found"})
    assert said(operator.post(f"/tasks/{uuid.uuid4()}/approve")) == missing
    assert said(operator.post("/tasks/x/approve")) == (400, {"ok": False, "error": "invalid task_id format"})
    assert said(operator.post("/tasks/x/start")) == (404, {"error": "task not found"})
    assert said(operator.post(f"/tasks/{id}/approve", content=b"[" * 60_000)) == ok
    assert operator.post(f"/tasks/{id}/approve").status_code == 400
    assert operator.post(f"/tasks/{id}/start", json={"mode": "yolo"}).status_code == 400
    assert operator.post(f"/tasks/{id}/status", json=[1]).status_code == 400
    override = {"status": "in-progress", "allow_override": True}
    assert operator.post(f"/tasks/{id}/status", json=override).status_code == 400
    assert said(operator.post(f"/tasks/{id}/status", json=override | {"note": "By hand"})) == ok
    assert said(operator.post(f"/tasks/{id}/quarantine")) == ok
    assert said(operator.post(f"/tasks/{id}/cancel")) == missing
    assert said(operator.get(f"/tasks/{id}")) == (404, {"error": "not found"})
    assert [task["id"] for task in operator.get("/tasks?quarantined=true").json()["tasks"]] == [id]
    for action in ("restore", "park", "unpark"):
        assert said(operator.post(f"/tasks/{id}/{action}")) == ok
    assert said(operator.post(f"/tasks/{id}/cancel", json={"note": "Not needed", "actor": "research"})) == ok
    last = operator.get(f"/tasks/{id}").json()["task"]["history"][-1]
    assert (last["status"], last["actor"], last["note"]) == ("cancelled", "operator", "Not needed")


def test_a_request_that_is_cut_short_changes_nothing(served, research, operator):
    id = research.submit()
    with socket.create_connection(("127.0.0.1", urlsplit(served.control).port)) as link:
        head = f"POST /tasks/{id}/cancel HTTP/1.1\r\nHost: localhost\r\nX-Task-Queue-Secret: {SECRET}"
        link.sendall(f"{head}\r\nContent-Length: 50\r\n\r\n{{".encode())
    assert operator.get(f"/tasks/{id}").json()["task"]["status"] == "approved"


def test_over_http_the_token_says_who_calls(served, world):
    for url, mode in ((served.url, "auto"), (served.control, "legacy")):
        with over_http(url, TOKEN, mode=mode) as research, over_http(url, served.token) as operator:
            assert "You are research." in research.listed()["list_tasks"].description
            id = research.submit(source_agent="operator", risk_level="high")
            assert research.get_task(task_id=id)["source_agent"] == "research"
            assert not research.quarantine_task(task_id=id, actor="operator")["ok"]
            assert operator.set_task_status(task_id=id, status="approved")["ok"]
            assert research.status(id) == "approved"
        for token in ("", "short", "one-token-for-two-agents", "wrong" * 5):
            with client(url, authorization=f"Bearer {token}".strip()) as stranger:
                listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
                assert said(stranger.post("/mcp", json=listing)) == UNAUTHORIZED
        with client(url, authorization=f"Bearer {TOKEN}") as agent:
            assert agent.post(f"/tasks/{id}/start").status_code == 401
            assert agent.post(f"/api/tasks/{id}/start").status_code in (401, 404)
    log = served.process.log.read_text()
    assert "TASK_QUEUE_TOKEN_DEVELOPER is ignored" in log
    assert not any(secret in log for secret in (TOKEN, SECRET, "one-token-for-two-agents"))


def test_review_plans_and_waits_and_quarantine_stops_a_run(world, research, operator):
    made = world.root / "developer" / "made.txt"
    planned = research.submit(description=script(write(made, "x"), say("I would make it.")))
    slow = research.submit("research", description=script(bash("sleep 600"), report("Carried on.")))
    assert "has no folder" in operator.post(f"/tasks/{research.submit('nobody')}/start").json()["error"]
    assert operator.post(f"/tasks/{planned}/start").json() == {"ok": True}
    assert operator.post(f"/tasks/{slow}/start", json={"mode": "auto"}).json() == {"ok": True}

    assert world.reaches(planned, "unfinished", "done", "failed").reason == "plan"
    assert not made.exists()
    until(lambda: world.agents("sleep"))
    assert operator.post(f"/tasks/{slow}/quarantine").json()["ok"]
    assert world.reaches(slow, "pending").quarantined
    assert not world.agents()
    assert operator.post(f"/tasks/{slow}/restore").json()["ok"]
    assert world.reaches(slow, "done", "failed", "unfinished").result == "Carried on."


def test_one_agent_submits_the_operator_approves_and_starts_and_a_second_completes(world, operator):
    world.cli("mcp", "install", "--agent", "research")
    folder = world.home / ".claude" / "projects" / "writer"
    folder.mkdir(parents=True)
    (folder / "CLAUDE.md").write_text("You write.\n")  # Claude Code's clean-up deletes empty folders here
    work = script(
        write(folder / "notes.md", "Backed off.\n"),
        call("mcp__sparetime__update_task", task_id="notes", status="completed", output="Wrote the notes."),
        say("Bye"),
    )
    task = {"task_type": "docs", "summary": "Write it up", "description": work, "risk_level": "high"}
    submit = call(
        "mcp__task-queue__submit_task", target_agent="writer", context_refs=["/srv/plan.md"], **task
    )

    claude(
        world, world.folder("research"), handing_over(submit), "--allowedTools=mcp__task-queue__submit_task"
    )

    [task] = operator.get("/tasks").json()["tasks"]
    id = task["id"]
    world.store.tasks.name(world.task(id).id, "notes")  # the script was written before the task had an id
    assert (task["source_agent"], task["status"]) == ("research", "pending-approval")
    assert operator.post(f"/tasks/{id}/start", json={"mode": "auto"}).status_code == 400
    assert operator.post(f"/tasks/{id}/approve").json() == {"ok": True, "task_id": id}
    assert operator.post(f"/tasks/{id}/start", json={"mode": "auto"}).json() == {"ok": True}
    assert "started already" in operator.post(f"/tasks/{id}/start", json={"mode": "auto"}).json()["error"]
    assert world.reaches(id, "done", "failed", "unfinished").state == "done"

    task = operator.get(f"/tasks/{id}").json()["task"]
    assert (folder / "notes.md").read_text() == "Backed off.\n"
    assert (task["result"]["output"], task["result"]["completed_by"]) == ("Wrote the notes.", "writer")
    assert [(entry["status"], entry["actor"]) for entry in task["history"]] == [
        ("submitted", "research"),
        ("pending-approval", "sparetime"),
        ("approved", "operator"),
        ("in-progress", "writer"),
        ("completed", "writer"),
    ]
    assert all(part in world.heard() for part in ("/srv/plan.md", "Write it up", id, work))
    assert len(world.store.runs.of_task(world.task(id).id)) == 1


def test_the_queue_skill_continues_the_conversation_later(world):
    shop, session = world.folder("plain"), str(uuid.uuid4())
    skill = world.home / ".claude" / "skills" / "queue" / "SKILL.md"
    skill.parent.mkdir(parents=True, exist_ok=True)
    skill.write_text("Someone else's")
    assert "--force" in world.cli("mcp", "install", code=1).stderr
    world.cli("mcp", "install", "--force")
    said = {"prompt": script(say("Done later")), "continue_conversation": True, "due": "tomorrow 9am"}
    later = handing_over(call("mcp__task-queue__queue_task", **said), about="The password is heliotrope")

    claude(world, shop, f"/queue {later}", "--session-id", session)

    assert f"`session_id` to `{session}`" in world.heard(0)
    task = world.task(session)
    assert (task.state, task.dir, task.start, task.source) == ("pending", str(shop), "spare", "claude")
    world.core.steering.start(task.id)
    assert world.reaches(task.id, "done", "failed", "unfinished").result == "Done later"
    assert "heliotrope" in world.heard()

    world.cli("mcp", "uninstall")
    assert not skill.parent.exists()
    assert "task-queue" not in json.loads((world.home / ".claude.json").read_text()).get("mcpServers", {})


def test_a_run_queues_a_follow_up_and_its_own_word_does_not_make_it_done(served, world):
    prompt = script(
        call("mcp__sparetime__queue_task", prompt="Follow up"),
        call("mcp__sparetime__update_task", task_id="mine", status="completed", output="All good."),
        say("Bye"),
    )
    shop = str(world.repo())
    id = world.core.intake.add(Draft(shop, prompt, level="committer", check="false", start="manual")).task.id
    world.store.tasks.name(id, "mine")
    world.core.steering.start(id)

    task = world.reaches(id, "done", "failed", "unfinished")
    assert (task.state, task.reason) == ("unfinished", "check_failed")
    assert f'"ok":true,"task_id":"{task.uuid}"' in world.heard().replace(" ", "")
    child = world.task(*served.get(f"/api/tasks/{id}/handoff")["children"])
    assert (child.dir, child.level, child.source) == (shop, "committer", f"task-{id}")
    assert (child.state, child.start) == ("pending", "spare")
    assert [parent.id for parent in world.store.dependencies.parents(child.id)] == [id]


def test_files_are_taken_in_and_run_and_every_change_is_written_back(world):
    folder = world.home / ".claude" / "task-queue"
    old = save(world.root / "staging", document(script(report("Old.")), workflow_mode="auto"))
    expired = save(old.parent, document(status="completed", ttl_days=1))
    folder.parent.mkdir(exist_ok=True)
    old.parent.rename(folder)
    until(lambda: load(folder / old.name)["status"] == "approved")

    task = document(script(report("New.")), workflow_mode="auto", risk_level="high", ticket=7)
    path = save(folder, task)
    until(lambda: load(path)["status"] == "pending-approval")
    with locked(folder, task["id"]):
        world.core.steering.approve(task["id"])
        world.core.steering.start(task["id"])
        world.reaches(task["id"], "done")
        assert load(path)["status"] == "pending-approval"
    written = until(lambda: (now := load(path))["status"] == "completed" and now)

    assert (written["result"]["output"], written["ticket"]) == ("New.", 7)
    assert written["history"][0] == task["history"][0]
    assert written["history"][-1]["timestamp"] > datetime(2026, 7, 1, tzinfo=UTC)
    assert world.task(load(folder / old.name)["id"]).start == "manual"
    until((folder / "archive" / expired.name).exists)


def test_the_plugin_passes_changes_on_and_makes_way_for_a_new_install(served, world, research, monkeypatch):
    monkeypatch.setitem(world.env, "TASK_QUEUE_API", served.control)
    world.cli("plugin", "install")
    id = research.submit(requires_approval=True)
    with (
        plugin_backend(world) as (launcher, url, token),
        client(url, x_plugin_secret_token=token) as tab,
        socket_to(served.url, origin="http://localhost:3001") as notices,
    ):
        assert json.loads(notices.recv(30))["type"] == "connected"
        assert said(tab.post(f"/tasks/{id}/approve")) == (200, {"ok": True, "task_id": id})
        assert tab.post(f"/tasks/{id}/approve").status_code == 400
        assert json.loads(notices.recv(30))["type"] == "tasks"

        world.cli("plugin", "install")
        assert launcher.wait(30) == 0
