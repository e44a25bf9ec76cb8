"""Landing twenty tasks beside plain git, and what 200 unreviewed tasks cost a list."""

import shutil
import statistics
import subprocess
import sysconfig
import time
from pathlib import Path

from benchmarks.rig import Row, machine, medians_ms, process
from sparetime.queue.drafts import Draft
from tests.landing.kit import finish
from tests.support.served import Served
from tests.support.world import SPARETIME, git

TASKS, UNREVIEWED, ROUNDS = 20, 200, 3
BY_HAND = 'for id in $(seq {}); do git merge --quiet --no-edit "sparetime/$id" && sh -c true; done'


def rows():
    for name, make in (("Python's standard library", standard_library), ("a project of one file", one_file)):
        timings = [_land(make) for _ in range(ROUNDS)]
        ours, by_hand = (statistics.median(each) for each in zip(*timings, strict=True))
        yield Row(f"`merge --all`, {TASKS} tasks, {name}", ours, by_hand, "`git merge` and the check", 3)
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


def one_file(world):
    return world.repo()


def _land(make):
    """The base has moved, so every task needs its check."""
    with machine() as world:
        repo = make(world)
        for number in range(TASKS):
            finish(world.core, repo, {f"new_{number}.py": f"value = {number}\n"}, check="true")
        world.commit(repo, {"later.py": ""})
        git(repo, "config", "user.name", "Test")
        git(repo, "config", "user.email", "test@example.com")
        twin = shutil.copytree(repo, world.root / "twin", symlinks=True)
        time.sleep(1)  # git rereads files that are as new as its index
        for folder in (repo, twin):
            git(folder, "status")
        ours = _ms([SPARETIME, "merge", "--all"], world.env, repo)
        by_hand = _ms(["sh", "-ec", BY_HAND.format(TASKS)], world.env, twin)
        assert git(repo, "rev-parse", "main^{tree}") == git(twin, "rev-parse", "main^{tree}")
        return ours, by_hand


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
            plain.core.intake.add(Draft(str(plain.folder()), "Work"), state="done")
        world.commit(repo, {"base": "main\n"})
        world.cli("ls", "--review")
        assert len(world.store.reviews.troubled()) == UNREVIEWED // 5
        other = f"{UNREVIEWED} tasks with no branch"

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
