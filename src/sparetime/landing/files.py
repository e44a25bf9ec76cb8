"""Changing the user's files from one version to another, and back if that is cut short."""

import os
import shutil
import stat
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from sparetime.errors import Conflict
from sparetime.workspace.folders import folders_above
from sparetime.workspace.git.command import Failed, Git, listed, nul_joined
from sparetime.workspace.git.diffs import ABSENT, REGULAR, SUBMODULE, Step
from sparetime.workspace.git.filters import filter_names
from sparetime.workspace.git.private_repo import PrivateRepo


class FileUpdate:
    def __init__(self, private: PrivateRepo, folder: Path, steps: Mapping[str, Step]) -> None:
        self.private = private
        self.folder = folder
        self.old = {path: step.old for path, step in steps.items() if step.old != step.new}
        self.new = {path: steps[path].new for path in self.old}

    def check(self, remedy: str) -> dict[str, Step]:
        """Returns the steps still to be made. Refuses if a file holds anything but its old or new content."""
        changed = self._unlike(self.old)
        unlike_new = self._unlike({path: self.new[path] for path in changed})
        if edited := unlike_new | self._obstacles():
            raise Conflict(
                f"That would overwrite your changes to {listed(edited)} in {self.folder}. {remedy}"
            )
        return {path: Step(self.old[path], self.new[path]) for path in self.old if path not in changed}

    def apply(self, lock: int) -> None:
        """`lock` keeps others off the folder."""
        try:
            self._write(self.new, [lock])
        except (Failed, OSError) as error:
            raise Conflict(f"The files in {self.folder} cannot be written: {error}") from error

    def roll_back(self) -> None:
        """Undoes an `apply` that may have stopped anywhere. A file that the user has edited since is left."""
        left = set(self.old)
        # Comparing a file runs its filter, so the filters' scripts go back first.
        while scripts := left & self.private.filters.scripts():
            self._roll_back(scripts)
            left -= scripts
        self._roll_back(left)

    def _roll_back(self, paths: set[str]) -> None:
        changed = self._unlike({path: self.old[path] for path in paths})
        unlike_both = self._unlike({path: self.new[path] for path in changed})
        edited = {path for path in unlike_both if not self._is_half_written(path)}
        self._write({path: self.old[path] for path in changed - edited})

    def _is_half_written(self, path: str) -> bool:
        if not self._is_regular(path):
            return not self._is_file(path)
        begun = (self.folder / path).read_bytes().replace(b"\r\n", b"\n")
        versions = self.private.git.blobs(entries[path].split()[1] for entries in (self.old, self.new))
        return any(version.replace(b"\r\n", b"\n").startswith(begun) for version in versions)

    def _unlike(self, entries: Mapping[str, str]) -> set[str]:
        """The paths whose files are not as these entries say."""
        if not entries:
            return set()
        with self.private.briefly_on(self.folder) as git:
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

    def _write(self, entries: Mapping[str, str], locks: Sequence[int] = ()) -> None:
        present = _present(entries)
        modes = {path: (self.folder / path).lstat().st_mode for path in present if self._is_file(path)}
        with (
            self.private.briefly_on(self.folder) as git,
            tempfile.TemporaryDirectory(dir=self.private.dir) as draft,
        ):
            git.set_entries(present)
            # The filters run once the new attributes are in place, and before any script of theirs changes.
            self._put(git, {path: entries[path] for path in entries if Path(path).name == ".gitattributes"})
            filtered = filter_names(git, (path for path in present if present[path].startswith(REGULAR)))
            if filtered:
                git.run("checkout-index", f"--prefix={draft}/", "-z", "--stdin", input=nul_joined(filtered))
            self._put(replace(git, locks=locks), entries)
            for path in filter(self._is_regular, filtered):
                shutil.copyfile(Path(draft, path), self.folder / path)
        for path, mode in modes.items():  # git knows two modes, and would open up a private file
            if stat.S_ISREG(mode) and present[path].startswith("100755" if mode & stat.S_IXUSR else "100644"):
                (self.folder / path).chmod(stat.S_IMODE(mode))

    def _put(self, git: Git, entries: Mapping[str, str]) -> None:
        """Deletes and writes files, running no filter."""
        present = _present(entries)
        for path in entries.keys() - present.keys():
            if self._is_file(path):
                (self.folder / path).unlink()
            with suppress(OSError):
                for folder in reversed(folders_above(path)):
                    (self.folder / folder).rmdir()
        if present:
            unfiltered = self.private.filters.switched_off(git)
            unfiltered.run("checkout-index", "--force", "-z", "--stdin", input=nul_joined(present))


def _present(entries: Mapping[str, str]) -> dict[str, str]:
    return {path: entry for path, entry in entries.items() if not entry.startswith(ABSENT)}
