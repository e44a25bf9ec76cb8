"""The control API, the plugin's routes and its backend process."""

import json
import os
import uuid

import psutil
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from sparetime import __version__
from sparetime.handoff.previews import MAX_FILE_BYTES, MAX_PREVIEW_BYTES
from tests.handoff.kit import SECRET, client, document, in_process, plugin_backend, save, with_secret
from tests.served import Served
from tests.world import bash, report, say, script, until, write

UNAUTHORIZED = (401, {"ok": False, "error": "unauthorized"})


def said(reply):
    return reply.status_code, reply.json()


def socket_to(url, **options):
    return connect(url.replace("http", "ws", 1), proxy=None, **options)


@pytest.fixture
def research(world):
    with in_process(world.store, "research") as tools:
        yield tools


def test_the_control_api_answers_as_the_contract_says_on_both_ports(world, research):
    control = with_secret(world)
    with Served(world) as served:
        for url in (control, served.url):
            id = research.submit(requires_approval=True)
            with client(url) as stranger, client(url, x_task_queue_secret=SECRET) as operator:
                health = stranger.get("/health").json()
                assert health == {"status": "ok", "uptime": int(health["uptime"]), "version": __version__}
                for secret in (None, b"", b"wrong", "é".encode(), SECRET.encode() + b"x"):
                    headers = {} if secret is None else {"X-Task-Queue-Secret": secret}
                    assert said(stranger.post(f"/tasks/{id}/approve", headers=headers)) == UNAUTHORIZED
                    assert said(stranger.get("/tasks", headers=headers)) == UNAUTHORIZED
                check_moves(operator, id)
                assert operator.post(f"/tasks/{id}/cancel", content=b" " * 65_537).status_code == 413
                assert operator.get("/tasks", headers={"Origin": "http://other.test"}).status_code == 403

        research.submit("auditor", task_type="audit")
        with client(control, x_task_queue_secret=SECRET) as operator:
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


def check_moves(operator, id):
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


def test_with_no_secret_nothing_can_be_changed_and_previews_stay_confined(world, research):
    control = with_secret(world)
    del world.env["TASK_QUEUE_API_SECRET"]
    comms = world.home / ".claude" / "comms"
    (comms / "sub").mkdir(parents=True)
    (private := world.home / ".claude" / "comms-private").write_text("private")
    (comms / "plan.md").write_bytes(
        b"\xef\xbb\xbf" + b"".join(b"line %d\r\n" % number for number in range(30))
    )
    (comms / "wide").write_text("x" * 100_000)
    (comms / "huge").write_text("x\n" * MAX_FILE_BYTES)
    (comms / "in").symlink_to("plan.md")
    (comms / "out").symlink_to(private)
    (comms / "door").symlink_to(world.home / ".claude")
    os.mkfifo(comms / "pipe")
    plan = "\n".join(f"line {number}" for number in range(20))
    refused = (
        "../comms-private",
        "sub/../plan.md",
        "out",
        "door/comms-private",
        "huge",
        "pipe",
        "sub",
        "none",
    )
    expected = {f"{comms}/{name}": None for name in refused} | {str(private): None}
    expected |= {f"{comms}/plan.md": plan, f"{comms}/in": plan, f"{comms}/wide": "x" * MAX_PREVIEW_BYTES}
    id = research.submit(context_refs=list(expected), risk_level="high")
    save(world.folder("old"), old := document(status="approved"))
    world.cli("import", world.root / "old")

    with Served(world) as served:
        for headers in ({}, {"X-Task-Queue-Secret": ""}):
            assert said(served.http.post(f"/tasks/{id}/approve", headers=headers)) == UNAUTHORIZED
        ports = {each.laddr.port for each in psutil.Process(served.process.pid).net_connections()}
        assert int(control.rpartition(":")[2]) not in ports

        assert served.get(f"/tasks/{id}")["previews"] == expected
        shown = served.post(f"/api/tasks/{id}/amend", {"text": "Gently."})
        assert shown == served.get(f"/api/tasks/{id}/handoff")
        assert {each["path"]: each["preview"] for each in shown["references"]} == expected
        assert (shown["risk"], shown["approval"], shown["amendments"][0]["text"]) == (
            "high",
            "Its risk is high.",
            "Gently.",
        )
        assert [each["note"] for each in served.get(f"/api/tasks/{old['id']}/handoff")["earlier"]] == [
            "queued"
        ]


