"""What a task waits for before it can work: `python -m benchmarks sandbox`. It needs npm and its registry.

The agent is the real Claude Code, on the scripted model. A task's times are those that the runner stores.
"""

import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.rig import Row, process
from sparetime.claude.binary import find_claude
from sparetime.demo.scripted_model import ScriptedModel
from sparetime.queue.drafts import Draft
from tests.support.world import World, bash, git, script

TIMES = 7
NEW_DISK_MB = 10
ADDED_BY_A_TASK_MS, ADDED_BY_A_CHECK_MS = 200, 50
# What package managers need to reach a registry from this machine.
PASSED_ON = ("SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "https_proxy", "no_proxy", "UV_DEFAULT_INDEX")


class Project(NamedTuple):
    name: str
    files: dict[str, str]
    first_install: str
    warm_install: str
    test_program: str


NODE = {"devDependencies": {"eslint": "^9", "typescript": "^5", "vitest": "^3", "express": "^5"}}
PYTHON = '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.11"\n'
PYTHON += 'dependencies = ["django", "pandas", "scipy", "mypy", "pytest"]\n'
PROJECTS = (
    Project(
        "npm",
        {"package.json": json.dumps(NODE)},
        "npm install --no-audit",
        "npm ci --offline --no-audit",
        "node_modules/.bin/vitest",
    ),
    Project("uv", {"pyproject.toml": PYTHON}, "uv sync", "uv sync --offline", ".venv/bin/pytest"),
)


@contextmanager
def user():
    model = ScriptedModel().start()
    try:
        with tempfile.TemporaryDirectory(prefix="bench-") as root, World(Path(root), model, True) as world:
            world.env |= {name: os.environ[name] for name in PASSED_ON if name in os.environ}
            world.env["PATH"] += f":{Path(shutil.which('npm')).parent}"
            world.runner()
            yield world
    finally:
        model.stop()


def timed_ms(world, command, cwd):
    began = time.perf_counter()
    process(["/bin/sh", "-c", command], world.env, cwd)()
    return (time.perf_counter() - began) * 1000


def run_task(world, repo, command, check=""):
    draft = Draft(str(repo), script(bash(command)), start="now", check=check)
    task = world.reaches(world.core.intake.add(draft).task.id, "done")
    return world.store.runs.of_task(task.id)[0]


def until_tests_can_run(project):
    with user() as world:
        repo = world.repo(files=project.files | {".gitignore": "node_modules\n.venv\n"})
        timed_ms(world, project.first_install, repo)
        git(repo, "add", "--all")
        git(repo, "commit", "--message", "Lock")
        ours, theirs = [], []
        for number in range(TIMES + 1):
            run = run_task(world, repo, f"date +%s.%N >ready && {project.test_program} --version || rm ready")
            ready = float(git(repo, "show", f"sparetime/{run.task_id}:ready"))
            ours.append((ready - run.started_at) * 1000)
            by_hand = f"git worktree add ../{number} && cd ../{number} && {project.warm_install}"
            theirs.append(timed_ms(world, by_hand, repo))
        times = statistics.median(ours[1:]), statistics.median(theirs[1:])
        yield Row(f"{project.name}: from a task's start until tests can run", *times, "by hand", 0.5)
        kept = subprocess.check_output(["du", "-sk", world.core.machine.home.workspace(run.task_id)])
        yield Row(f"{project.name}: new disk", int(kept.split()[0]) / 1000, NEW_DISK_MB, "limit", 1, "MB")


def added_time():
    with user() as world:
        repo, command = world.repo(), "echo x >new"
        claude = [find_claude(world.env), "--allowedTools=Bash", "--print", script(bash(command))]
        alone = process(claude, world.env, world.repo("alone"))
        samples = []
        for _ in range(3 * TIMES):
            began = time.perf_counter()
            alone()
            plain = time.perf_counter() - began
            runs = (run_task(world, repo, command, check) for check in ("", "test -e README.md"))
            samples.append([plain, *(run.ended_at - run.started_at for run in runs)])
        plain, task, checked = (statistics.median(each) * 1000 for each in zip(*samples, strict=True))
        measure = f"added to `claude -p`, {plain:.0f} ms, by a task of one command"
        yield Row(measure, task - plain, ADDED_BY_A_TASK_MS, "limit", 1)
        yield Row("added by its check", checked - task, ADDED_BY_A_CHECK_MS, "limit", 1)


def rows():
    yield from added_time()
    for project in PROJECTS:
        yield from until_tests_can_run(project)
