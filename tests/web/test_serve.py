"""The commands `serve` and `token`."""

import http.client
import select
import signal
import stat
from contextlib import closing

import psutil

from tests.support.served import Served
from tests.support.world import bash, script, until


def test_it_listens_on_loopback_alone_and_keeps_agents_from_its_port(served):
    listening = [
        each.laddr for each in psutil.Process(served.process.pid).net_connections() if each.status == "LISTEN"
    ]
    assert {address.ip for address in listening} == {"127.0.0.1"}
    assert {address.port for address in listening} == set(served.world.store.own_ports("laptop"))


def test_token_prints_what_the_running_server_accepts_from_private_files(served):
    world = served.world
    assert world.cli("token").stdout == f"{served.token}\n"
    with served.client() as visitor:
        visitor.get(world.cli("token", "--link").stdout.strip())
        assert visitor.get("/api/status").json()["runner_up"]
    for name in ("token", "serve.json", "logins.json"):
        assert stat.S_IMODE((world.data / "run" / name).stat().st_mode) == 0o600


def test_an_idle_connection_outlasts_the_five_seconds_for_which_clients_reuse_one(served):
    with closing(http.client.HTTPConnection("127.0.0.1", served.port)) as connection:
        connection.request("GET", "/api/status")
        connection.getresponse().read()
        hung_up, _, _ = select.select([connection.sock], [], [], 6)
        assert not hung_up


def test_a_taken_port_or_a_second_server_gets_one_clear_line(served, world):
    taken = world.cli("serve", "--port", served.port, code=1).stderr
    assert taken == f"Error: Port {served.port} is taken. Stop what is using it, or choose another.\n"
    assert "has a server already" in served.world.cli("serve", "--port", 0, code=1).stderr


def test_ctrl_c_pauses_the_run_and_the_open_stream_sees_it(world, notes):
    waiting = bash("touch began; until [ -e go ]; do sleep 0.05; done")
    with Served(world) as served, served.stream() as news:
        task = served.add(notes, script(waiting, bash("sleep 600")), start="now")
        until((notes / "began").exists)
        served.process.send_signal(signal.SIGINT)
        (notes / "go").touch()
        next(message for message in news if message.get("event", {}).get("kind") == "pause")
        assert served.process.wait(30) == 0

    paused = world.task(task["id"])
    assert (paused.state, paused.conversation.resumable, world.agents()) == ("pending", 1, [])
    assert "Traceback" not in served.process.log.read_text()
    assert "No server is running" in world.cli("token", code=1).stderr


def test_usage_is_read_on_request_although_no_work_waits(world):
    with Served(world) as server:
        assert server.get("/api/usage")["seven_day"] is None
        server.post("/api/usage/check")
        assert until(lambda: server.get("/api/usage")["seven_day"])["used"] == 0.1

        def notes():
            return [event.note for event in world.store.history.since(0) if event.kind == "usage"]

        until(notes)
        server.post("/api/usage/check")
        until(lambda: len(notes()) == 2)
        assert [note.partition(":")[0] for note in notes()] == ["Usage was read.", "Usage was not read again"]
