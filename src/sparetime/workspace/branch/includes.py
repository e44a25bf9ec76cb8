"""`.worktreeinclude`: ignored files, such as `.env`, that a workspace needs."""

import shutil
from pathlib import Path

from sparetime.workspace.folders import is_taken
from sparetime.workspace.git.command import nul_joined
from sparetime.workspace.git.repository import Repository


def copy_included(source: Repository, root: Path) -> list[str]:
    """Copies the files that match and are ignored. Returns their paths."""
    patterns = source.path / ".worktreeinclude"
    if source.bare or not patterns.is_file():
        return []
    matching = source.git.records("ls-files", "-z", "--others", "--ignored", f"--exclude-from={patterns}")
    request = nul_joined(f"./{path}" for path in matching)  # a leading colon would be pathspec magic
    copied = []
    for name in source.git.records("check-ignore", "--no-index", "-z", "--stdin", input=request, ok=(0, 1)):
        path = name.removeprefix("./")
        if path.endswith("/") or is_taken(root, path):
            continue
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        # A link out of the project would dangle, or let the agent's edits through to the user's file.
        file = source.path / path
        leaves = file.is_file() and not file.resolve().is_relative_to(source.path.resolve())
        shutil.copy2(file, root / path, follow_symlinks=leaves)
        copied.append(path)
    return copied
