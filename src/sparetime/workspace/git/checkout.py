"""Changing the user's files from one version to another, or not at all."""

import os
import shutil
import stat
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sparetime.errors import Conflict
from sparetime.workspace.folders import folders_above
from sparetime.workspace.git.command import Failed, Git, listed, nul_joined
from sparetime.workspace.git.filters import filter_names
from sparetime.workspace.git.private_repo import PrivateRepo

# How an entry's mode begins.
ABSENT, REGULAR, SUBMODULE = "000000", "100", "160000"


class Step(NamedTuple):
    """One path's index entry, "mode object", before and after."""

    old: str
    new: str


def steps_between(store: PrivateRepo, *commits: str) -> dict[str, Step]:
    """What changes from one commit to another, or what a single commit changes."""
    return dict(parse_steps(store.git.records("diff-tree", "-r", "-z", "--root", "--no-commit-id", *commits)))


def parse_steps(records: list[str]) -> list[tuple[str, Step]]:
    """Reads git's raw diff format."""
    steps = []
    for header, path in zip(records[::2], records[1::2], strict=True):
        old_mode, new_mode, old, new, _ = header[1:].split()
        steps.append((path, Step(f"{old_mode} {old}", f"{new_mode} {new}")))
    return steps


class Update:
    def __init__(self, store: PrivateRepo, folder: Path, steps: Mapping[str, Step]) -> None:
        self.store = store
        self.folder = folder
        self.old = {path: step.old for path, step in steps.items() if step.old != step.new}
        self.new = {path: steps[path].new for path in self.old}

    def check(self, remedy: str) -> None:
        """Refuse if a file to be written holds anything but its old or its new content."""
        if edited := self._unlike(self.old) & self._unlike(self.new) | self._obstacles():
            raise Conflict(
                f"Merging would overwrite your changes to {listed(list(edited))} in {self.folder}. {remedy}"
            )

    def apply(self) -> None:
        try:
            self._write(self.new)
        except (Failed, OSError) as error:
            with suppress(Failed, OSError):
                self.undo()
            raise Conflict(f"The files in {self.folder} cannot be written: {error}") from error

    def undo(self) -> None:
        self._write({path: self.old[path] for path in self._unlike(self.old)})

    def _unlike(self, entries: Mapping[str, str]) -> set[str]:
        with self.store.briefly_on(self.folder) as git:
            git.set_entries(_present(entries))
            git.run("update-index", "-q", "--ignore-submodules", "--refresh", ok=(0, 1))
            unlike = set(git.records("diff-files", "-z", "--name-only", "--ignore-submodules=all"))
        for path, entry in entries.items():
            if entry.startswith((ABSENT, SUBMODULE)) and self._is_file(path):
                unlike.add(path)
        return unlike

    def _is_file(self, path: str) -> bool:
        file = self.folder / path
        if any((self.folder / above).is_symlink() for above in folders_above(path)):
            return False
        return os.path.lexists(file) and not stat.S_ISDIR(file.lstat().st_mode)

    def _is_regular(self, path: str) -> bool:
        return self._is_file(path) and not (self.folder / path).is_symlink()

    def _obstacles(self) -> set[str]:
        """The user's files where a folder must go, and in a folder where a file must go."""
        found: set[str] = set()
        for path, entry in self.new.items():
            if entry.startswith(ABSENT):
                continue
            above = set(filter(self._is_file, folders_above(path)))
            found |= above
            if not above and not entry.startswith(SUBMODULE) and not self._is_file(path):
                inside = (self.folder / path).rglob("*")
                found |= {name for f in inside if self._is_file(name := str(f.relative_to(self.folder)))}
        return found - self.old.keys()

    def _write(self, entries: Mapping[str, str]) -> None:
        present = _present(entries)
        modes = {path: (self.folder / path).lstat().st_mode for path in present if self._is_file(path)}
        with (
            self.store.briefly_on(self.folder) as git,
            tempfile.TemporaryDirectory(dir=self.store.dir) as draft,
        ):
            git.set_entries(present)
            # The filters run once the new attributes are in place, and before any script of theirs changes.
            self._put(git, {path: entries[path] for path in entries if Path(path).name == ".gitattributes"})
            filtered = filter_names(git, (path for path in present if present[path].startswith(REGULAR)))
            if filtered:
                git.run("checkout-index", f"--prefix={draft}/", "-z", "--stdin", input=nul_joined(filtered))
            self._put(git, entries)
            for path in filter(self._is_regular, filtered):
                shutil.copyfile(Path(draft, path), self.folder / path)
        for path, mode in modes.items():  # git knows two modes, and would open up a private file
            if stat.S_ISREG(mode) and present[path].startswith("100755" if mode & stat.S_IXUSR else "100644"):
                (self.folder / path).chmod(stat.S_IMODE(mode))

    def _put(self, git: Git, entries: Mapping[str, str]) -> None:
        """Delete and write files, running no filter."""
        present = _present(entries)
        for path in entries.keys() - present.keys():
            if self._is_file(path):
                (self.folder / path).unlink()
            with suppress(OSError):
                for folder in reversed(folders_above(path)):
                    (self.folder / folder).rmdir()
        if present:
            unfiltered = self.store.filters.switched_off(git)
            unfiltered.run("checkout-index", "--force", "-z", "--stdin", input=nul_joined(present))


def _present(entries: Mapping[str, str]) -> dict[str, str]:
    return {path: entry for path, entry in entries.items() if not entry.startswith(ABSENT)}
