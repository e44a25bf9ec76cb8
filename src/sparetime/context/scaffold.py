"""What `init` puts into a project."""

import json
import os
from importlib.resources import files
from pathlib import Path

from sparetime.context.layout import (
    FIRST,
    PROPOSED,
    SECOND,
    SETTINGS,
    layout_of,
    locate,
    project_root,
    stays_inside,
    writable,
)
from sparetime.errors import Invalid

_FIRST_NAMES = (*FIRST.documents, FIRST.episodes, f"{FIRST.briefings}/", f"{PROPOSED}/", ".gitignore")
_EXAMPLE_CHECK = '# check = "pytest -q"'


def scaffold(dir: Path, check: str | None = None) -> list[tuple[str, bool]]:
    """Create what DIR/.agent lacks. Returns each name below it, and whether it was created now."""
    if not dir.is_dir():
        raise Invalid(f"{dir} is not a folder. Give the folder of a project.")
    folder = dir / ".agent"
    if not stays_inside(folder, project_root(dir)):
        raise Invalid(f"{folder} is a link that leads out of the project. Replace it with a folder.")
    try:
        folder.mkdir(exist_ok=True)
        if layout_of(folder) is SECOND:
            kept = [name for name in dict.fromkeys(SECOND.documents) if locate(folder, name).exists()]
            return [*((name, False) for name in kept), (SETTINGS, _create(folder, SETTINGS, check))]
        return [(name, _create(folder, name, check)) for name in (*_FIRST_NAMES, SETTINGS)]
    except OSError as error:
        raise Invalid(f"Cannot create {error.filename}: {error.strerror}. Fix that and try again.") from error


def _create(folder: Path, name: str, check: str | None) -> bool:
    bare = name.rstrip("/")
    if os.path.lexists(locate(folder, bare)):
        return False
    path = writable(folder, bare)
    if path is None:
        raise Invalid(f"{folder / name} is behind a link that leads out of .agent/. Remove the link.")
    path.parent.mkdir(parents=True, exist_ok=True)
    if name.endswith("/"):
        path.mkdir()
        return True
    with path.open("xb") as file:
        if name != FIRST.episodes:
            file.write(_template(name, check).encode())
    return True


def _template(name: str, check: str | None) -> str:
    # A template named .gitignore would apply to this package, so it is stored without the dot.
    text = files("sparetime.context").joinpath(f"templates/{name.lstrip('.')}").read_text("utf-8")
    return text.replace(_EXAMPLE_CHECK, f"check = {json.dumps(check)}") if check else text
