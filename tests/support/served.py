"""A real `sparetime serve` in a World, and a client for it."""

import json
import re
import time
from contextlib import contextmanager

import httpx2

from sparetime.home import Home
from sparetime.web.address import running_server
from sparetime.web.auth.logins import login_link
from tests.support.world import until


class Api:
    """Calls that check the status. A subclass sets `url`, and `http`, a client that is logged in."""

    def client(self, **options):
        """One with no login."""
        return httpx2.Client(base_url=self.url, timeout=30, trust_env=False, verify=False, **options)

    def call(self, method, path, body=None, status=200, **options):
        reply = self.http.request(method, path, json=body, **options)
        assert reply.status_code == status, f"{method} {path}: {reply.status_code} {reply.text[:2000]}"
        return reply.json()

    def get(self, path, /, status=200, **params):
        return self.call("GET", path, status=status, params=params or None)

    def post(self, path, body=None, status=200, **options):
        return self.call("POST", path, body, status, **options)

    def add(self, folder, prompt="Tidy up", **settings):
        """A task that waits for Start, unless `start` says otherwise."""
        return self.post(
            "/api/tasks", {"dir": str(folder), "prompt": prompt, "start": "manual", **settings}, 201
        )

    @contextmanager
    def stream(self, path="/api/stream", headers=None, **params):
        """The messages as they come, each with its `id`. The first is `ready`."""
        with self.http.stream("GET", path, params=params, headers=headers) as reply:
            assert reply.status_code == 200, reply.read()
            yield messages(reply.iter_lines())


class Served(Api):
    """`with Served(world) as served:`. Its calls carry the bearer token."""

    def __init__(self, world, *options):
        self.world, self.options, self.port = world, options, 0
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.http.close()
        if self.process.poll() is None:
            self.stop()

    def start(self):
        """After `stop`, on the same port."""
        self.process = process = self.world.start("serve", "--port", self.port, *self.options)

        def printed():
            assert process.poll() is None, process.log.read_text()
            return re.search(r"(http://\S+:(\d+))/login\S+(?=\n)", process.log.read_text())

        found = until(printed)
        self.printed_link, self.url, self.port = found[0], found[1], int(found[2])
        self.token = (self.world.data / "run" / "token").read_text()
        self.http = self.client(headers={"Authorization": f"Bearer {self.token}"})

    @property
    def link(self):
        """A fresh one each time, since a link works once."""
        return login_link(running_server(Home.locate(self.world.env)), time.time())

    def stop(self):
        """As a service manager would. Returns the exit code."""
        self.process.terminate()
        return self.process.wait(30)

    def kill(self):
        """As a crash would, which is also quicker."""
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.stop()
        self.http.close()
        self.start()


def messages(lines):
    id = None
    for line in lines:
        if line.startswith("id: "):
            id = line.removeprefix("id: ").strip()
        elif line.startswith("data: "):
            yield {"id": id, **json.loads(line.removeprefix("data: "))}
