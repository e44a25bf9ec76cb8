"""A task's private git folder, out of the agent's reach.

Every git call that reads or writes project files goes through one. It sees no config file of the user's
or the agent's, only the settings listed here and the user's filters, so it has no hook or driver to run.
"""

import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

from sparetime.workspace.folders import read, write
from sparetime.workspace.git import lfs
from sparetime.workspace.git.command import Git
from sparetime.workspace.git.diffs import ABSENT, steps_between
from sparetime.workspace.git.filters import Filters
from sparetime.workspace.git.repository import Repository

BORROWED = (
    "user.name",
    "user.email",
    "core.attributesfile",
    "core.autocrlf",
    "core.eol",
    "core.excludesfile",
    "core.ignorecase",
    "core.precomposeunicode",
    "diff.renamelimit",
    "diff.renames",
    "merge.default",
    "merge.directoryrenames",
    "merge.renamelimit",
    "merge.renames",
    "merge.renormalize",
)
OF_THE_USERS_DISK = ("core.filemode", "core.symlinks")
"""What git found the checkout's file system to be capable of. A workspace may lie on another."""
SPARSE = ("core.sparsecheckout", "core.sparsecheckoutcone")
IDENTITY = {"user.name": "Sparetime", "user.email": "sparetime@localhost"}
HARMLESS_DRIVERS = ("true", "false", ":", "/bin/true", "/usr/bin/true", "exit 0")
"""Merge drivers that run no script, such as the usual one for `merge=ours`."""


def lay_out(
    dir: Path, source: Repository | None, head: str, settings: Mapping[str, str], borrowing: Sequence[Path]
) -> None:
    """Writes a git folder that reads the objects in other folders, and can change none of them."""
    config = {"core.repositoryformatversion": "0", **settings}
    if source and (hashing := source.config.get("extensions.objectformat")):
        config |= {"core.repositoryformatversion": "1", "extensions.objectformat": hashing}
    for folder in ("objects", "refs/heads", "hooks"):
        (dir / folder).mkdir(parents=True, exist_ok=True)
    files = {
        "HEAD": os.fsencode(f"ref: refs/heads/{head}\n"),
        "config": os.fsencode("".join(_setting(key, value) for key, value in config.items())),
    }
    if source:
        alternates = "".join(f"{quoted(str(folder))}\n" for folder in borrowing)
        files["objects/info/alternates"] = os.fsencode(alternates)
        files |= {name: read(source.common / name) for name in ("info/exclude", "info/attributes", "shallow")}
        files["info/sparse-checkout"] = read(source.dir / "info/sparse-checkout")
    for name, content in files.items():
        if content != read(dir / name):
            write(dir / name, content) if content else (dir / name).unlink()


def quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def _harmless_drivers(config: Mapping[str, str]) -> dict[str, str]:
    drivers = (key for key in config if key.startswith("merge.") and key.endswith(".driver"))
    return {key: config[key] for key in drivers if config[key].strip() in HARMLESS_DRIVERS}


def _setting(key: str, value: str) -> str:
    group, _, name = key.rpartition(".")
    section, _, subsection = group.partition(".")
    header = f"{section} {quoted(subsection)}" if subsection else section
    return f"[{header}]\n\t{name} = {quoted(value)}\n"


class PrivateRepo:
    def __init__(self, dir: Path, source: Repository | None, also_borrowing: Sequence[Path] = ()) -> None:
        self.dir = dir
        self.source = source
        self.object_folders = [source.common / "objects", *also_borrowing] if source else []
        config = source.config if source else {}
        self.filters = source.filters if source else Filters(dir, {})
        self.settings = IDENTITY | {key: config[key] for key in BORROWED if config.get(key)}
        self.settings |= self.filters.settings | _harmless_drivers(config)
        self.sparse_settings = {key: config[key] for key in SPARSE if key in config}
        self._users_disk = {key: config[key] for key in OF_THE_USERS_DISK if key in config}
        # LFS finds the user's content through the alternates, unless that is kept somewhere else.
        self.lfs = source.lfs if source and "lfs.storage" in config else dir / "lfs"
        # With an address that leads nowhere, a file whose content the user lacks stays a pointer.
        offline = {
            "lfs.storage": str(self.lfs),
            "lfs.url": "file:///dev/null",
            "lfs.skipdownloaderrors": "true",
        }
        lay_out(dir, source, "none", {"core.bare": "true", **self.settings, **offline}, self.object_folders)
        if source is None:
            write(dir / "info/attributes", b"* -text -ident -working-tree-encoding\n")
        (dir / "index.lock").unlink(missing_ok=True)  # left by a crash: the caller holds the task's lock
        isolated = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        self.git = Git(dir, settings={"checkout.workers": "0", "core.safecrlf": "false"}, env=isolated)
        self.steps = lru_cache(maxsize=4)(partial(steps_between, self.git))
        """What changes between two commits or trees, given by their ids. A save asks that many times."""

    def on(self, folder: Path) -> Git:
        """Git for the agent's files, with an index that lasts."""
        return self.git.on(folder, self.dir / "index")

    @contextmanager
    def briefly_on(self, folder: Path) -> Iterator[Git]:
        """Git for the user's files, with an empty index."""
        git = replace(self.git, settings={**self.git.settings, **self._users_disk})
        with tempfile.TemporaryDirectory(dir=self.dir) as scratch:
            yield git.on(folder, Path(scratch, "index"))

    def hand_over(self, *commits: str) -> None:
        """Copies these commits' objects and LFS content into the user's repository, moving no ref."""
        assert self.source
        lfs.copy_content(self.lfs, self.source.lfs)
        git = replace(self.source.git, settings={"protocol.version": "2", "protocol.file.allow": "always"})
        git.run("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", str(self.dir), *commits)

    def refuse_unfiltered(self, git: Git, before: str, tree: str) -> None:
        """Raise if `tree`, made by `git` of its files, has new content that missed a filter."""
        steps = self.steps(before, tree)
        self.filters.refuse_unfiltered(
            git, (path for path in steps if not steps[path].new.startswith(ABSENT))
        )

    def tree(self, commit: str) -> str:
        return self.git.text("rev-parse", f"{commit}^{{tree}}")

    def empty_commit(self) -> str:
        """A commit with no files and no parents, to stand for a branch that has no commit yet."""
        return self.commit(self.git.text("mktree"), [], "")

    def differ(self, one: str, other: str) -> bool:
        """Whether two commits hold different files."""
        return one != other and self.git.run("diff-tree", "--quiet", one, other, ok=(0, 1)).returncode == 1

    def commit(self, tree: str, parents: Sequence[str], message: str) -> str:
        flags = [flag for parent in dict.fromkeys(parents) for flag in ("-p", parent)]
        text = message.replace("\0", "").strip() or "Save the task's work"
        return self.git.text("commit-tree", tree, *flags, input=f"{text}\n".encode(errors="replace"))

    def extend(self, parents: Sequence[str], tree: str, message: str) -> str:
        """A commit of `tree` that descends from all of `parents`: one of them, if that will do."""
        parents = list(dict.fromkeys(parents))
        if len(parents) > 1:
            needed = self.git.text("merge-base", "--independent", *parents).split()
            parents = [parent for parent in parents if parent in needed]
        if len(parents) == 1 and not self.steps(parents[0], tree):
            return parents[0]
        return self.commit(tree, parents, message)
