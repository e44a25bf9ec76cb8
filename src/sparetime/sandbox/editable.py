"""Makes Python import the workspace's code where the user has installed their checkout as editable.

Otherwise a check would test the user's files, and pass whatever the task had done.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from sparetime.sandbox.bounds import Bounds
from sparetime.sandbox.places import real


def python_path(bounds: Bounds) -> dict[str, str]:
    """A PYTHONPATH that starts with the workspace's twin of each imported folder, if there are any."""
    if bounds.in_place:
        return {}
    given = [folder for folder in bounds.env.get("PYTHONPATH", "").split(os.pathsep) if folder]
    imported = (real(folder) for folder in (*given, *_editable_folders(bounds)) if os.path.isabs(folder))
    inside = (
        folder.relative_to(bounds.project) for folder in imported if folder.is_relative_to(bounds.project)
    )
    twins = [str(bounds.root / folder) for folder in inside if (bounds.root / folder).is_dir()]
    return {"PYTHONPATH": os.pathsep.join(dict.fromkeys((*twins, *given)))} if twins else {}


def _editable_folders(bounds: Bounds) -> Iterator[str]:
    on_path = (Path(folder).parent for folder in bounds.env.get("PATH", "").split(os.pathsep))
    for prefix in dict.fromkeys((*filter(Path.is_absolute, on_path), bounds.project / ".venv")):
        for packages in prefix.glob("lib/python*/*-packages"):
            with suppress(OSError):
                for file in packages.glob("*.pth"):
                    yield from file.read_text(errors="replace").splitlines()
                # For a project without a src folder, setuptools lists each package's own path.
                for file in packages.glob("__editable__*_finder.py"):
                    for mapping in re.findall(r"(?m)^MAPPING\b.*", file.read_text(errors="replace")):
                        yield from map(os.path.dirname, re.findall(r"'\w+': '([^']+)'", mapping))
