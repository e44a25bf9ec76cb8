"""Importing, the MCP tools, the plugin's routes and the way to the tab: `python -m benchmarks handoff`.

The figure for the tab itself needs the CloudCLI that scripts/test-cloudcli installs.
"""

import json
import statistics
import sys
import time
from contextlib import ExitStack
from datetime import timedelta

from websockets.sync.client import connect

from benchmarks.fill import fill
from benchmarks.rig import SIZES, Row, machine, median_ms, medians_ms
from sparetime.queue.drafts import Draft
from tests.agent_tasks.cloudcli_host import ENTRY, cloudcli, host_page
from tests.agent_tasks.kit import CREATED, client, document, name_agents, over_stdio, plugin_backend, save
from tests.support.browser import chromium

FILES = 10_000
IMPORT_MS = 5000
TAB_MS = 300
FLAT = 1.5
TIMES = 15
# Longer than any pause that the server or the tab takes after a change.
QUIET_SECONDS = 0.5


def importing():
    with machine() as world:
        for number in range(FILES):
            task = document(created=CREATED + timedelta(seconds=number), status="completed")
            for minutes, status in enumerate(("approved", "in-progress", "completed"), 1):
                at = task["created"] + timedelta(minutes=minutes)
                task["history"].append({"timestamp": at, "status": status, "actor": "developer", "note": ""})
            task["result"] = {"output": "Done.", "completed_by": "developer", "completed_at": at}
            save(world.root / "old", task)
        began = time.perf_counter()
        shown = world.terminal("import", world.root / "old")
        taken = (time.perf_counter() - began) * 1000
        assert f"Imported {FILES:,} tasks" in shown, shown[-500:]
        assert "] 50% of" in shown
        yield Row(f"import {FILES:,} files, with the bar", taken, IMPORT_MS, "limit", 1)


def calls(tools, http):
    """Each action, by name. One that changes a task gets a fresh one, made before the clock starts."""

    def on_fresh(act, prepare=lambda id: None, **submitted):
        def make():
            ids = [tools.submit(**submitted) for _ in range(TIMES + 1)]
            for id in ids:
                prepare(id)
            return lambda: act(ids.pop())

        return make

    def tool(name, **arguments):
        def act(id):
            assert getattr(tools, name)(task_id=id, **arguments).get("ok", True)

        return act

    def post(action, **body):
        return lambda id: http.post(f"/tasks/{id}/{action}", json=body).raise_for_status()

    def get(path):
        return lambda: lambda: http.get(path).raise_for_status()

    def listing(**filter):
        return lambda: lambda: tools.list_tasks(**filter)

    override = {"status": "in-progress", "allow_override": True, "note": "By hand"}
    return {
        "list_tasks": listing(),
        "list_tasks, by agent and status": listing(target_agent="developer", status="completed", limit=3),
        "list_tasks, by an agent with no tasks": listing(target_agent="nobody"),
        "list_tasks, by a status that no task has": listing(status="pending-approval"),
        "list_tasks, by agent and a status that none has": listing(target_agent="developer", status="parked"),
        "GET /tasks?limit=50": get("/tasks?limit=50"),
        "GET /tasks, by an agent with no tasks": get("/tasks?agent=nobody"),
        "GET /health": get("/health"),
        "GET /tasks/:id": get("/tasks/50"),
        "submit_task": lambda: tools.submit,
        "queue_task": lambda: lambda: tools.queue_task(prompt="Tidy up")["task_id"],
        "get_task": on_fresh(tool("get_task")),
        "update_task": on_fresh(tool("update_task", status="in-progress")),
        "set_task_status": on_fresh(tool("set_task_status", **override)),
        "cancel_task": on_fresh(tool("cancel_task")),
        "quarantine_task": on_fresh(tool("quarantine_task")),
        "restore_task": on_fresh(tool("restore_task"), tool("quarantine_task")),
        "park_task": on_fresh(tool("park_task")),
        "unpark_task": on_fresh(tool("unpark_task"), tool("park_task")),
        "amend_task": on_fresh(tool("amend_task", amendment="Gently.")),
        "POST approve": on_fresh(post("approve"), requires_approval=True),
        "POST start": on_fresh(post("start")),
        "POST cancel": on_fresh(post("cancel")),
        "POST status": on_fresh(post("status", **override)),
        "POST quarantine": on_fresh(post("quarantine")),
        "POST restore": on_fresh(post("restore"), post("quarantine")),
    }


def growth():
    with ExitStack() as stack:
        tables, backends = [], []
        for size in SIZES:
            world = stack.enter_context(machine())
            name_agents(world, developer="craftsman")
            fill(world.core, size)
            world.cli("plugin", "install")
            _, url, token = stack.enter_context(plugin_backend(world))
            http = stack.enter_context(client(url, x_plugin_secret_token=token))
            tables.append(calls(stack.enter_context(over_stdio(world, "--operator")), http))
            backends.append((world, url, http))
        for name in tables[0]:
            small, *larger = medians_ms([table[name]() for table in tables], TIMES)
            for size, taken in zip(SIZES[1:], larger, strict=True):
                yield Row(f"{name}, {size:,} tasks", taken, small, f"{SIZES[0]} tasks", FLAT)
        # The contract has this list whole, so its time is compared for each task.
        each = [
            median_ms(lambda http=http: http.get("/tasks").raise_for_status(), 1) * 1000 / size
            for size, (_, _, http) in zip(SIZES, backends, strict=True)
        ]
        yield Row(f"GET /tasks, for each of {SIZES[2]:,}", each[2], each[1], f"of {SIZES[1]:,}", FLAT, "µs")
        for size, (world, url, _) in zip(SIZES, backends, strict=True):
            with connect(f"ws{url[4:]}/ws", proxy=None) as socket:
                assert json.loads(socket.recv(30))["type"] == "connected"
                taken = change_seen_ms(world, lambda _, socket=socket: socket.recv(30))
            yield Row(f"a change reaches the WebSocket, {size:,} tasks", taken, TAB_MS, "limit", 1)


def change_seen_ms(world, wait_for):
    """From before a task is added by another process, until `wait_for(title)` returns."""
    samples = []
    for number in range(TIMES):
        time.sleep(QUIET_SECONDS)
        began, title = time.perf_counter(), f"Fresh task {number}."
        world.core.intake.add(Draft(str(world.folder()), title), agent="developer", state="proposed")
        wait_for(title)
        samples.append((time.perf_counter() - began) * 1000)
    return statistics.median(samples)


def to_the_tab():
    if not ENTRY.exists():
        print(
            "The tab is not measured. Run scripts/test-cloudcli once, to install CloudCLI.", file=sys.stderr
        )
        return
    drawn = """(root, title) => new Promise((done, fail) => {
        setTimeout(() => fail(new Error(`The tab never showed "${title}"`)), 30000);
        const look = () => (root.textContent.includes(title) ? done() : requestAnimationFrame(look));
        look();
    })"""
    for size in SIZES:
        with machine() as world:
            fill(world.core, size)
            world.cli("plugin", "install")
            with cloudcli(world) as host, chromium() as browser:
                root = host.open_tab(host_page(browser)).element_handle()
                taken = change_seen_ms(world, lambda title, root=root: root.evaluate(drawn, title))
        yield Row(f"a change is drawn in CloudCLI's tab, {size:,} tasks", taken, TAB_MS, "limit", 1)


def rows():
    yield from importing()
    yield from growth()
    yield from to_the_tab()
