"""Tasks that work in place take turns in a folder. This says which folder that is."""

from pathlib import Path

from sparetime.workspace.git.origin import repository_root


def folder_to_lock(folder: str | Path) -> str | None:
    """Its repository, or else itself. Home and the root hold unrelated work, and are never locked."""
    locked = repository_root(Path(folder)) or Path(folder)
    return None if locked in (Path.home().resolve(), Path("/")) else str(locked)
