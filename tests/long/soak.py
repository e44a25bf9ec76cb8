"""Runs many tasks with the real binary and lands them, while runners and merges are killed at random.

scripts/soak [TASKS] [KILLS] [SEED]
"""

import random
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

from sparetime.demo.scripted_model import ScriptedModel
from sparetime.queue.drafts import Draft
from sparetime.store.tables.task_lists import Filter
from tests.long.morning import land_all
from tests.support.world import World, bash, git, say, script, snapshot, until, write


def soak(world, tasks, kills, seed):
    rng, shop, queue = random.Random(seed), world.repo(), world.core
    world.configure("slots = 3")
    (shop / "README.md").write_text("An edit of the user's, never committed.\n")
    for id in range(1, tasks + 1):
        steps = (
            write(f"steps-{id}", "1\n"),
            *(bash(f"echo {step} >> steps-{id}") | {"sleep": step - 2} for step in (2, 3)),
        )
        check = f"test -s steps-{id}" if rng.random() < 0.2 else ""
        parent = [str(rng.randrange(1, id))] if id > 1 and rng.random() < 0.1 else []
        queue.intake.add(
            Draft(
                str(shop),
                script(*steps, say("ok", sleep=rng.random())),
                start="now",
                check=check,
                depends_on=parent,
            )
        )
    before, doubled, over, slowest = snapshot(shop), set(), threading.Event(), 0.0
    watcher = threading.Thread(target=_watch, args=(world, doubled, over))
    watcher.start()
    try:
        for kill in range(kills):
            runner = world.start("run")
            if rng.random() < 0.9:  # else it dies as it starts
                due = tasks * kill // kills
                until(
                    lambda due=due: (world.agents() and _count(queue, "done") >= due) or _at_rest(queue),
                    timeout=300,
                )
            time.sleep(rng.uniform(0, 1.5))  # the random moment
            runner.kill()
            killed = time.monotonic()
            until(lambda: not world.agents(), timeout=2)
            slowest = max(slowest, time.monotonic() - killed)
        runner = world.start("run")
        until(lambda: _at_rest(queue), timeout=60 + 5 * tasks)
        runner.terminate()
        runner.wait()
    finally:
        over.set()
        watcher.join()

    assert [row for row in queue.listing.page(Filter(), None) if row.state != "done"] == []
    assert Counter(
        event.task_id for event in queue.store.history.since(0, 10**6) if event.state == "done"
    ) == Counter(range(1, tasks + 1))
    assert not doubled
    assert not world.agents()
    assert snapshot(shop) == before
    logs = Counter(
        " ".join(git(shop, "show", f"sparetime/{id}:steps-{id}").split()) for id in range(1, tasks + 1)
    )
    # No step is repeated. A killed one may be missing: a script, unlike a model, does not try again.
    assert all(log.split() == sorted(set(log.split())) for log in logs)
    return {
        "done": tasks,
        "kills": kills,
        "slowest clean-up (s)": round(slowest, 2),
        "steps in the results": dict(logs),
        **land_all(world, shop, tasks, kills, rng),
    }


def _count(queue, *states):
    return sum(queue.listing.counts(Filter(states)).values())


def _at_rest(queue):
    return not _count(queue, "running") and not queue.admission.peek() and not queue.store.line.next_release()


def _watch(world, doubled, over):
    """Notes any task that has agents of two runs, or of two runners, at one time."""
    while not over.wait(0.1):
        marks = set()
        for process in world.agents():
            with suppress(psutil.Error, KeyError):
                env = process.environ()
                marks.add((env["SPARETIME_TASK"], env["SPARETIME_RUN"], process))
        for task, mark, process in marks:
            if any(
                (task, True) == (other, mark != theirs) and twin.is_running() and process.is_running()
                for other, theirs, twin in marks
            ):
                doubled.add(task)


if __name__ == "__main__":
    given = [int(word) for word in sys.argv[1:]]
    with (
        tempfile.TemporaryDirectory() as root,
        World(Path(root), ScriptedModel().start(), quiet=True) as made,
    ):
        print(soak(made, *given, *(200, 30, 1)[len(given) :]))
