"""The demo: the dashboard on a sample queue, or the same story told in the terminal."""

import os
import subprocess
import sys

from sparetime.cli import main
from sparetime.cli.output import hint, paint, say
from sparetime.cli.serving import serve_queue
from sparetime.demo.stage import staged
from sparetime.errors import Unavailable
from sparetime.sandbox.probe import sandbox_problem

INTRODUCTION = """\
This is a demo. Claude Code is the real one, but the model is scripted: its replies are written in advance.
It uses no account and none of your data, and its temporary folder is deleted when it ends."""

# What to say, the command, and the exit code that it must have.
STEPS = (
    ("A few tasks are queued on a sample shop.", "ls", 0),
    ("The first works on a private copy of the project.", "start 1 --wait", 0),
    ("Your checkout is untouched until you have read its diff.", "diff 1", 0),
    ("", "merge 1", 0),
    ("This one needs a decision, so it parks and frees its slot.", "start 3 --wait", 1),
    ("Your answer resumes the same conversation.", "answer 3 --allow --wait", 0),
    ("In the morning:", "digest", 0),
)


def in_terminal() -> None:
    _introduce()
    with staged():
        for words, command, expected in STEPS:
            print(f"\n{words}" * bool(words), paint(f"$ sparetime {command}", "bold"), sep="\n", flush=True)
            if main(command.split()) != expected:
                raise Unavailable("The demo did not go as written. `sparetime doctor` may say why.")
    say('\nNow on a project of your own: sparetime add DIR "what to do" --now --wait')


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
    with staged() as queue:
        serve_queue(queue, port, ready)


def _introduce() -> None:
    say(INTRODUCTION)
    if problem := sandbox_problem(os.environ):
        hint(f"{problem} The demo works without them.")
