"""What a task waits for before it can work: `python -m benchmarks sandbox`.

It needs Go, npm, and the registries of npm and Python.
The agent is the real Claude Code, on the scripted model. A task's times are those that the runner stores.
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import tempfile
import time
import zipfile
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
    tests: str


def python_project(name, dependencies, more=""):
    fields = f'name = "{name}"\nversion = "1"\nrequires-python = ">=3.11"\n'
    return f"[project]\n{fields}dependencies = {json.dumps(dependencies)}\n{more}"


def uv_workspace():
    """Three packages, laid out as `uv init --package` does it."""
    members = {
        "api": ["django", "fastapi"],
        "pipeline": ["pandas", "pyarrow"],
        "models": ["scikit-learn", "scipy"],
    }
    backend = '[build-system]\nrequires = ["uv_build"]\nbuild-backend = "uv_build"\n'
    sources = "".join(f"{name} = {{ workspace = true }}\n" for name in members)
    tools = f'[tool.uv.workspace]\nmembers = ["packages/*"]\n[tool.uv.sources]\n{sources}'
    files = {"pyproject.toml": python_project("shop", [*members, "ruff", "pytest"], tools)}
    for name, dependencies in members.items():
        files[f"packages/{name}/pyproject.toml"] = python_project(name, dependencies, backend)
        first = dependencies[0].replace("scikit-learn", "sklearn")
        files[f"packages/{name}/src/{name}/__init__.py"] = f"import {first}\n"
    return files | {"test_it.py": "def test_it():\n    import api, models, pipeline\n"}


def go_module():
    packages = ("mod/modfile", "sys/unix", "arch/x86/x86asm", "tools/go/analysis/unitchecker")
    paths = ("github.com/google/pprof/driver", *(f"golang.org/x/{package}" for package in packages))
    return {
        "go.mod": "module shop\ngo 1.19\n",
        "shop.go": "package shop\n" + "".join(f'import _ "{path}"\n' for path in paths),
        "shop_test.go": 'package shop\nimport "testing"\nfunc TestIt(t *testing.T) {}\n',
    }


NODE = {"devDependencies": {"eslint": "^9", "typescript": "^5", "vitest": "^3", "express": "^5"}}
PYTHON = python_project("shop", ["django", "pandas", "scipy", "mypy", "pytest"])
PROJECTS = (
    Project(
        "npm",
        {"package.json": json.dumps(NODE), "it.test.js": "test('it', () => require('express'))\n"},
        "npm install --no-audit",
        "npm ci --offline --no-audit",
        "node_modules/.bin/vitest run --globals",
    ),
    Project(
        "uv, one package",
        {"pyproject.toml": PYTHON, "test_it.py": "def test_it():\n    import django, pandas\n"},
        "uv sync",
        "uv sync --offline",
        ".venv/bin/pytest",
    ),
    Project("uv workspace", uv_workspace(), "uv sync", "uv sync --offline", ".venv/bin/pytest"),
    Project("Go", go_module(), "go mod tidy", "go mod download", "go test -count=1 ./..."),
)


def go_proxy(folder):
    """Publishes the modules that Go's own commands are built from, so that no registry is needed."""
    vendor = Path(subprocess.check_output(["go", "env", "GOROOT"], text=True).strip(), "src/cmd/vendor")
    for module in re.findall(r"(?m)^# (\S+)", (vendor / "modules.txt").read_text()):
        (versions := folder / module / "@v").mkdir(parents=True)
        (versions / "list").write_text("v1.0.0\n")
        (versions / "v1.0.0.info").write_text('{"Version": "v1.0.0"}')
        (versions / "v1.0.0.mod").write_text(manifest := f"module {module}\ngo 1.19\n")
        with zipfile.ZipFile(versions / "v1.0.0.zip", "w") as archive:
            archive.writestr(f"{module}@v1.0.0/go.mod", manifest)
            for file in filter(Path.is_file, (vendor / module).rglob("*")):
                archive.writestr(f"{module}@v1.0.0/{file.relative_to(vendor / module)}", file.read_bytes())
    return {"GOPROXY": folder.as_uri(), "GOSUMDB": "off", "GOFLAGS": "-modcacherw"}


@contextmanager
def user():
    model = ScriptedModel().start()
    try:
        with tempfile.TemporaryDirectory(prefix="bench-") as root, World(Path(root), model, True) as world:
            world.env |= {name: os.environ[name] for name in PASSED_ON if name in os.environ}
            world.env["PATH"] += "".join(f":{Path(shutil.which(name)).parent}" for name in ("npm", "go"))
            world.env |= go_proxy(world.folder("modules"))
            world.runner()
            yield world
    finally:
        model.stop()


def sh(world, command, cwd):
    process(["/bin/sh", "-c", command], world.env, cwd)()


def run_task(world, repo, command, check=""):
    draft = Draft(str(repo), script(bash(command)), start="now", check=check)
    task = world.reaches(world.core.intake.add(draft).task.id, "done")
    return world.store.runs.of_task(task.id)[0]


def megabytes(*folders):
    return sum(int(subprocess.check_output(["du", "-sk", each]).split()[0]) for each in folders) / 1000


def until_tests_can_run(project):
    """Both sides are timed to two points: all is installed, and a first test has passed."""
    with user() as world:
        repo = world.repo(files=project.files | {".gitignore": "node_modules\n.venv\n__pycache__\n"})
        sh(world, f"{project.first_install} && {project.tests}", repo)
        git(repo, "add", "--all")
        git(repo, "commit", "--message", "Lock")
        samples = []
        for number in range(TIMES + 1):
            file = f"times-{number}"  # with one name, the runner would be busy with the tasks' conflicts
            stamped = f"date +%s.%N >{file} && {project.tests} && date +%s.%N >>{file}"
            run = run_task(world, repo, stamped)
            ours = since(run.started_at, git(repo, "show", f"sparetime/{run.task_id}:{file}"))
            began, by_hand = time.time(), f"git worktree add ../{number} && cd ../{number}"
            sh(world, f"{by_hand} && {project.warm_install} && {stamped}", repo)
            samples.append((*ours, *since(began, (repo / f"../{number}/{file}").read_text())))
        ready, passed, ready_by_hand, passed_by_hand = map(statistics.median, zip(*samples[1:], strict=True))
        places = (repo / "node_modules", repo / ".venv", world.home / "go", world.home / ".cache/go-build")
        installed = filter(Path.exists, places)
        name = f"{project.name} ({megabytes(*installed):.0f} MB)"
        yield Row(f"{name}: from a task's start until tests can run", ready, ready_by_hand, "by hand", 0.5)
        yield Row(f"{name}: until a first test has passed", passed, passed_by_hand, "by hand", 0.5)
        kept = megabytes(world.core.machine.home.workspace(run.task_id))
        yield Row(f"{name}: new disk", kept, NEW_DISK_MB, "limit", 1, "MB")


def since(began, stamps):
    ready, passed = ((float(stamp) - began) * 1000 for stamp in stamps.split())
    return ready, passed


def added_time():
    with user() as world:
        # Each task writes a file of its own, or the runner would be busy with the earlier tasks' overlaps.
        repo, command = world.repo(), "echo x >new-$SPARETIME_TASK"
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
