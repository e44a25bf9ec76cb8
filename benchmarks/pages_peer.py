"""Sparetime and fused-render behind one face, each on a machine with the same transcripts and stub agent."""

import json
import os
import socket
import subprocess
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from http.client import HTTPConnection
from urllib.parse import quote, urlencode

import psutil
from websockets.sync.client import connect

from tests.support.world import SPARETIME

FOLDERS = 20
TURNS = 5
REPLY = "The change is in place, and the tests pass. " * 68
USAGE = {"input_tokens": 2000, "output_tokens": 700}  # as every real reply has
# What each of the two expects of a `claude`. The prelude has logged the time by now.
STUB = """
if "--version" in sys.argv:
    sys.exit(print("2.1.358 (Claude Code)"))
while prompt():
    init()
    reply()
    result()
"""


class Client:
    """One kept connection, through the leanest client there is, so that the time is the server's."""

    def __init__(self, port, headers):
        self._connection = HTTPConnection("127.0.0.1", port, timeout=120)
        self._headers = {"Content-Type": "application/json", **headers}
        self._used = 0

    def __call__(self, path, body=None, **query):
        if time.monotonic() - self._used > 2:  # the server may have dropped it meanwhile
            self._connection.close()
        method, target = "GET" if body is None else "POST", f"{path}?{urlencode(query)}"
        self._connection.request(method, target, body and json.dumps(body), self._headers)
        reply = self._connection.getresponse()
        text, self._used = reply.read(), time.monotonic()
        assert reply.status == 200, (path, text)
        return text


class Server:
    def __init__(self, world):
        self.world = world
        self.stub = world.stub(STUB)
        self.folders = [world.folder(f"projects/project-{number}") for number in range(FOLDERS)]
        self.page = self.folders[7] / "index.html"
        self.page.write_text("<!doctype html>")

    def write_transcripts(self, count):
        """About 18 kB each, and a day old."""
        then = time.time() - 86_400
        for number in range(count):
            self.write_transcript(self.folders[number % FOLDERS], str(uuid.uuid4()), then + number)

    def write_transcript(self, folder, session, at):
        name = "".join(char if char.isalnum() else "-" for char in str(folder))
        file = self.world.folder(f"home/.claude/projects/{name}") / f"{session}.jsonl"
        file.write_text("".join(_lines(folder, session, at)))
        os.utime(file, (at, at))

    @contextmanager
    def running(self):
        """Entered at the server's first answer. `launched` is the time of its launch."""
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        self.launched = time.perf_counter()
        command, env = self.command()
        self.process = psutil.Popen(command, env=env, cwd=self.world.root, **quiet)
        try:
            while not self._answers():
                assert self.process.poll() is None, f"{command[0]} did not start."
                time.sleep(0.005)
            yield self
        finally:
            family = [self.process, *self.process.children(recursive=True)]
            self.process.terminate()
            for left in psutil.wait_procs(family, 5)[1]:
                left.kill()

    def agent_starts(self):
        return [start["at"] for start in self.world.stub_starts() if "--session-id" in start["argv"]]

    def _answers(self):
        with suppress(ConnectionError):
            return self.ping()


class Ours(Server):
    def command(self):
        return [SPARETIME, "serve", "--port", str(self.port)], self.world.env

    def ping(self):
        return Client(self.port, {})("/")

    def open_page(self):
        token = (self.world.data / "run/token").read_text()
        operator = Client(self.port, {"Authorization": f"Bearer {token}"})
        operator("/api/pages", {"file": str(self.page), "everything": True})
        self._key, port = self.world.store.db.row("SELECT page_key, page_port FROM apps")
        self._client = Client(port, {"Authorization": f"Bearer {self._key}"})
        self._stream = f"ws://127.0.0.1:{port}/_sparetime/stream?key={self._key}"

    def call(self, name, body=None, **query):
        return self._client(f"/_sparetime/{name}", body, **query)

    def list_all(self):
        """It answers while it indexes, so this waits for the moment at which the list is whole."""
        while not self.world.store.memos.get(f"sessions_indexed:{self.world.core.machine.host}"):
            time.sleep(0.01)
        return self.call("list", scope="all")

    def list_app(self):
        return self.call("list")

    def rows(self, listed):
        return json.loads(listed)

    def create(self, target):
        self.call("create", {"prompt": "Tidy up", "target": str(target)})

    def file(self, how, key):
        self.call(how, {"key": key})

    @contextmanager
    def watching(self):
        """Gives a function that readies a wait for the next change to one key."""
        with connect(self._stream, max_size=None, proxy=None) as stream:
            stream.send(json.dumps({"number": 1, "views": {"1": "app"}}))
            stream.recv()
            yield lambda key: lambda: next(frame for frame in stream if key in frame)


class Peer(Server):
    program = None

    def command(self):
        own = {
            "TMPDIR": str(self.world.folder("tmp")),
            "FUSED_RENDER_CLAUDE_BIN": str(self.stub),
            "FUSED_RENDER_NO_AUTO_UPDATE": "1",
            "FUSED_RENDER_NO_LOGIN_PATH": "1",
        }
        env = {name: self.world.env[name] for name in ("PATH", "HOME", "LANG")} | own
        return [self.program, "serve", "--port", str(self.port), "--no-browser"], env

    def ping(self):
        return Client(self.port, {})("/api/tasks/queue")

    def open_page(self):
        self._headers = {"X-Fused": "1", "X-Fused-Page": quote(str(self.page))}
        self._client = Client(self.port, self._headers)

    def list_all(self):
        return self._client("/api/tasks")

    def list_app(self):
        return self._client("/api/tasks", scope="app")

    def rows(self, listed):
        return json.loads(listed)["tasks"]

    def create(self, target):
        self._client("/api/tasks/create", {"prompt": "Tidy up", "target": str(target)})

    def file(self, how, key):
        self._client(f"/api/tasks/{how}", {"key": key})

    @contextmanager
    def watching(self):
        def poll(since, key):
            client = Client(self.port, self._headers)
            while True:
                news = client("/api/tasks/changes", since=since, wait=25, scope="app")
                if key.encode() in news or (
                    json.loads(news).get("full") and key.encode() in client("/api/tasks", scope="app")
                ):
                    return
                since = json.loads(news)["generation"]

        with ThreadPoolExecutor(1) as pool:
            yield lambda key: pool.submit(poll, json.loads(self.list_app())["generation"], key).result


def _lines(folder, session, began):
    for turn in range(2 * TURNS):
        role = "assistant" if turn % 2 else "user"
        content = [{"type": "text", "text": REPLY}] if turn % 2 else f"Step {turn // 2} of the refactoring"
        billed = {"id": f"msg_{uuid.uuid4().hex}", "model": "claude-sonnet-4-5", "usage": USAGE}
        record = {
            "type": role,
            "uuid": str(uuid.uuid4()),
            "sessionId": session,
            "cwd": str(folder),
            "timestamp": datetime.fromtimestamp(began + turn / 100, UTC).isoformat(timespec="milliseconds"),
            "message": {"role": role, "content": content, **(billed if turn % 2 else {})},
        }
        yield json.dumps(record, separators=(",", ":")) + "\n"