def test_review_plans_and_waits_and_quarantine_stops_a_run(world, research):
    control, made = with_secret(world), world.root / "developer" / "made.txt"
    planned = research.submit(description=script(write(made, "x"), say("I would make it.")))
    slow = research.submit("research", description=script(bash("sleep 600"), report("Carried on.")))
    homeless = research.submit("writer")
    with Served(world), client(control, x_task_queue_secret=SECRET) as operator:
        assert "has no folder" in operator.post(f"/tasks/{homeless}/start").json()["error"]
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


def test_the_plugin_installs_without_npm_keeps_secrets_out_and_dies_with_its_launcher(any_world):
    world, host = any_world, any_world.home / ".claude-code-ui"
    host.mkdir()
    (host / "plugins.json").write_text('{"other": {"enabled": false}}')
    world.env |= {"CLOUDCLI_ORIGIN": "https://cloudcli.test", "TASK_QUEUE_API_SECRET": SECRET}
    folder = host / world.json("plugin", "install")["folder"]
    id = world.add(world.folder(), "Tidy up")

    with plugin_backend(world) as (launcher, url, token):
        served = b"".join(path.read_bytes() for path in folder.rglob("*.*")).decode()
        assert not any(secret in served for secret in (token, SECRET, "postgresql:"))
        assert not (folder / "package.json").exists()
        assert (host / "plugins.json").stat().st_mode & 0o077 == 0
        with client(url) as stranger, client(url, x_plugin_secret_token=token) as tab:
            assert [stranger.get(path).status_code for path in ("/health", "/tasks", "/api/tasks")] == [
                200,
                401,
                401,
            ]
            assert tab.get("/api/tasks").json()["tasks"][0]["id"] == id
            assert tab.get("/tasks", headers={"Host": "other.test"}).status_code == 403
            with pytest.raises(InvalidStatus, match="403"):
                socket_to(url, origin="http://other.test")
            with socket_to(f"{url}/ws", origin="https://cloudcli.test") as socket:
                assert json.loads(socket.recv(30)) == {"type": "connected", "version": __version__}
                uuid = tab.post(f"/tasks/{id}/cancel").json()["task_id"]
                notice = json.loads(socket.recv(30))
        assert (notice["type"], notice["count"], notice["changed"][-12:]) == ("tasks", 1, f"{uuid[:8]}.yml")
        [backend] = psutil.Process(launcher.pid).children()
        launcher.kill()
        until(lambda: not backend.is_running() or backend.status() == psutil.STATUS_ZOMBIE)

    world.cli("plugin", "uninstall")
    assert not folder.exists()
    assert json.loads((host / "plugins.json").read_text()) == {"other": {"enabled": False}}


def test_the_plugin_passes_changes_to_the_recorded_control_api(world, research):
    world.env["TASK_QUEUE_API"] = with_secret(world)
    world.cli("plugin", "install")
    id = research.submit(requires_approval=True)
    with plugin_backend(world) as (_, url, token), client(url, x_plugin_secret_token=token) as tab:
        assert tab.post(f"/tasks/{id}/approve").status_code == 502
        with Served(world) as served, socket_to(served.url, origin="http://localhost:3001") as socket:
            assert json.loads(socket.recv(30))["type"] == "connected"
            assert said(tab.post(f"/tasks/{id}/approve")) == (200, {"ok": True, "task_id": id})
            assert tab.post(f"/tasks/{id}/approve").status_code == 400
            assert json.loads(socket.recv(30))["type"] == "tasks"


def test_install_names_a_plugin_that_has_the_same_name_and_changes_nothing(world):
    rival = world.home / ".claude-code-ui" / "plugins" / "theirs"
    rival.mkdir(parents=True)
    (rival / "manifest.json").write_text('{"name": "task-queue"}')

    assert f"{rival} is another plugin" in world.cli("plugin", "install", code=1).stderr
    assert "not installed" in world.cli("plugin", "uninstall", code=1).stderr
    assert [path.name for path in world.home.rglob("*.json")] == ["manifest.json"]
