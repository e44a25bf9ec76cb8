"""Projects beside the user's checkout that it depends on by a relative path, such as `../shared`."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from sparetime.sandbox.bounds import Bounds
from sparetime.sandbox.places import real
from sparetime.sandbox.repository import list_files

_MANIFESTS = (
    *("pyproject.toml", "setup.py", "setup.cfg", "requirements*.txt", "Pipfile", "package.json"),
    *("pnpm-workspace.yaml", "tsconfig*.json", "Cargo.toml", "go.mod", "go.work", "pom.xml", "*.gradle"),
    *("*.gradle.kts", "Gemfile", "composer.json", "mix.exs", "pubspec.yaml", "Package.swift", "*.csproj"),
    *("CMakeLists.txt", "Makefile", "justfile"),
)
_UPWARD_PATH = re.compile(r"(?<![\w./-])(?:\.\./)+[\w@][\w.@+/-]*")


def siblings(bounds: Bounds) -> dict[Path, Path]:
    """Each such project, by the place where the workspace's files will look for it."""
    found = {}
    for named in (*_named_paths(bounds), *_linked_modules(bounds)):
        sibling = _project_holding(named, bounds.project)
        if sibling and not bounds.project.is_relative_to(sibling):
            relative = os.path.relpath(sibling, bounds.project)
            found[sibling if bounds.in_place else Path(os.path.normpath(bounds.root / relative))] = sibling
    return found


def _named_paths(bounds: Bounds) -> Iterator[Path]:
    """Read from the user's checkout, as an agent could name anything in its own."""
    patterns = (f":(glob)**/{name}" for name in _MANIFESTS)
    for manifest in list_files(bounds, "--cached", "--", *patterns):
        with suppress(OSError):
            for relative in _UPWARD_PATH.findall(manifest.read_text(errors="replace")):
                path = Path(os.path.normpath(manifest.parent / relative))
                if not path.is_relative_to(bounds.project):
                    yield path


def _linked_modules(bounds: Bounds) -> Iterator[Path]:
    """What `npm link` has put there, which no manifest names."""
    for modules in (bounds.in_checkout(folder) / "node_modules" for folder in bounds.folders):
        for folder in (modules, *modules.glob("@*")):
            with suppress(OSError), os.scandir(folder) as entries:
                targets = (real(entry.path) for entry in entries if entry.is_symlink())
                yield from (path for path in targets if not path.is_relative_to(bounds.project))


def _project_holding(path: Path, checkout: Path) -> Path | None:
    """The outermost folder of `path` that looks like a project. Other folders of the user's stay closed."""
    for folder in (*reversed(path.parents), path):
        if not checkout.is_relative_to(folder) and os.path.isdir(folder):
            if folder.name.startswith("."):
                return None
            if any(any(folder.glob(name)) for name in (".git", *_MANIFESTS)):
                return folder
    return None
