"""Finds the project's Python environment, and makes it import the workspace's code.

Where the user has installed their checkout as editable, a check would otherwise test the user's files, and
pass whatever the task had done.
"""

import os
import re
from base64 import urlsafe_b64encode
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from sparetime.sandbox.bounds import Bounds
from sparetime.sandbox.places import cache_homes, data_home, real, text_of

_USUAL = (".venv", "venv")


def environments_in(folder: Path) -> list[Path]:
    """The virtual environments that lie directly in it, those with a usual name first."""
    found = (marker.parent for marker in folder.glob("*/pyvenv.cfg"))
    return sorted(found, key=lambda path: (path.name not in _USUAL, path.name))


def environment_of(bounds: Bounds) -> Path | None:
    """The one to activate, by its path for the task."""
    active = Path(bounds.env["VIRTUAL_ENV"]) if bounds.env.get("VIRTUAL_ENV") else None
    for folder in bounds.folders:
        users = bounds.in_checkout(folder)
        chosen = [active] if active and active.parent == users else []
        if found := chosen or environments_in(users) or environments_in(folder):
            return folder / found[0].name
        if managed := _kept_elsewhere(bounds, users):
            return managed
    return bounds.in_workspace(active) if active else None


def python_path(bounds: Bounds) -> dict[str, str]:
    """A PYTHONPATH that starts with the workspace's twin of each imported folder, if there are any."""
    if bounds.in_place:
        return {}
    given = [folder for folder in bounds.env.get("PYTHONPATH", "").split(os.pathsep) if folder]
    imported = (*map(real, filter(os.path.isabs, given)), *_editable_folders(bounds))
    twins = [bounds.in_workspace(folder) for folder in imported if folder.is_relative_to(bounds.project)]
    present = [str(twin) for twin in twins if twin.is_dir()]
    return {"PYTHONPATH": os.pathsep.join(dict.fromkeys((*present, *given)))} if present else {}


def linked_packages(bounds: Bounds) -> list[Path]:
    """The source folders of the user's other projects that are installed as editable."""
    outside = (folder for folder in _editable_folders(bounds) if not folder.is_relative_to(bounds.project))
    return [folder for folder in outside if _holds_python_code(folder)]


def _kept_elsewhere(bounds: Bounds, folder: Path) -> Path | None:
    """Poetry and Pipenv find theirs by the project's path, which is another one in a workspace."""
    found: list[Path] = []
    if (folder / "poetry.lock").exists():
        digest = urlsafe_b64encode(sha256(bytes(folder)).digest()).decode()[:8]
        homes = [home / "pypoetry" for home in cache_homes(bounds)]
        homes += [Path(named)] if (named := bounds.env.get("POETRY_CACHE_DIR")) else []
        found += (each for home in homes for each in home.glob(f"virtualenvs/*-{digest}-py*"))
    for home in (data_home(bounds) / "virtualenvs", bounds.home / ".virtualenvs"):
        found += (file.parent for file in home.glob("*/.project") if text_of(file).strip() == str(folder))
    return max(found, key=lambda path: path.stat().st_mtime, default=None)


def _editable_folders(bounds: Bounds) -> Iterator[Path]:
    prefixes = [Path(folder).parent for folder in bounds.env.get("PATH", "").split(os.pathsep)]
    if own := environment_of(bounds):
        prefixes.append(bounds.in_checkout(own) if own.is_relative_to(bounds.root) else own)
    for prefix in dict.fromkeys(filter(Path.is_absolute, prefixes)):
        for packages in prefix.glob("lib/python*/site-packages"):
            yield from map(real, filter(os.path.isabs, _named_in(packages)))


def _named_in(packages: Path) -> Iterator[str]:
    with suppress(OSError):
        for name in os.listdir(packages):
            if name.endswith(".pth"):
                yield from text_of(packages / name).splitlines()
            elif name.startswith("__editable__") and name.endswith("_finder.py"):
                # For a project without a src folder, setuptools lists each package's own path.
                for mapping in re.findall(r"(?m)^MAPPING\b.*", text_of(packages / name)):
                    yield from map(os.path.dirname, re.findall(r"'\w+': '([^']+)'", mapping))


def _holds_python_code(folder: Path) -> bool:
    """Whether it is a project's folder, or its `src`."""
    manifests = (each / name for each in (folder, folder.parent) for name in ("pyproject.toml", "setup.py"))
    return not folder.name.startswith(".") and any(map(os.path.isfile, manifests))
