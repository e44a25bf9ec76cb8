"""The HTTP API's speed, memory and idle CPU at three sizes: `python -m benchmarks web`."""

import json
import time
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from urllib.parse import urlencode

import psutil

from benchmarks import pages_peer
from benchmarks.fill import fill, project
from benchmarks.rig import SIZES, Row, machine, median_ms, medians_ms
from tests.support.served import Served, messages

FLAT = 1.5
IDLE_SECONDS = 10
# A twentieth of fused-render's list, and half of its best time to a watcher.
PROJECT_LIST_MS = 22
WATCHER_MS = 12


class Client:
    """One kept connection, through the leanest client there is, so that the time is the server's."""

    def __init__(self, served):
        self.served, self.queue = served, served.world.core
        self._connection = HTTPConnection("127.0.0.1", served.port)
        self._headers = {"Authorization": f"Bearer {served.token}", "Content-Type": "application/json"}

    def send(self, method, path, body=None):
        self._connection.request(method, path, body and json.dumps(body), self._headers)
        reply = self._connection.getresponse()
        assert reply.status in (200, 201), reply.read()
        return reply

    def getter(self, path, **query):
        return lambda: self.send("GET", f"/api/{path}?{urlencode(query)}").read()

    def close(self):
        self._connection.close()


def filters(client):
    """Pages of three, which the smallest queue can fill too. A filter that matches nothing is the worst."""
    folder = project(client.queue, 7)
    return {
        "deep in the list": {"after": 20},
        "queue order": {"order": "queue"},
        "queue order, project with no tasks": {"order": "queue", "project": f"{folder}-none"},
        "state": {"state": "failed"},
        "project": {"project": folder},
        "project with no tasks": {"project": f"{folder}-none"},
        "folder above all projects": {"project": folder.parent},
        "project and state": {"project": folder, "state": "done"},
        "agent": {"agent": "research"},
        "agent with no tasks": {"agent": "none"},
        "type": {"type": "fix"},
        "type with no tasks": {"type": "none"},
        "tag": {"tag": "api"},
        "tag on no task": {"tag": "none"},
        "archived": {"archived": "true"},
        "quarantined": {"quarantined": "true"},
        "terminal": {"terminal": "true"},
        "open ask": {"needs": "answer"},
        "to review": {"needs": "review"},
        "common word": {"text": "test"},
        "word in no task": {"text": "zebra"},
        "word in one old task": {"text": "heron"},
        "word in results": {"text": "done,"},
        "two words": {"text": "cart simplify"},
        "common word and state": {"text": "test", "state": "failed"},
        "common word, state with no tasks": {"text": "test", "state": "running"},
        "common word, queue order": {"text": "test", "order": "queue"},
        "word in no task, queue order": {"text": "zebra", "order": "queue"},
        "two letters in no task": {"text": "zq"},
        "two letters in one old task": {"text": "fe"},
        "two common letters": {"text": "te"},
        "one letter in no task": {"text": "q"},
        "one common letter": {"text": "e"},
        "number of a task": {"text": "#12"},
    }


def flat(measure, actions, limit=None, base=0):
    """`base` says which of the sizes the largest is compared with."""
    times = medians_ms(actions, 40)
    for size, took in zip(SIZES, times, strict=True) if limit else ():
        yield Row(f"{measure}, {size:,} tasks", took, limit, "limit", 1)
    yield Row(f"{measure}, {SIZES[-1]:,} tasks", times[-1], times[base], f"at {SIZES[base]:,}", FLAT)


def watcher(client, stack):
    """An action that changes a task over HTTP, and waits until a stream has told of it."""
    stream = stack.enter_context(closing(Client(client.served))).send("GET", "/api/stream")
    news = messages(line.decode() for line in stream)
    next(news)

    def change():
        client.send("PATCH", "/api/tasks/1", {"title": "Renamed"}).read()
        assert next(news)["task"]["title"] == "Renamed"

    client.close()
    return change


def at_rest(clients):
    """With a stream open, as when a dashboard is."""
    processes = [psutil.Process(client.served.process.pid) for client in clients]
    for process in processes:
        process.cpu_percent()
    time.sleep(IDLE_SECONDS)
    for size, process in zip(SIZES, processes, strict=True):
        yield Row(f"Idle CPU, {size:,} tasks", process.cpu_percent(), 1, "limit", 1, "%")
        yield Row(f"Memory, {size:,} tasks", process.memory_info().rss / 1e6, 150, "limit", 1, "MB")


def after_use(client):
    """When a task has run, MCP has been called, and a page has listed every task."""
    world, served = client.served.world, client.served
    world.do(world.repo(), "Work")
    tools = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    served.post("/mcp", tools, headers={"Accept": "application/json, text/event-stream"})
    (page := world.folder("app") / "index.html").write_text("<!doctype html>")
    served.post("/api/pages", {"file": str(page), "everything": True})
    key, port = world.store.db.row("SELECT page_key, page_port FROM apps")
    pages_peer.Client(port, {"Authorization": f"Bearer {key}"})("/_sparetime/list", scope="all")
    time.sleep(IDLE_SECONDS)
    return psutil.Process(served.process.pid).memory_info().rss / 1e6


def rows():
    with ExitStack() as stack:
        clients = []
        for size in SIZES:
            world = stack.enter_context(machine())
            fill(world.core, size)
            world.store.tasks.update(2, title="Feed the heron")
            world.core.tidying.run()  # or the server does its weekly one while the first rows are timed
            clients.append(stack.enter_context(closing(Client(stack.enter_context(Served(world))))))
        yield from flat("First page of 50", [client.getter("tasks") for client in clients], 10)
        yield from flat("One task", [client.getter("tasks/50") for client in clients], 3)
        for size, client in zip(SIZES[1:], clients[1:], strict=True):
            took = median_ms(client.getter("tasks", project=project(client.queue, 7), limit=500), 50)
            yield Row(f"500 rows of one project, {size:,} tasks", took, PROJECT_LIST_MS, "limit", 1)
        for name in filters(clients[0]):
            pages = [client.getter("tasks", limit=3, **filters(client)[name]) for client in clients]
            yield from flat(f"Page by filter: {name}", pages)
        for path in ("choices", "counts", "status"):
            yield from flat(f"/api/{path}", [client.getter(path) for client in clients])
        yield from flat("A change to its watcher", [watcher(client, stack) for client in clients], WATCHER_MS)
        yield from at_rest(clients)
        measure = f"Memory after a task and a page, {SIZES[1]:,} tasks"
        yield Row(measure, after_use(clients[1]), 150, "limit", 1, "MB")
