"""What both kinds of workspace offer, and the records that they take and return."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from sparetime.workspace.reserved import Reserved

Status = Literal["added", "modified", "deleted", "renamed"]


class Work(NamedTuple):
    """A task's own changes: what the commit `tip` has, and the history of the commit `start` has not."""

    start: str
    tip: str


class Parent(NamedTuple):
    """The work of a task that another one depends on."""

    work: Work
    landed_as: str | None = None
    """The commit that merged it. A base that has this commit needs nothing more."""


class Opened(NamedTuple):
    start: str
    """The commit that the task's own changes begin from."""
    fresh: bool
    """The files were just laid out, so the setup command is due."""


class FileChange(NamedTuple):
    path: str
    status: Status
    added: int
    removed: int
    binary: bool = False
    old_path: str | None = None
    generated: bool = False
    """`.gitattributes` marks it as `linguist-generated` or `-diff`."""


class Workspace(Protocol):
    @property
    def root(self) -> Path:
        """The agent's copy of the project."""

    @property
    def cwd(self) -> Path:
        """Where in `root` the agent starts."""

    def readable(self) -> list[Path]:
        """Folders outside `root` that the agent's git must be able to read."""

    def open(self, reserved: Reserved, parents: Sequence[Parent] = ()) -> Opened:
        """Makes `root` ready for a run, keeping whatever an earlier run left."""

    def note_provided(self) -> None:
        """Notes that the ignored files now in `root` come from the set-up, and not from the agent."""

    def save(self, message: str, *, as_one_commit: bool = False) -> Work | None:
        """Commits the work, with or without the agent's own commits. None if nothing has changed."""

    def as_saved(self) -> AbstractContextManager[list[str]]:
        """For a check: `root` holds the last save and what was provided or installed, and nothing else.

        Gives the ignored files that the agent wrote, which are away meanwhile. Afterwards they are back,
        and whatever the block changed and did not save is undone.
        """

    def rewritten(self) -> list[str]:
        """The files of the last save that have been changed or deleted since."""

    def drop_untracked(self) -> None:
        """Deletes the new files that a save would add, such as a check's reports."""

    def drop_bulk(self) -> list[str]:
        """Deletes the large things that git does not track, and names them."""

    def ignored_files(self) -> list[str]:
        """The files that the agent wrote and git ignores, apart from packages and caches."""

    def changes(self, start: str, end: str | None = None) -> list[FileChange]:
        """The files that differ between the commit `start` and the files as they are, or the commit `end`."""

    def remove(self) -> list[Path]:
        """Deletes `root`. Returns the submodules that were set aside because no commit could hold them."""

    def discard(self) -> None:
        """Deletes the work and the workspace."""
