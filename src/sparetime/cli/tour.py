"""The demo: the dashboard on a sample queue, or one night's story told in the terminal."""

import os
import subprocess
import sys
from functools import partial

from sparetime.cli import main
from sparetime.cli.output import hint, paint, say
from sparetime.cli.serving import serve_queue
from sparetime.demo.sample import seed, seed_night
from sparetime.demo.stage import staged
from sparetime.errors import Unavailable
from sparetime.sandbox.probe import sandbox_problem

INTRODUCTION = """\
This is a demo. Claude Code is the real one, but the model is scripted: its replies are written in advance.
It uses no account and none of your data, and its temporary folder is deleted when it ends."""

# What to say, and the command.
STEPS = (
    ("In the evening, queue the open items of a list.", "add shop --from shop/TODO.md --second-opinion"),
    ("A standing chore takes what capacity is left over.", "chores add shop tests"),
    ("You sleep. Each task works on a private copy, and a second agent reviews it.", "run --once"),
    ("In the morning:", "digest"),
    ("Your checkout is untouched until you have read the work.", "diff 3"),
    ("Land it all. Each task is checked again on the merged result.", "merge --all --yes"),
)


def in_terminal() -> None:
    _introduce()
    # Without a sandbox a check has to ask, and no diff would be ready to merge.
    with staged(partial(seed_night, checked=not sandbox_problem(os.environ))):
        for words, command in STEPS:
            print(f"\n{words}", paint(f"$ sparetime {command}", "bold"), sep="\n", flush=True)
            if main(command.split()):
                raise Unavailable("The demo did not go as written. `sparetime doctor` may say why.")
    say("\nNow on a project of your own: sparetime add DIR --from TODO.md")


def in_browser(port: int) -> None:
    theirs = dict(os.environ)

    def ready(link: str) -> None:
        hint("Open this link for the dashboard. Ctrl-C ends the demo.")
        print(link, flush=True)
        if sys.stdout.isatty() and (
            sys.platform == "darwin" or {"DISPLAY", "WAYLAND_DISPLAY"} & theirs.keys()
        ):
            quiet = subprocess.DEVNULL
            opener = [sys.executable, "-m", "webbrowser", "-t", link]
            subprocess.Popen(
                opener, env=theirs, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
            )

    _introduce()
    with staged(seed) as queue:
        serve_queue(queue, port, ready)


def _introduce() -> None:
    say(INTRODUCTION)
    if problem := sandbox_problem(os.environ):
        hint(f"{problem} The demo works without them.")
