"""Makes room in a workspace that has filled its disk, without touching what looks like the agent's work."""

from pathlib import Path

from sparetime.sizes import size_on_disk
from sparetime.workspace.folders import delete
from sparetime.workspace.git.command import Git
from sparetime.workspace.ignored import is_of_a_tool

LARGE_BYTES = 5_000_000


def drop_bulk(git: Git, root: Path) -> list[str]:
    """Deletes packages and caches, then large untracked files, then ignored folders that are still large."""
    ignored = git.records("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    deleted = _delete_large(root, [path for path in ignored if is_of_a_tool(root / path)])
    untracked = git.records("ls-files", "-z", "--others")
    deleted += _delete_large(root, [path for path in untracked if not path.endswith("/")])
    return deleted + _delete_large(root, ignored)


def _delete_large(root: Path, paths: list[str]) -> list[str]:
    large = [path for path in paths if size_on_disk(root / path) >= LARGE_BYTES]
    for path in large:
        delete(root / path)
    return large
