import json
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from sparetime.runner.delivery import deliver


@pytest.fixture(autouse=True)
def stub(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def install(name, script=""):
        (tmp_path / name).write_text(f'#!/bin/sh\nprintf "%s\\0" "$@" > "$HOME/arguments"\n{script}\n')
        (tmp_path / name).chmod(0o755)
        return lambda: (tmp_path / "arguments").read_text().split("\0")[:-1]

    return install


@pytest.fixture
def server():
    received = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if self.path == "/ok":
                received.append(message)
            self.send_response(200 if self.path == "/ok" else 403)
            self.end_headers()

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,)).start()
        yield f"127.0.0.1:{http.server_port}", received
        http.shutdown()


def test_a_good_url_is_served_and_bad_ones_are_named_without_their_secrets(server, capfd):
    address, received = server
    urls = [f"json://me:hunter2@{address}/hunter2", "nonsense://hunter2", f"json://{address}/ok"]
    problems = deliver("Task 7 ✓", "a < b & `c`\nnext", urls, desktop=False)
    assert [(m["title"], m["message"]) for m in received] == [("Task 7 ✓", "a < b & `c`\nnext")]
    assert len(problems) == 2
    assert "URL 1 (json) did not take" in problems[0]
    assert "URL 2 (nonsense) is not one" in problems[1]
    assert "hunter2" not in "".join([*problems, *capfd.readouterr()])


def test_silent_receivers_are_given_up_at_the_limit(stub):
    stub("notify-send", "exec /bin/sleep 60")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        start = time.monotonic()
        problems = deliver("t", "b", [f"json://127.0.0.1:{silent.getsockname()[1]}"], True, limit=0.5)
    assert time.monotonic() - start < 3
    assert ["no answer" in problem for problem in problems] == [True, True]


def test_notify_send_gets_text_not_options_or_markup(stub):
    arguments = stub("notify-send")
    assert deliver("--help", "<b>$(id)</b> C:\\new\0", [], desktop=True) == []
    assert arguments()[-3:] == ["--", "--help", "&lt;b&gt;$(id)&lt;/b&gt; C:\\\\new"]


def test_osascript_gets_text_as_arguments_not_as_script(stub):
    arguments = stub("osascript")
    assert deliver("-e", '" & beep & "', [], desktop=True) == []
    assert arguments()[2:] == ["--", "-e", '" & beep & "']


def test_a_missing_or_failing_desktop_is_a_problem_only_if_wanted(stub):
    assert deliver("t", "b", [], desktop=False) == []
    assert "Install libnotify" in deliver("t", "b", [], desktop=True)[0]
    stub("notify-send", "exit 1")
    assert "exit code 1" in deliver("t", "b" * 1_000_000, [], desktop=True)[0]
