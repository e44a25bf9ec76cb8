"""What follows from where a new task works and what it may do there."""

import os
from collections.abc import Callable, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from sparetime.checks.proposal import propose_check
from sparetime.config import Config
from sparetime.errors import Invalid
from sparetime.model.task import names
from sparetime.sandbox.levels import capabilities

MOST_FOLDERS_SEARCHED = 500

Fields = Mapping[str, Any]


def default_check(
    fields: Fields,
    projects: str | None,
    config: Config,
    propose: Callable[[Path], str | None] = propose_check,
) -> dict[str, Any]:
    """The columns of a task that names no check. A guess is never run in the user's own folder."""
    has_workspace = fields.get("repo") or fields["dry_run"]
    if projects is not None or not has_workspace or not _may_write(fields, config):
        return {"check_command": projects or None}
    proposed = propose(Path(fields["dir"]))
    return {"check_command": proposed, "check_proposed": bool(proposed)}


def refuse_folder_of_repositories(fields: Fields, config: Config) -> None:
    """For a task that would work in place only because its folder is not a repository itself."""
    if fields.get("repo") or fields.get("dry_run") or not _may_write(fields, config):
        return
    if found := _repositories_in(fields["dir"]):
        shown = ", ".join(found[:3]) + f" and {len(found) - 3} more" * (len(found) > 3)
        raise Invalid(
            f"{fields['dir']} is not a git repository, but holds some: {shown}. A task there would edit them "
            f"in place, with no branch to review. Add it to one of them, such as "
            f"{os.path.join(fields['dir'], found[0])}, or say --in-place."
        )


def _may_write(fields: Fields, config: Config) -> bool:
    add, remove = (names(fields.get(name) or "") for name in ("add_caps", "remove_caps"))
    return "write_files" in capabilities(config.levels, fields["level"], add, remove)


def _repositories_in(folder: str) -> list[str]:
    """Up to two folders down, as in `~/code/owner/name`."""
    found = []
    for parent, folders, _ in islice(os.walk(folder), MOST_FOLDERS_SEARCHED):
        inside = sorted(name for name in folders if not name.startswith(".") and name != "node_modules")
        repositories = [name for name in inside if os.path.exists(os.path.join(parent, name, ".git"))]
        found += [os.path.relpath(os.path.join(parent, name), folder) for name in repositories]
        folders[:] = sorted({*inside} - {*repositories}) if parent == folder else []
    return found
