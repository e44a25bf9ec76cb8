"""Every route that `web` does not time, at three sizes: `python -m benchmarks routes`."""

import json
import time
from contextlib import ExitStack, closing

from benchmarks.fill import fill
from benchmarks.rig import SIZES, machine
from benchmarks.web_speed import Client, flat
from tests.support.served import Served

# {own} waits for another host, and {ran} has changed a file on its branch.
READS = (
    *(f"tasks/{{ran}}/{part}" for part in ("transcript", "conversation", "messages", "history", "diff")),
    *(f"tasks/{{own}}/{part}" for part in ("dependencies", "context", "handoff")),
    *("unread?id={ran}", "folder-queue", "usage", "rules", "digest", "logs", "logs?task={ran}", "memory"),
    *("calendar?start={now}&end={next_week}", "folders", "files?task={ran}"),
    "files/content?task={ran}&path=README.md",
)
# Each group leaves the queue as it found it.
WRITES = (
    *("begin fail retry", "cancel retry", "park retry", "quarantine restore", "archive unarchive retry"),
    *("start", "start-beside", "reorder", "read", "send", "override approve", "begin stall answer"),
)
# These tell of 200 waiting tasks at most, and of one day. The smallest queue has far less to tell.
FULL_FROM_10_000 = ("GET digest", "GET logs")
BODIES = {
    "send": {"text": "More"},
    "override": {"state": "proposed", "note": "For a second look"},
    "stall": {"reason": "checkpoint"},
    "answer": {"text": "Yes"},
}


def actions(client):
    world, now = client.served.world, int(time.time())
    shop = world.repo()
    own = world.add(world.folder(), "The task to act on", "--host", "elsewhere")
    ran = world.do(shop, "Work")["id"]
    client.send("POST", "/api/digest/seen").read()
    names = {"own": own, "ran": ran, "now": now, "next_week": now + 7 * 86400}

    def call(method, path, body=None):
        return client.send(method, f"/api/{path.format(**names)}", body).read()

    def add_and_remove():
        added = json.loads(call("POST", "tasks", {"dir": str(shop), "prompt": "Later", "start": "manual"}))
        call("DELETE", f"tasks/{added['id']}")

    def group(words):
        return lambda: [call("POST", f"tasks/{{own}}/{word}", BODIES.get(word)) for word in words.split()]

    return {
        **{f"GET {path}": lambda path=path: call("GET", path) for path in READS},
        **{f"POST {words.replace(' ', ', ')}": group(words) for words in WRITES},
        "POST pause, resume": lambda: [call("POST", path) for path in ("pause", "resume")],
        "PATCH a task": lambda: call("PATCH", "tasks/{own}", {"priority": 2}),
        "POST and DELETE a task": add_and_remove,
    }


def rows():
    with ExitStack() as stack:
        clients = []
        for size in SIZES:
            world = stack.enter_context(machine())
            world.stub("open('notes.txt', 'w').write('Notes'); succeed()")
            fill(world.core, size)
            clients.append(stack.enter_context(closing(Client(stack.enter_context(Served(world))))))
        each = [actions(client) for client in clients]
        for name in each[0]:
            yield from flat(name, [of_size[name] for of_size in each], base=int(name in FULL_FROM_10_000))
