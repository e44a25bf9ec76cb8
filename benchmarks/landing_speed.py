"""Landing twenty tasks beside plain git, and what 200 unreviewed tasks cost a list."""

import asyncio
import shutil
import statistics
import subprocess
import sysconfig
import time
from pathlib import Path

from benchmarks.fill import fill
from benchmarks.rig import Row, machine, medians_ms, process
from sparetime.claude.confinement.shell import run_confined
from sparetime.claude.confinement.task_bounds import bounds_of
from tests.landing.kit import add, finish
from tests.support.served import Served
from tests.support.world import SPARETIME, git

TASKS, UNREVIEWED, ROUNDS = 20, 200, 3
BY_HAND = 'for id in $(seq {}); do git merge --quiet --no-edit "sparetime/$id" && sh -c true; done'


def rows():
    ours, plain, confined = map(statistics.median, zip(*(_land() for _ in range(ROUNDS)), strict=True))
    measure = f"`merge --all`, {TASKS} tasks whose check is `true`"
    yield Row(measure, ours, confined, "`git merge` and the check in a sandbox", 3)
    yield Row(measure, ours, plain, "`git merge` and the check unconfined", 3)
    yield from _lists()


def standard_library(world):
    repo = world.root / "library"
    left_out = shutil.ignore_patterns("__pycache__", "site-packages", "*.so", "*.a")
    shutil.copytree(Path(sysconfig.get_path("stdlib")), repo, ignore=left_out)
    git(repo, "init", "--quiet", "--initial-branch=main")
    git(repo, "add", "--all")
    git(repo, "commit", "--quiet", "--message", "Import")
    git(repo, "gc", "--quiet")
    return repo


def _land(make=standard_library):
    """The base has moved, so every task needs its check."""
    with machine() as world:
        repo = make(world)
        for number in range(TASKS):
            finish(world.core, repo, {f"new_{number}.py": f"value = {number}\n"}, check="true")
        world.commit(repo, {"later.py": ""})
        git(repo, "config", "user.name", "Test")
        git(repo, "config", "user.email", "test@example.com")
        plain, confined = (shutil.copytree(repo, world.root / name, symlinks=True) for name in "ab")
        time.sleep(1)  # git rereads files that are as new as its index
        for folder in (repo, plain, confined):
            git(folder, "status")
        timings = (
            _ms([SPARETIME, "merge", "--all"], world.env, repo),
            _ms(["sh", "-ec", BY_HAND.format(TASKS)], world.env, plain),
            _by_hand_in_a_sandbox(world, confined),
        )
        assert len({git(folder, "rev-parse", "main^{tree}") for folder in (repo, plain, confined)}) == 1
        return timings


def _by_hand_in_a_sandbox(world, repo):
    queue = world.core
    task = world.task(add(queue, repo, in_place=True))
    bounds = bounds_of(task, queue.store, queue.machine, queue.workspaces, world.env)
    asyncio.run(run_confined(bounds, "true", timeout=60))  # to warm the caches
    began = time.perf_counter()
    for id in range(1, TASKS + 1):
        git(repo, "merge", "--quiet", "--no-edit", f"sparetime/{id}")
        assert not asyncio.run(run_confined(bounds, "true", timeout=60)).exit_code
    return (time.perf_counter() - began) * 1000


def _ms(command, env, cwd):
    began = time.perf_counter()
    subprocess.run(command, env=env, cwd=cwd, check=True, capture_output=True)
    return (time.perf_counter() - began) * 1000


def _lists():
    """A tenth of the tasks conflict with their base, and another tenth with each other."""
    with machine() as world, machine() as plain:
        repo = world.repo(files={"base": "", "shared": ""})
        for number in range(UNREVIEWED):
            finish(world.core, repo, {{0: "base", 1: "shared"}.get(number % 10, str(number)): f"{number}\n"})
        fill(plain.core, UNREVIEWED, state="done", files_changed=1)
        world.commit(repo, {"base": "main\n"})
        world.cli("ls", "--review")
        assert len(world.store.reviews.troubled()) == UNREVIEWED // 5
        other = "as many with no repository to watch"

        ls, plain_ls = (process([SPARETIME, "ls"], each.env) for each in (world, plain))
        yield Row(f"`ls`, {UNREVIEWED} unreviewed tasks", *medians_ms([ls, plain_ls]), other, 1.25)

        with Served(world) as ours, Served(plain) as theirs:
            homes = [lambda server=server: _home(server) for server in (ours, theirs)]
            yield Row(f"Home's requests, {UNREVIEWED} unreviewed tasks", *medians_ms(homes), other, 1.5)
            timings = []
            for number in range(5):
                world.commit(repo, {"later": str(number)})
                timings.append([_ms([SPARETIME, "ls"], each.env, repo) for each in (world, plain)])
            medians = (statistics.median(each) for each in zip(*timings, strict=True))
            yield Row("`ls` right after a commit to their base", *medians, other, 1.25)


def _home(server):
    server.get("/api/status")
    server.get("/api/tasks", state="done", limit=50)
    server.get("/api/review")
