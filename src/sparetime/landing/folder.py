"""Applying a dry run in a plain folder to that folder, and taking it back."""

import json
from pathlib import Path

from sparetime.errors import Conflict
from sparetime.landing.files import FileUpdate
from sparetime.workspace.copy import Copy
from sparetime.workspace.folders import locked, read, write
from sparetime.workspace.git.diffs import Step, steps_between
from sparetime.workspace.git.private_repo import PrivateRepo

JOURNAL = "journal.json"
REMEDY = "Move them aside and try again, or apply the task's diff by hand."


def change_folder(copy: Copy, old: str, new: str) -> None:
    """Changes the user's folder as the copy changed between two of its commits, wholly or not at all."""
    journal = copy.home / JOURNAL
    with copy.session() as (private, state), locked(folder := copy.existing_folder()) as lock:
        if state is None:
            raise Conflict("The task's copy of the folder is gone. Add the task again.")
        _roll_back(private, folder, journal)
        steps = FileUpdate(private, folder, steps_between(private.git, old, new)).check(REMEDY)
        write(journal, json.dumps(steps).encode(), durably=True)
        try:
            FileUpdate(private, folder, steps).apply(lock)
            journal.unlink()
        finally:
            _roll_back(private, folder, journal)


def recover_folder(copy: Copy) -> None:
    """Takes back a change that was killed half way."""
    with copy.session() as (private, _), locked(folder := copy.existing_folder()):
        _roll_back(private, folder, copy.home / JOURNAL)


def _roll_back(private: PrivateRepo, folder: Path, journal: Path) -> None:
    if content := read(journal):
        begun = {path: Step(*step) for path, step in json.loads(content).items()}
        FileUpdate(private, folder, begun).roll_back()
        journal.unlink()
