"""Many processes on one store."""

import subprocess
import sys
from collections import Counter

from sparetime.queue.drafts import Draft
from tests.support.world import until

ADDER = """
import gc, sys
from sparetime.cli import main
for number in range(int(sys.argv[3])):
    assert main(["add", sys.argv[1], f"{sys.argv[2]}-{number}"]) == 0
    gc.collect()  # which closes its connection, as the end of a process would
"""


def test_adds_from_eight_processes_lose_none(any_world):
    world, quiet = any_world, subprocess.DEVNULL
    each = 20 if world.store.db.shared else 125  # every add connects anew, which PostgreSQL makes dear
    adders = [
        subprocess.Popen(
            [sys.executable, "-c", ADDER, world.folder(), str(name), str(each)],
            env=world.env,
            stdout=quiet,
            stderr=quiet,
        )
        for name in range(8)
    ]
    assert [adder.wait() for adder in adders] == [0] * 8
    tasks = world.json("ls", "--all")
    assert (
        len({task["id"] for task in tasks}) == len({task["uuid"] for task in tasks}) == len(tasks) == 8 * each
    )
    for name in range(8):
        own = [task["prompt"] for task in tasks if task["prompt"].startswith(f"{name}-")]
        assert own == [f"{name}-{number}" for number in range(each)]


def test_two_runners_never_start_a_task_twice_nor_touch_a_claimed_one(any_world):
    world = any_world
    world.configure("slots = 4")
    world.stub(
        "text = prompt(); open(HOME + '/ran', 'a').write(text.split()[-1] + ' '); init(); reply(); result()"
    )
    world.cli("pause")
    for number in range(1, 42):
        world.core.intake.add(Draft(str(world.folder(f"project-{number}")), f"task-{number}", start="now"))
    world.cli("begin", 41)
    world.runner()
    world.start("run")
    until(lambda: len(world.store.runners.serving()) == 2)

    world.cli("resume")

    for id in range(1, 41):
        world.reaches(id, "done")
    assert Counter((world.home / "ran").read_text().split()) == {
        f"task-{number}": 1 for number in range(1, 41)
    }
    assert len({run.runner for run in world.store.runs.since(0)}) == 2
    assert world.task(41).claimed_by == "operator"
