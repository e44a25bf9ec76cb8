"""`.worktreeinclude`: ignored files, such as `.env`, that a workspace needs."""

import os
import shutil
from pathlib import Path

from sparetime.workspace.folders import folders_above
from sparetime.workspace.git.command import nul_joined
from sparetime.workspace.git.repository import Repository


def copy_included(source: Repository, root: Path) -> list[str]:
    """Copy the files that match and are ignored. Returns their paths."""
    patterns = source.path / ".worktreeinclude"
    if source.bare or not patterns.is_file():
        return []
    matching = source.git.records("ls-files", "-z", "--others", "--ignored", f"--exclude-from={patterns}")
    request = nul_joined(f"./{path}" for path in matching)  # a leading colon would be pathspec magic
    copied = []
    for name in source.git.records("check-ignore", "--no-index", "-z", "--stdin", input=request, ok=(0, 1)):
        path = name.removeprefix("./")
        if path.endswith("/") or _is_taken(root, path):
            continue
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        # A link out of the project would dangle, or let the agent's edits through to the user's file.
        file = source.path / path
        leaves = file.is_file() and not file.resolve().is_relative_to(source.path.resolve())
        shutil.copy2(file, root / path, follow_symlinks=leaves)
        copied.append(path)
    return copied


def _is_taken(root: Path, path: str) -> bool:
    """Whether the branch has that path, or has a link or a file where a folder is needed."""
    above = (root / folder for folder in folders_above(path))
    return os.path.lexists(root / path) or any(f.is_symlink() or f.is_file() for f in above)
