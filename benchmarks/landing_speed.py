"""Landing twenty tasks beside plain git, and what 200 unreviewed tasks cost a list."""

import asyncio
import shutil
import statistics
import subprocess
import sys
import sysconfig
import time

from benchmarks.fill import fill
from benchmarks.rig import PEERS, Row, machine, medians_ms, process
from sparetime.claude.confinement.shell import run_confined
from sparetime.claude.confinement.task_bounds import bounds_of
from tests.landing.kit import add, finish
from tests.support.served import Served
from tests.support.world import SPARETIME, git, until

TASKS, UNREVIEWED, ROUNDS = 20, 200, 3
DJANGO = "5.1.4"
BY_HAND = 'for id in $(seq {}); do git merge --quiet --no-edit "sparetime/$id" && sh -c true; done'


def rows():
    for name, files in (("Django", _django), ("Python's library", _standard_library)):
        count, (ours, plain, confined) = _land(files)
        measure = f"`merge --all`, {TASKS} tasks whose check is `true`, on {name} ({count:,} files)"
        yield Row(measure, ours, plain, "`git merge` and the check", 3)
        yield Row("The same", ours, confined, "`git merge` and the check in a sandbox", 3)
    yield from _lists()


def _django(repo):
    if not (archive := PEERS / f"Django-{DJANGO}.tar.gz").exists():
        download = ("download", "--quiet", "--no-deps", "--no-binary=django", f"django=={DJANGO}")
        subprocess.run([sys.executable, "-m", "pip", *download, "--dest", PEERS], check=True)
    repo.mkdir()
    subprocess.run(["tar", "--no-same-owner", "--strip-components=1", "-xf", archive], cwd=repo, check=True)


def _standard_library(repo):
    left_out = shutil.ignore_patterns("__pycache__", "site-packages", "*.so", "*.a")
    shutil.copytree(sysconfig.get_path("stdlib"), repo, ignore=left_out)


def _land(files):
    """The base has moved, so every task needs its check. Each round starts from the same copy."""
    with machine() as world:
        files(repo := world.root / "project")
        git(repo, "init", "--quiet", "--initial-branch=main")
        for setting in (("user.name", "Test"), ("user.email", "test@example.com"), ("gc.auto", "0")):
            git(repo, "config", *setting)
        git(repo, "add", "--all")
        git(repo, "commit", "--quiet", "--message", "Import")
        git(repo, "gc", "--quiet")
        for number in range(TASKS):
            finish(world.core, repo, {f"new_{number}.py": f"value = {number}\n"}, check="true")
        world.commit(repo, {"later.py": ""})
        bounds = _bounds_in(world, repo)
        world.store.db.close()
        until(lambda: not list(world.data.glob("workspaces/*/trash-*")))
        saved = [shutil.copytree(each, f"{each}-saved", symlinks=True) for each in (repo, world.data)]

        def timed(action):
            for each, copy in zip((repo, world.data), saved, strict=True):
                shutil.rmtree(each, ignore_errors=True)
                shutil.copytree(copy, each, symlinks=True, dirs_exist_ok=True)
            time.sleep(1)  # git rereads files that are as new as its index
            git(repo, "status")
            taken = _ms(action)
            assert len(list(repo.glob("new_*.py"))) == TASKS
            return taken

        actions = (
            process([SPARETIME, "merge", "--all"], world.env),
            process(["sh", "-ec", BY_HAND.format(TASKS)], world.env, repo),
            lambda: _by_hand_in_a_sandbox(repo, bounds),
        )
        timings = [[timed(action) for action in actions] for _ in range(ROUNDS)]
        return len(git(repo, "ls-files").splitlines()), _medians(timings)


def _bounds_in(world, repo):
    queue = world.core
    task = world.task(add(queue, repo, in_place=True))
    return bounds_of(task, queue.store, queue.machine, queue.workspaces, world.env)


def _by_hand_in_a_sandbox(repo, bounds):
    for id in range(1, TASKS + 1):
        git(repo, "merge", "--quiet", "--no-edit", f"sparetime/{id}")
        assert not asyncio.run(run_confined(bounds, "true", timeout=60)).exit_code


def _ms(action):
    began = time.perf_counter()
    action()
    return (time.perf_counter() - began) * 1000


def _medians(timings):
    return [statistics.median(each) for each in zip(*timings, strict=True)]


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
                timings.append([_ms(ls), _ms(plain_ls)])
            yield Row("`ls` right after a commit to their base", *_medians(timings), other, 1.25)


def _home(server):
    server.get("/api/status")
    server.get("/api/tasks", state="done", limit=50)
    server.get("/api/review")
