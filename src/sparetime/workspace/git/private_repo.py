"""A task's private git folder, out of the agent's reach.

Every git call that reads or writes project files goes through one. It sees no config file of the user's
or the agent's, only the settings listed here and the user's filters, so it has no hook or driver to run.
"""

import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from sparetime.errors import Conflict
from sparetime.workspace.folders import read, write
from sparetime.workspace.git import lfs
from sparetime.workspace.git.command import Git, listed
from sparetime.workspace.git.filters import Filters
from sparetime.workspace.git.repository import Repository
from sparetime.workspace.protocol import FileChange, Status

BORROWED = (
    "user.name",
    "user.email",
    "core.attributesfile",
    "core.autocrlf",
    "core.eol",
    "core.excludesfile",
    "core.ignorecase",
    "core.precomposeunicode",
)
OF_THE_USERS_DISK = ("core.filemode", "core.symlinks")
"""What git found the checkout's file system to be capable of. A workspace may lie on another."""
IDENTITY = {"user.name": "Sparetime", "user.email": "sparetime@localhost"}
STATUSES: Mapping[str, Status] = {"A": "added", "D": "deleted", "R": "renamed"}
ADOPTED = "Add the files that were not yet in git"
"""The subject of a commit that holds the user's untracked files as a task found them."""


class Clash(Conflict):
    """Two commits changed the same lines."""

    def __init__(self, paths: Sequence[str]) -> None:
        self.files = listed(paths)
        super().__init__(f"The changes conflict in {self.files}. Merge them by hand.")


def lay_out(dir: Path, source: Repository | None, head: str, settings: Mapping[str, str]) -> None:
    """Write a git folder that borrows the objects of `source`. Unlike hard links, that is read-only."""
    config = {"core.repositoryformatversion": "0", **settings}
    if source and (hashing := source.config.get("extensions.objectformat")):
        config |= {"core.repositoryformatversion": "1", "extensions.objectformat": hashing}
    for folder in ("objects", "refs/heads", "hooks"):
        (dir / folder).mkdir(parents=True, exist_ok=True)
    write(dir / "HEAD", os.fsencode(f"ref: refs/heads/{head}\n"))
    write(dir / "config", os.fsencode("".join(_setting(key, value) for key, value in config.items())))
    if source:
        write(dir / "objects/info/alternates", os.fsencode(f"{quoted(str(source.common / 'objects'))}\n"))
        for name in ("info/exclude", "info/attributes", "shallow"):
            if content := read(source.common / name):
                write(dir / name, content)
            else:
                (dir / name).unlink(missing_ok=True)


def quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def _setting(key: str, value: str) -> str:
    group, _, name = key.rpartition(".")
    section, _, subsection = group.partition(".")
    header = f"{section} {quoted(subsection)}" if subsection else section
    return f"[{header}]\n\t{name} = {quoted(value)}\n"


