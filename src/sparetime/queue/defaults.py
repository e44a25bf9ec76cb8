"""The settings that a task gets where its author says nothing: the project's, and else the user's."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from sparetime.config import Config
from sparetime.context.project import TASK_DEFAULTS, project_settings
from sparetime.errors import Invalid
from sparetime.queue.drafts import Draft, existing_folder
from sparetime.sandbox.levels import implied


class Usual(NamedTuple):
    settings: dict[str, Any]  # by the names of a `Draft`
    note: str | None  # for the user, if a level was not taken


def usual_settings(dir: Path, config: Config, level: str | None = None) -> Usual:
    """`level` is what another of the project's files asks for, such as a chore.

    Anyone who can commit can write those files, so they may lower the level and never raise it.
    """
    project = project_settings(dir)
    settings = {name: value for name in TASK_DEFAULTS if (value := getattr(project, name)) is not None}
    granted, note = config.level, None
    for wanted in filter(None, (project.level, level)):
        if wanted in config.levels and config.levels[wanted] <= implied(config.levels[granted]):
            granted = wanted
        elif wanted in config.levels:
            note = f"The project asks for the level {wanted}, and may not raise yours. It stays {granted}."
        else:
            raise Invalid(
                f"A file in {dir}/.agent names the level {wanted[:40]!r}, which you do not have."
                f" Choose from: {', '.join(config.levels)}."
            )
    return Usual(settings | {"level": granted}, note)


def with_defaults(given: Mapping[str, Any], config: Config) -> tuple[Draft, list[str]]:
    """The draft for the settings that a caller gave, and anything to tell them about it."""
    usual, note = usual_settings(existing_folder(given["dir"]), config)
    return Draft(**{**usual, **given}), [note] if note and "level" not in given else []
