"""Which folder a task that works in place needs to itself."""

from pathlib import Path

from sparetime.workspace.git.origin import repository_root


def lock_for(folder: str) -> str | None:
    """Its repository, or else itself. Home and the root hold unrelated work, and are never locked."""
    locked = repository_root(Path(folder)) or Path(folder)
    return None if locked in (Path.home().resolve(), Path("/")) else str(locked)
