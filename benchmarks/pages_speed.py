"""Pages and terminal sessions, beside fused-render and at three sizes: `python -m benchmarks pages`.

The peer tries downloads as it starts, so both sides run in a network namespace that has only loopback.
That needs Linux, with `unshare` and `ip`.
"""

import json
import statistics
import subprocess
import sys
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from benchmarks.fill import fill
from benchmarks.pages_peer import FOLDERS, Ours, Peer
from benchmarks.rig import SIZES, Row, machine, median_ms, python_peer
from benchmarks.web_speed import flat
from tests.support.world import until

PEER = "fused-render"
MANY, FEW = 10_000, 100
IDLE_SECONDS = 10
ROUNDS = 3  # a start can be timed only once in each
# Its own process tree too, so that the peer's detached hosts end with it.
APART = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]


def rows():
    yield from beside_the_peer()
    yield from at_each_size()


def beside_the_peer():
    program = python_peer(PEER, f"{PEER}[cli]==0.7.0") / PEER
    inside = [
        "sh",
        "-c",
        'ip link set lo up && exec "$@"',
        "sh",
        sys.executable,
        "-m",
        __spec__.name,
        program,
    ]
    told = subprocess.run(
        [*APART, *inside], cwd=Path(__file__).parents[1], stdout=subprocess.PIPE, check=True
    )
    ours, theirs, theirs_small = json.loads(told.stdout)

    def row(measure, name, most, unit="ms"):
        return Row(measure, ours[name], theirs[name], PEER, most, unit)

    yield row("Create over HTTP to agent process started", "create", 0.5)
    yield row("One project's list (500 rows)", "list", 0.05)
    yield Row("A change to its watcher", ours["watch"], theirs_small, f"{PEER} at {FEW}", 0.5)
    yield Row("A new transcript to its watcher", ours["transcript"], 500, "limit", 1)
    yield row("First index of 10,000 transcripts, to the whole list", "index", 0.5)
    yield row("The same, counted from launch", "index_from_launch", 1)
    yield row("Slowest answer meanwhile", "slowest_answer", 1)
    yield Row("Slowest write to the store meanwhile", ours["slowest_write"], 500, "limit", 1)
    yield row("The whole list after a restart", "restart", 0.1)
    yield row("The same, counted from launch", "restart_from_launch", 1)
    yield row("One project's list after a restart", "project_restart", 0.1)
    for measure, name, limit, unit in (("Memory", "memory", 150, "MB"), ("Idle CPU", "cpu", 1, "%")):
        yield row(measure, name, 1, unit)
        yield Row(measure, ours[name], limit, "limit", 1, unit)


def at_each_size():
    with ExitStack() as stack:
        calls = []
        for size in SIZES:
            server = Ours(stack.enter_context(machine()))
            fill(server.world.core, size)
            stack.enter_context(server.running()).open_page()
            calls.append(_calls(server, stack))
        for name in calls[0]:
            limit = {"get": 3, "list, first page of 50": 10}.get(name)
            yield from flat(f"Page call: {name}", [each[name] for each in calls], limit)


def _calls(server, stack):
    """Each call, on a task that has had one turn."""
    made = json.loads(server.call("create", {"prompt": "Tidy up"}))
    key, later = made["id"], {"prompt": "Later", "due": 4e12}
    server.world.reaches(key, "done")
    waiting = json.loads(server.call("create", later))["id"]
    read, write = server.call, lambda name, **body: server.call(name, {"key": key, **body})

    def create_and(name):
        return lambda: write(name, key=json.loads(server.call("create", later))["id"])

    calls = {
        "list, first page of 50": lambda: read("list", scope="all", limit=50),
        "list, the app's first 5": lambda: read("list", limit=5),
        **{name: partial(read, name, key=key) for name in ("get", "messages", "transcript", "export")},
        **{name: partial(read, name) for name in ("queue", "ui")},
        "setQueue, off and on": lambda: [server.call("queue", {"enabled": on}) for on in (False, True)],
        "markRead": lambda: write("read"),
        "settings": lambda: write("settings", effort="low"),
        "archive and unarchive": lambda: [write("archive"), write("unarchive")],
        "send": lambda: write("send", key=waiting, text="More"),
        "create and cancel": create_and("cancel"),
        "create and delete": create_and("delete"),
    }
    # Last, since an open stream does some work at every write.
    stream = []

    def watched():
        if not stream:
            stream.append(stack.enter_context(server.watching()))
        for how in ("archive", "unarchive"):
            write(how)
            stream[0](f'"id":"{key}"')()

    return calls | {"watch, two changes": watched}


