"""The paths in a project that the agent's program and its sandbox use for themselves.

A workspace is told these names when it is opened. It keeps them out of the task's work, and tidies them away.
"""

import os
import stat
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

STAND_IN_MODE = 0o555
"""That of an empty folder which only holds a place during a run."""


class Reserved(NamedTuple):
    placeholders: Sequence[str] = ()
    """Where the sandbox puts an empty file or folder if the project has none."""
    scratch: Sequence[str] = ()
    """Folders whose files are never saved."""
    litter: Sequence[str] = ()
    """All that a run may leave behind empty, deepest first."""
    guarded: Sequence[str] = ()
    """Lower-case names of the files and folders that the sandbox lets no agent write."""

    def is_guarded(self, path: str) -> bool:
        return any(part in self.guarded for part in path.lower().split("/"))

    def is_from_sandbox(self, root: Path, path: str) -> bool:
        """Whether a new file is no part of the work. With no names to go by, its looks alone decide."""
        if any(f"/{folder}/" in f"/{path}" for folder in self.scratch):
            return True
        if self.placeholders and not path.endswith(tuple(self.placeholders)):
            return False
        with suppress(FileNotFoundError):
            return is_placeholder(root / path)
        return True

    def to_hide_from_git(self, root: Path, subdir: str) -> Iterator[str]:
        """The paths that the sandbox will occupy, which would break the agent's `git add -A`."""
        yield from (str(Path(subdir, name)) for name in self.scratch)
        for folder in (Path(subdir), *Path(subdir).parents):
            for path in (folder / name for name in self.placeholders):
                if not os.path.lexists(root / path) or is_placeholder(root / path):
                    yield str(path)

    def clear_placeholders(self, folder: Path, submodules: Collection[Path] = ()) -> None:
        """Tidies a private workspace, which the user may open by hand next."""
        for path in (folder / name for name in self.litter):
            with suppress(OSError):
                if path not in submodules and not path.parent.is_symlink() and is_placeholder(path):
                    path.rmdir() if path.is_dir() else path.unlink()


NOTHING_RESERVED = Reserved()


def is_placeholder(path: Path) -> bool:
    """Whether this is an empty folder, or an empty file that cannot be written."""
    status = path.lstat()
    if stat.S_ISDIR(status.st_mode):
        return not any(path.iterdir())
    return status.st_size == 0 and not status.st_mode & stat.S_IWUSR


def note_absent(reserved: Reserved, folder: Path, record: Path) -> None:
    """Before a run in place, records which litter is absent. After a crash, the first record stands."""
    if not record.exists():
        record.parent.mkdir(parents=True, exist_ok=True)
        record.write_text("\n".join(name for name in reserved.litter if not os.path.lexists(folder / name)))


def clear_litter(folder: Path, record: Path) -> None:
    """After a run in place, removes what was absent before it and is empty now."""
    for name in record.read_text().split() if record.exists() else ():
        path = folder / name
        with suppress(OSError):
            if path.is_dir():
                path.rmdir()
            elif not path.lstat().st_size:
                path.unlink()
    record.unlink(missing_ok=True)
