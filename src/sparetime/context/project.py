"""A project's own defaults, from .agent/sparetime.toml."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from sparetime.context.layout import SETTINGS, find_agent_folder, locate, readable
from sparetime.errors import Invalid


class ProjectSettings(NamedTuple):
    check: str | None = None
    setup: str | None = None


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

    for key, value in values.items():
        if key not in ProjectSettings._fields:
            raise Invalid(f"{_place(path, text, key)}: unknown setting {key!r}. Use check or setup.")
        if not isinstance(value, str):
            raise Invalid(f"{_place(path, text, key)}: {key} must be one command. Put it in quotes.")
    return ProjectSettings(**{key: value.strip() or None for key, value in values.items()})


def _place(path: Path, text: str, key: str) -> str:
    found = re.search(rf"""^[ \t\["']*{re.escape(key)}["' \t]*[=.\]]""", text, re.MULTILINE)
    if found is None:
        return str(path)
    line = text.count("\n", 0, found.start()) + 1
    return f"{path}, line {line}"