def _measure(kind):
    with machine() as world:
        server = kind(world)
        server.write_transcripts(MANY)
        with server.running():
            write = partial(world.store.memos.set, "benchmark", 1)
            with _slowest(server.ping) as answer, _slowest(write) as written:
                found = _first_list(server, "index", server.list_all, MANY)
        found |= {"slowest_answer": answer.result(), "slowest_write": written.result()}
        with server.running():
            found |= _first_list(server, "project_restart", server.list_app, MANY // FOLDERS)
        with server.running():
            found |= _first_list(server, "restart", server.list_all, MANY) | _idle(server)
            return found | {
                "list": median_ms(server.list_app, 7),
                "watch": _watch(server),
                "transcript": _new_transcript(server) if kind is Ours else 0,  # the peer never tells
                "create": _create(server),
            }


def _first_list(server, name, read, count):
    began = time.perf_counter()
    server.open_page()
    listed = read()
    ended = time.perf_counter()
    assert len(server.rows(listed)) == count
    return {name: (ended - began) * 1000, f"{name}_from_launch": (ended - server.launched) * 1000}


@contextmanager
def _slowest(action):
    """Repeats an action in the background. The future has its longest time."""
    over = threading.Event()

    def repeat():
        longest = 0
        while not over.wait(0.1):
            began = time.perf_counter()
            action()
            longest = max(longest, time.perf_counter() - began)
        return longest * 1000

    with ThreadPoolExecutor(1) as pool:
        try:
            yield pool.submit(repeat)
        finally:
            over.set()


def _idle(server):
    time.sleep(5)  # for what either does once after its start
    server.process.cpu_percent()
    time.sleep(IDLE_SECONDS)
    return {"cpu": server.process.cpu_percent(), "memory": server.process.memory_info().rss / 1e6}


def _watch(server):
    key, times = server.rows(server.list_app())[0]["key"], []
    with server.watching() as ready:
        for how in ("archive", "unarchive") * 4:
            told = ready(key)
            time.sleep(0.3)  # so that a long poll is waiting, and the last change has died down
            began = time.perf_counter()
            server.file(how, key)
            told()
            times.append((time.perf_counter() - began) * 1000)
    return statistics.median(times)


def _new_transcript(server):
    times = []
    with server.watching() as ready:
        for _ in range(3):
            told = ready(session := str(uuid.uuid4()))
            time.sleep(0.3)
            began = time.perf_counter()
            server.write_transcript(server.page.parent, session, time.time())
            told()
            times.append((time.perf_counter() - began) * 1000)
    return statistics.median(times)


def _create(server):
    times = []
    for count, folder in enumerate(server.folders[:8], 1):
        time.sleep(2)  # so that the last task's work is over
        began = time.time()
        server.create(folder)
        until(lambda count=count: len(server.agent_starts()) == count)
        times.append((server.agent_starts()[-1] - began) * 1000)
    return statistics.median(times[1:])


def _small_watch():
    with machine() as world:
        server = Peer(world)
        server.write_transcripts(FEW)
        with server.running():
            server.open_page()
            return _watch(server)


def _medians(rounds):
    return {name: statistics.median(each[name] for each in rounds) for name in rounds[0]}


if __name__ == "__main__":
    Peer.program = sys.argv[1]
    ours, theirs = zip(*[(_measure(Ours), _measure(Peer)) for _ in range(ROUNDS)], strict=True)
    print(json.dumps([_medians(ours), _medians(theirs), _small_watch()]))
