"""Keeps the conflict marks current for the commands that must answer at once."""

import sys

from sparetime.cli.output import hint
from sparetime.core import Queue


def refresh_marks(queue: Queue) -> None:
    in_review = queue.store.reviews.watched(queue.machine.host, 1)
    if in_review and not queue.watch.catch_up_if_quick(_survey_in_background):
        hint("Conflict marks are being worked out. `sparetime ls --review` waits for them.")


def _survey_in_background() -> None:
    from subprocess import DEVNULL, Popen

    command = [sys.executable, "-P", "-m", "sparetime", "ls", "--review"]
    Popen(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True)
