"""The plugin's backend, and a server that has no secret."""

import json
import os
from contextlib import closing

import psutil
import pytest
from starlette.testclient import TestClient
from websockets.exceptions import InvalidStatus

from sparetime import __version__
from sparetime.agent_tasks.files.importing import import_folder
from sparetime.agent_tasks.previews import MAX_FILE_BYTES, MAX_PREVIEW_BYTES
from sparetime.wakeup import Wakeup
from sparetime.web.agents.backend import backend
from tests.agent_tasks.kit import (
    SECRET,
    UNAUTHORIZED,
    client,
    document,
    plugin_backend,
    said,
    save,
    socket_to,
    with_secret,
)
from tests.support.served import Served
from tests.support.world import until


def test_with_no_secret_nothing_can_be_changed_and_previews_stay_confined(world, research):
    with_secret(world)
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
    import_folder(world.core.store, world.core.machine, world.root / "old", lambda *_: None)

    with Served(world) as served:
        for headers in ({}, {"X-Task-Queue-Secret": ""}):
            assert said(served.http.post(f"/tasks/{id}/approve", headers=headers)) == UNAUTHORIZED
        links = psutil.Process(served.process.pid).net_connections()
        assert [each.laddr.port for each in links if each.status == "LISTEN"] == [served.port]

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


@pytest.mark.parametrize("any_world", ["postgres"], indirect=True)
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
        [child] = psutil.Process(launcher.pid).children()
        launcher.kill()
        until(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)

    world.cli("plugin", "uninstall")
    assert not folder.exists()
    assert json.loads((host / "plugins.json").read_text()) == {"other": {"enabled": False}}


def test_the_plugin_says_when_the_recorded_control_api_is_out_of_reach(world):
    world.env["TASK_QUEUE_API"] = with_secret(world)
    app = backend(world.core, Wakeup(), "token")
    with closing(TestClient(app, "http://127.0.0.1", headers={"x-plugin-secret-token": "token"})) as tab:
        assert tab.post("/tasks/1/approve").status_code == 502
    world.env["TASK_QUEUE_API"] = "http://[localhost:port"
    assert "must be an address" in world.cli("plugin", "install", code=2).stderr


def test_install_names_a_plugin_that_has_the_same_name_and_changes_nothing(world):
    rival = world.home / ".claude-code-ui" / "plugins" / "theirs"
    rival.mkdir(parents=True)
    (rival / "manifest.json").write_text('{"name": "task-queue"}')

    assert f"{rival} is another plugin" in world.cli("plugin", "install", code=1).stderr
    assert "not installed" in world.cli("plugin", "uninstall", code=1).stderr
    assert [path.name for path in world.home.rglob("*.json")] == ["manifest.json"]
