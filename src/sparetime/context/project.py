"""A project's own defaults, from .agent/sparetime.toml."""

import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from sparetime.context.layout import SETTINGS, find_agent_folder, locate, readable
from sparetime.errors import Invalid
from sparetime.model.merge_style import MergeStyle
from sparetime.model.task import BRANCH_PATTERN, EFFORTS, branch_name

TASK_DEFAULTS = ("model", "effort", "max_minutes", "max_usd")
"""The settings that a task takes as they are."""


class ProjectSettings(NamedTuple):
    check: str | None = None
    """The empty text is no check. With None, one is proposed."""
    setup: str | None = None
    merge: MergeStyle = MergeStyle.MERGE
    branch: str = BRANCH_PATTERN
    pre_commit: bool = True
    """The repository's pre-commit hook is part of the check."""
    local_ports: tuple[int, ...] = ()
    second_opinion: bool = False
    level: str | None = None
    """It counts only if it is within the user's own default; see queue/defaults.py."""
    model: str | None = None
    effort: str | None = None
    max_minutes: int | None = None
    max_usd: float | None = None
    check_minutes: float = 30


def project_settings(dir: Path) -> ProjectSettings:
    folder = find_agent_folder(dir)
    if folder is None or not os.path.lexists(path := locate(folder, SETTINGS)):
        return ProjectSettings()
    if readable(folder, SETTINGS) is None:
        # Ignoring it would let tasks finish without the project's check.
        raise Invalid(f"{path} is not a file inside the project. Replace it with a plain file.")

    import tomllib

    try:
        text = path.read_text(encoding="utf-8-sig")
        values = tomllib.loads(text)
    except OSError as error:
        raise Invalid(f"Cannot read {path}: {error.strerror}. Check its permissions.") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Invalid(f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        problem = str(error).replace("end of document", f"line {len(text.splitlines())}")
        raise Invalid(f'{path} is not valid TOML: {problem}. Write lines like check = "pytest".') from error

    settings = {}
    for key, value in values.items():
        try:
            settings[key] = _checked(key, value)
        except ValueError as error:
            raise Invalid(f"{_place(path, text, key)}: {error}") from None
    return ProjectSettings(**settings)


def _checked(key: str, value: Any) -> Any:
    match key:
        case "check" | "setup":
            if not isinstance(value, str):
                raise ValueError(f"{key} must be one command. Put it in quotes.")
            return value.strip() if key == "check" else value.strip() or None
        case "check_minutes":
            if type(value) not in (int, float) or not 0 < value <= 1440:
                raise ValueError("check_minutes must be a number above 0 and up to 1440, without quotes.")
            return value
        case "merge":
            if (style := str(value).strip().lower()) not in tuple(MergeStyle):
                raise ValueError('merge must be "merge", "squash" or "rebase".')
            return MergeStyle(style)
        case "branch":
            if not isinstance(value, str) or not _is_branch_pattern(value.strip()):
                raise ValueError(
                    'branch must be a branch name with {id} or {slug}, such as "ai/{id}-{slug}".'
                )
            return value.strip()
        case "pre_commit" | "second_opinion":
            if not isinstance(value, bool):
                raise ValueError(f"{key} must be true or false, without quotes.")
            return value
        case "level" | "model":
            if not isinstance(value, str) or not re.fullmatch(r"\w[\w.:/@\[\]-]{0,199}", value.strip()):
                raise ValueError(f"{key} must be one name, in quotes.")
            return value.strip().lower() if key == "level" else value.strip()
        case "effort":
            if (effort := str(value).strip().lower()) not in EFFORTS:
                raise ValueError(f"effort must be one of: {', '.join(EFFORTS)}.")
            return effort
        case "max_minutes" | "max_usd":
            kinds, least = ((int,), 1) if key == "max_minutes" else ((int, float), 0.001)
            if type(value) not in kinds or not least <= value <= 1_000_000:
                raise ValueError(
                    f"{key} must be a {'whole ' * (least == 1)}number from {least} to 1,000,000."
                )
            return value
        case "local_ports":
            ports = value if isinstance(value, list) else [value]
            if not all(type(port) is int and 1024 <= port <= 65535 for port in ports):
                raise ValueError("local_ports must be numbers from 1024 to 65535, such as [5432, 6379].")
            return tuple(ports)
    raise ValueError(f"unknown setting {key!r}. Use one of: {', '.join(ProjectSettings._fields)}.")


def _is_branch_pattern(pattern: str) -> bool:
    name = branch_name(1, pattern, "title")
    parts = (re.fullmatch(r"\w[\w+-]*(\.[\w+-]+)*(?<!\.lock)", part) for part in name.split("/"))
    return name != pattern and all(parts)


def _place(path: Path, text: str, key: str) -> str:
    found = re.search(rf"""^[ \t\["']*{re.escape(key)}["' \t]*[=.\]]""", text, re.MULTILINE)
    if found is None:
        return str(path)
    line = text.count("\n", 0, found.start()) + 1
    return f"{path}, line {line}"
