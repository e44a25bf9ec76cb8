"""Fills a queue for `sparetime demo`. The runner does the work for real; only the model is scripted."""

import json
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from sparetime.capacity.windows import DAY, HOUR
from sparetime.context.scaffold import scaffold
from sparetime.core import Queue
from sparetime.demo import sample_night
from sparetime.demo.sample_project import FILES
from sparetime.demo.sample_tasks import CHECK, PROPOSAL, SAMPLES
from sparetime.demo.sample_usage import add_history
from sparetime.errors import Invalid
from sparetime.queue.drafts import Draft
from sparetime.sandbox.probe import sandbox_problem
from sparetime.workspace.git.command import execute


def seed(queue: Queue, folder: Path) -> None:
    """The queue's environment must name a running scripted model, which learns the tasks' scripts here."""
    _tell_model(queue, "/scripts", {sample.prompt: sample.steps for sample in SAMPLES})
    _set_scene(queue, folder, FILES, 2 * DAY)
    # Without a sandbox a check has to ask, and no diff would be ready to merge.
    no_check = {"check": ""} if sandbox_problem(queue.machine.env) else {}
    ids: dict[str, str] = {}
    for sample in SAMPLES:
        settings: dict[str, Any] = (
            sample.settings | no_check | {"depends_on": [ids[sample.after]] if sample.after else []}
        )
        columns: dict[str, Any] = {"state": "proposed", "source": "reviewer"} if sample is PROPOSAL else {}
        draft = Draft(str(folder), sample.prompt, sample.title, **settings)
        ids[sample.title] = str(queue.intake.add(draft, **columns).task.id)


def seed_night(queue: Queue, folder: Path, checked: bool) -> None:
    """An empty queue, and a project with a list whose items the model has scripts for. The week ends soon."""
    _tell_model(queue, "/scripts", sample_night.SCRIPTS)
    settings = f'check = "{CHECK * checked}"\n'
    _set_scene(
        queue, folder, FILES | {"TODO.md": sample_night.TODO, ".agent/sparetime.toml": settings}, 8 * HOUR
    )


def _set_scene(queue: Queue, folder: Path, files: dict[str, str], week_left: float) -> None:
    for window in add_history(queue, week_left):
        _tell_model(queue, "/plan", {window.name: window.used, f"{window.name}_reset": window.resets_at})
    _tell_model(queue, "/plan", {"cost_per_reply": 0.004})
    _make_project(queue, folder, files)


def _make_project(queue: Queue, folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    scaffold(folder)
    env = {
        "PATH": queue.machine.env.get("PATH", ""),
        "GIT_CONFIG_GLOBAL": "/dev/null",
        "GIT_CONFIG_NOSYSTEM": "1",
    }
    for command in (
        ("init", "--initial-branch=main"),
        ("config", "user.name", "Sparetime demo"),
        ("config", "user.email", "demo@example.com"),
        ("add", "."),
        ("commit", "--message", "Start the shop"),
    ):
        execute(["git", *command], folder, env)


def _tell_model(queue: Queue, path: str, body: object) -> None:
    model = urlsplit(queue.machine.env.get("ANTHROPIC_BASE_URL", ""))
    if model.hostname != "127.0.0.1":
        raise Invalid("The sample runs on the scripted model only. Start it with `sparetime demo`.")
    with closing(HTTPConnection(model.netloc)) as connection:
        connection.request("POST", path, json.dumps(body))
        connection.getresponse().read()
