"""Three hosts on one PostgreSQL, while one is killed, one is cut off and the database restarts.

    scripts/fleet [TASKS]     as root: each host in a network namespace of its own

The short version in the tests runs on loopback, where a host is cut off by a relay that stops passing bytes.
"""

import os
import socket
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from itertools import combinations
from pathlib import Path

from sparetime.demo.scripted_model import ScriptedModel
from sparetime.errors import StoreDown
from sparetime.queue.drafts import Draft
from sparetime.store.tables.task_lists import Filter
from tests.support.postgres import Cluster
from tests.support.world import World, bash, git, script, until, write

HOSTS = ("ash", "birch", "cedar")
SUBNET = "10.77.0"  # inside this script's own namespaces only


class Relay:
    """A host's link to the database, on loopback."""

    def __init__(self, cluster, number):
        self._cluster, self._up = cluster, threading.Event()
        self._up.set()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self.prefix = ()
        threading.Thread(target=self._accept, daemon=True).start()

    def set_up(self, up):
        self._up.set() if up else self._up.clear()

    def close(self):
        # Else its thread stays in `accept`, and may take connections from a server that gets the descriptor.
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while near := self._listener.accept()[0]:
                far = socket.socket()
                far.connect_ex(("127.0.0.1", self._cluster.port))
                for end in (near, far):
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source, target):
        with suppress(OSError):
            while (data := source.recv(65536)) and self._up.wait():
                target.sendall(data)
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)


class Namespace:
    """A host in a network namespace, joined to this one's bridge by a virtual cable."""

    def __init__(self, cluster, number):
        self._name, self._cable = f"sparetime-{os.getpid()}-{number}", f"cable{number}"
        self.address = f"{SUBNET}.1:{cluster.port}"
        self.prefix = ("/usr/sbin/ip", "netns", "exec", self._name)
        ip(f"netns add {self._name}")
        ip(f"link add {self._cable} master hub up type veth peer name eth0 netns {self._name}")
        for step in (f"addr add {SUBNET}.{10 + number}/24 dev eth0", "link set eth0 up", "link set lo up"):
            ip(f"-n {self._name} {step}")

    def set_up(self, up):
        ip(f"link set {self._cable} {'master hub' if up else 'nomaster'}")

    def close(self):
        ip(f"netns del {self._name}")


def ip(words):
    subprocess.run(["ip", *words.split()], check=True)


@contextmanager
def hosts(root, cluster, link_kind):
    """The operator's machine, which runs nothing, and three that do, each with its link."""
    url = cluster.new_database()
    with ExitStack() as stack:
        made = []
        for number, name in enumerate(("laptop", *HOSTS)):
            (root / name).mkdir()
            model = ScriptedModel().start()
            stack.callback(model.stop)
            world = stack.enter_context(World(root / name, model, quiet=link_kind is Namespace))
            world.env |= {"SPARETIME_HOST": name, "SPARETIME_DATABASE_URL": url}
            if number:
                world.link = link_kind(cluster, number)
                stack.callback(world.link.close)
                world.env["SPARETIME_DATABASE_URL"] = url.replace(
                    f"127.0.0.1:{cluster.port}", world.link.address
                )
            if number and world.link.prefix:  # it needs a model on its own loopback
                command = [
                    *world.link.prefix,
                    sys.executable,
                    "-m",
                    "sparetime.demo.scripted_model",
                    str(model.server_port),
                ]
                inside = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
                stack.callback(inside.kill)
                inside.stdout.readline()
            made.append(world)
        yield made


def weather_the_storm(root, cluster, link_kind, tasks):
    with hosts(root, cluster, link_kind) as (laptop, *workers):
        queue, shop, origin = laptop.core, laptop.repo(), laptop.folder("origin.git")
        git(origin, "init", "--bare")
        git(shop, "remote", "add", "origin", origin)
        git(shop, "push", "origin", "main")
        for id in range(1, tasks + 1):
            # Three times, because a script, unlike a model, does not make a failed call again. The pause
            # outlasts a killed host's agent, whose calls all fail.
            again = bash(f"echo done > result-{id}")
            prompt = script(write(f"result-{id}", "done\n"), again | {"sleep": 3}, again)
            owner = workers[id // 4 % 3]  # every fourth task works in place, in one folder of its host
            where = (owner.folder(), owner.env["SPARETIME_HOST"]) if id % 4 == 0 else (shop, "any")
            queue.intake.add(Draft(str(where[0]), prompt, start="now", host=where[1]))

        def ask(question, timeout=120):
            """The operator's connection is cut too when the database restarts."""

            def answer():
                with suppress(StoreDown):
                    return question()

            return until(answer, timeout + 3 * tasks)

        def done():
            return queue.listing.counts(Filter())["done"]

        def busy(host):
            return [run for run in queue.store.runs.live() if run.host == host and not run.folder]

        ash, birch, _ = workers
        runners = [worker.start("run", prefix=worker.link.prefix) for worker in workers]

        ask(lambda: done() >= tasks // 8 and busy("ash") and ash.agents())
        runners[0].kill()
        until(lambda: not ash.agents(), timeout=2)
        ash.start("run", prefix=ash.link.prefix)

        stranded = []
        while not stranded:
            birch.link.set_up(True)
            ask(lambda: done() >= tasks // 4 and busy("birch") and birch.agents())
            birch.link.set_up(False)
            stranded = busy("birch")
        moved = stranded[0].task_id
        ask(lambda: queue.store.tasks.get(moved).reason == "host_silent")
        assert "Host birch is silent" in laptop.json("show", moved)["waiting_for"]
        assert "birch: silent since" in laptop.cli("status").stdout
        laptop.cli("move", moved, "cedar")
        birch.link.set_up(True)

        cluster.stop()
        cluster.start()

        ask(lambda: done() == tasks)
        events, runs = queue.store.history.since(0, 10**6), queue.store.runs.since(0)
        assert Counter(event.task_id for event in events if event.state == "done") == Counter(
            range(1, tasks + 1)
        )
        for one, other in combinations(runs, 2):
            if one.task_id == other.task_id or (
                one.folder and (one.host, one.folder) == (other.host, other.folder)
            ):
                assert one.ended_at <= other.started_at or other.ended_at <= one.started_at
        assert [run.host for run in queue.store.runs.of_task(moved)][-1] == "cedar"
        for id in range(1, tasks + 1):
            task = queue.store.tasks.get(id)
            if task.workspace.branch:
                assert git(origin, "show", f"{task.workspace.branch}:result-{id}") == "done"
            else:
                assert Path(task.dir, f"result-{id}").exists()
        assert "+done" in laptop.cli("diff", moved).stdout
        laptop.cli("merge", moved)
        assert (shop / f"result-{moved}").exists()
        return {"done": tasks, "runs by host": dict(Counter(run.host for run in runs))}


if __name__ == "__main__":
    for step in ("link set lo up", "link add hub up type bridge", f"addr add {SUBNET}.1/24 dev hub"):
        ip(step)
    with tempfile.TemporaryDirectory() as folder, Cluster(also_on=f"{SUBNET}.1") as database:
        print(weather_the_storm(Path(folder), database, Namespace, int(sys.argv[1]) if sys.argv[1:] else 300))