class PrivateRepo:
    def __init__(self, dir: Path, source: Repository | None) -> None:
        self.dir = dir
        self.source = source
        config = source.config if source else {}
        self.filters = source.filters if source else Filters(dir, {})
        self.borrowed = IDENTITY | {key: config[key] for key in BORROWED if config.get(key)}
        self.borrowed |= self.filters.settings
        self._users_disk = {key: config[key] for key in OF_THE_USERS_DISK if key in config}
        # LFS finds the user's content through the alternates, unless that is kept somewhere else.
        self.lfs = source.lfs if source and "lfs.storage" in config else dir / "lfs"
        # With an address that leads nowhere, a file whose content the user lacks stays a pointer.
        offline = {
            "lfs.storage": str(self.lfs),
            "lfs.url": "file:///dev/null",
            "lfs.skipdownloaderrors": "true",
        }
        lay_out(dir, source, "none", {"core.bare": "true", **self.borrowed, **offline})
        if source is None:
            write(dir / "info/attributes", b"* -text -ident -working-tree-encoding\n")
        (dir / "index.lock").unlink(missing_ok=True)  # left by a crash: the caller holds the task's lock
        isolated = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        self.git = Git(dir, settings={"checkout.workers": "0", "core.safecrlf": "false"}, env=isolated)

    def on(self, folder: Path) -> Git:
        """Git for the agent's files, with an index that lasts."""
        return self.git.on(folder, self.dir / "index")

    @contextmanager
    def briefly_on(self, folder: Path) -> Iterator[Git]:
        """Git for the user's files, with an empty index."""
        git = replace(self.git, settings={**self.git.settings, **self._users_disk})
        with tempfile.TemporaryDirectory(dir=self.dir) as scratch:
            yield git.on(folder, Path(scratch, "index"))

    def hand_over(self, commit: str) -> None:
        """Copy a commit's objects and LFS content into the user's repository, moving no ref."""
        assert self.source
        lfs.copy_content(self.lfs, self.source.lfs)
        git = replace(self.source.git, settings={"protocol.version": "2", "protocol.file.allow": "always"})
        git.run("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", str(self.dir), commit)

    def refuse_unfiltered(self, git: Git, before: str, tree: str) -> None:
        """Raise if `tree`, made by `git` of its files, has new content that missed a filter."""
        options = ("-r", "-z", "--name-only", "--diff-filter=d")
        self.filters.refuse_unfiltered(git, self.git.records("diff-tree", *options, before, tree))

    def tree(self, commit: str) -> str:
        return self.git.text("rev-parse", f"{commit}^{{tree}}")

    def differ(self, one: str, other: str) -> bool:
        """Whether two commits hold different files."""
        return one != other and self.git.run("diff-tree", "--quiet", one, other, ok=(0, 1)).returncode == 1

    def commit(self, tree: str, parents: Sequence[str], message: str) -> str:
        flags = [flag for parent in parents for flag in ("-p", parent)]
        text = message.replace("\0", "").strip() or "Save the task's work"
        return self.git.text("commit-tree", tree, *flags, input=f"{text}\n".encode(errors="replace"))

    def extend(self, parents: Sequence[str], tree: str, message: str) -> str:
        """A commit of `tree` that descends from all of `parents`: one of them, if that will do."""
        parents = list(dict.fromkeys(parents))
        if len(parents) > 1:
            needed = self.git.text("merge-base", "--independent", *parents).split()
            parents = [parent for parent in parents if parent in needed]
        if len(parents) == 1 and self.tree(parents[0]) == tree:
            return parents[0]
        return self.commit(tree, parents, message)

    def combine(self, ours: str, theirs: str | None, message: str) -> str:
        """Fast-forward or merge, touching no files. Raises Clash."""
        if theirs is None or theirs == ours:
            return ours
        common = self.git.text("merge-base", ours, theirs, ok=(0, 1))
        if common in (ours, theirs):
            return theirs if common == ours else ours
        side = ours
        if not common and (adopted := self.adoptions(theirs, None)):
            # Work begun before the first commit shares no history with it, only those files.
            side = self.commit(self.tree(ours), adopted[-1:], message)
        options = ("--write-tree", "--name-only", "--no-messages", "--allow-unrelated-histories", "-z")
        result = self.git.run("merge-tree", *options, side, theirs, ok=(0, 1))
        tree, *paths = os.fsdecode(result.stdout).rstrip("\0").split("\0")
        if result.returncode:
            raise Clash(paths)
        return self.commit(tree, [ours, theirs], message)

    def adoptions(self, tip: str, since: str | None) -> list[str]:
        """The commits of adopted files, newest first."""
        span = f"{since}..{tip}" if since else tip
        return self.git.text("rev-list", "--topo-order", f"--grep=^{ADOPTED}$", span).split()

    def diff(self, start: str, end: str) -> str:
        patch = self.git.run("diff-tree", "-p", "-M", "--end-of-options", start, end).stdout
        return patch.decode(errors="replace")

    def changes(self, start: str, end: str) -> list[FileChange]:
        options = ("-r", "-M", "-z", "--raw", "--numstat", "--end-of-options")
        output = self.git.run("diff-tree", *options, start, end).stdout.decode(errors="replace")
        fields = iter(output.split("\0")[:-1])
        letters: list[str] = []
        changes: list[FileChange] = []
        for field in fields:
            if field.startswith(":"):
                letters.append(field.split()[-1][0])
                for _ in range(2 if letters[-1] == "R" else 1):
                    next(fields)
                continue
            added, removed, path = field.split("\t", 2)
            old_path, path = (None, path) if path else (next(fields), next(fields))
            status = STATUSES.get(letters[len(changes)], "modified")
            counts = (0, 0) if added == "-" else (int(added), int(removed))
            changes.append(FileChange(path, status, *counts, binary=added == "-", old_path=old_path))
        return changes
