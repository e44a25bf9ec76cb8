"""A task that fills the disk is stopped, and the queue goes on. The disk is a small one of the test's own."""

import json
import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.world import SPARETIME, bash, git, script, until, write

MB = 1_000_000


class SmallDisk:
    """Holds the queue's folder. It is mounted in a namespace, so commands are run inside that."""

    def __init__(self, world):
        self.world = world
        mount = f"mount -t tmpfs -o size={170 * MB} none {world.data} && echo && exec cat"
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.holder = subprocess.Popen(
            ["unshare", "--map-current-user", "--keep-caps", "--mount", "sh", "-c", mount], **pipes
        )
        assert self.holder.stdout.readline()
        self.path = Path(f"/proc/{self.holder.pid}/root{world.data}")
        self.prefix = (
            "nsenter",
            f"--target={self.holder.pid}",
            "--user",
            "--mount",
            "--preserve-credentials",
        )

    def start_runner(self, config=""):
        self.world.configure(f"slots = 1\n{config}")
        shutil.copy(self.world.data / "config.toml", self.path)
        self.world.start("run", prefix=self.prefix)
        until((self.path / "reserve").exists)

    def json(self, *args):
        command = [*self.prefix, SPARETIME, *map(str, args), "--json"]
        done = subprocess.run(command, env=self.world.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def at_rest(self, id):
        subprocess.run([*self.prefix, SPARETIME, "wait", str(id), "--timeout", "45"], env=self.world.env)
        return self.json("show", id)

    def fill(self):
        with suppress(OSError), (self.path / "film").open("ab", buffering=0) as film:
            while film.write(bytes(MB)):
                pass


@pytest.fixture
def disk(world):
    made = SmallDisk(world)
    with made.holder:
        yield made


def test_a_runaway_build_and_a_checkout_too_big_are_stopped_and_the_next_task_runs(world, disk):
    disk.start_runner()
    shop, huge = world.repo(files={".gitignore": "build/\n"}), world.repo("huge")
    for name in "ab":
        (huge / name).write_bytes(b"x" * 90 * MB)
    git(huge, "add", ".")
    git(huge, "commit", "--quiet", "--message", "Add the data")
    runaway = bash("mkdir build; head -c 400M /dev/zero > build/core; sleep 600")
    disk.json("add", shop, script(write("notes", "half"), write("build.log", ""), runaway), "--now")
    disk.json("add", huge, "work", "--now")
    disk.json("add", shop, script(write("notes", "whole")), "--now")

    assert disk.at_rest(3)["state"] == "done"
    first, second = disk.json("show", 1), disk.json("show", 2)
    assert {(task["state"], task["reason"]) for task in (first, second)} == {("unfinished", "disk")}
    assert "It filled the disk by writing" in first["detail"]
    assert "These were deleted: build/core." in first["detail"]
    assert git(shop, "show", "sparetime/1:notes") == "half"
    assert disk.json("status")["holds"] == []
    assert os.statvfs(disk.path).f_bavail * os.statvfs(disk.path).f_frsize > 130 * MB


def test_on_a_disk_that_something_else_filled_a_hold_shows_and_commands_work(world, disk):
    disk.start_runner()
    shop, waits = world.repo(), bash("test -e started || { touch started; sleep 600; }")
    disk.json("add", shop, script(waits), "--now")
    disk.json("add", shop, "work", "--manual")
    until(lambda: list(disk.path.glob("workspaces/1/work/shop/started")))

    disk.fill()

    (hold,) = until(lambda: disk.json("status")["holds"])
    assert (hold["kind"], disk.json("show", 1)["state"]) == ("disk", "pending")
    disk.fill()
    assert disk.json("cancel", 2)["state"] == "cancelled"
    disk.json("pause")
    disk.json("resume")
    (disk.path / "film").unlink()
    task = disk.at_rest(1)
    assert (task["state"], task["attempts"]) == ("done", 0)


def test_a_run_that_writes_more_than_its_limit_is_stopped(world, disk):
    disk.start_runner("max_disk_gb = 0.02")
    disk.json("add", world.repo(), script(bash("head -c 30M /dev/zero > /tmp/dump; sleep 600")), "--now")
    task = disk.at_rest(1)
    assert (task["state"], task["reason"]) == ("unfinished", "disk")
    assert "more than max_disk_gb allows" in task["detail"]
