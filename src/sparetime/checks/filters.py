"""Warns of a change to a script that the user's git would run unconfined, once the change has landed."""

from collections.abc import Sequence
from pathlib import Path

from sparetime.errors import SparetimeError
from sparetime.model.check import ReviewWarning, WarningKind
from sparetime.workspace.git.repository import Repository
from sparetime.workspace.protocol import FileChange


def filter_warnings(checkout: Path, changes: Sequence[FileChange]) -> tuple[ReviewWarning, ...]:
    try:
        scripts = Repository(checkout).filters.scripts() if changes else set()
    except SparetimeError:  # it is a plain folder, or on another machine
        return ()
    changed = scripts & {path for change in changes for path in (change.path, change.old_path)}
    text = "It changes {}, which your git filter would run unconfined."
    return tuple(
        ReviewWarning(WarningKind.FILTER_CHANGED, path, None, text.format(path)) for path in sorted(changed)
    )
