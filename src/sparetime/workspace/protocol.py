"""What both kinds of workspace offer, and the records that they return."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

Status = Literal["added", "modified", "deleted", "renamed"]


class Opened(NamedTuple):
    start: str
    """The commit that the task's own diff begins from."""
    fresh: bool
    """The files were just laid out, so the setup command is due."""


class FileChange(NamedTuple):
    path: str
    status: Status
    added: int
    removed: int
    binary: bool = False
    old_path: str | None = None


class Merged(NamedTuple):
    commit: str
    into: str
    """A branch, or the folder that a copy was applied to."""


class Workspace(Protocol):
    @property
    def root(self) -> Path:
        """The agent's copy of the project."""

    @property
    def cwd(self) -> Path:
        """Where in `root` the agent starts."""

    def readable(self) -> list[Path]:
        """Folders outside `root` that the agent's git must be able to read."""

    def open(self, parents: Sequence[str] = (), start: str | None = None) -> Opened:
        """Make `root` ready for a run, keeping whatever an earlier run left."""

    def save(self, message: str) -> str | None:
        """Make the work safe. Returns its commit, or None if the task has changed nothing."""

    def remove(self) -> list[Path]:
        """Delete `root`. Returns the folders set aside because no commit could hold their files."""

    def diff(self, start: str, end: str | None = None) -> str:
        """The patch from `start` to the work as it is now, or to the commit `end`."""

    def changes(self, start: str, end: str | None = None) -> list[FileChange]:
        """The files of that patch."""

    def merge(self, message: str) -> Merged:
        """Land the work in the project, or raise Conflict and change nothing there."""

    def discard(self) -> None:
        """Delete the work and the workspace."""

    def push(self, remote: str | None = None) -> None:
        """Send the task's branch to a remote."""

    def pull_request(self, title: str, body: str) -> str:
        """Push, open a pull request and return its address."""
