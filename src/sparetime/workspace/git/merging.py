"""Three-way merges of commits. They touch no file, move no ref, and run no script."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from sparetime.errors import Conflict
from sparetime.workspace.git.attributes import attributes_of, with_attributes
from sparetime.workspace.git.command import Git, listed
from sparetime.workspace.git.private_repo import PrivateRepo
from sparetime.workspace.protocol import Work

MARKER_SIZE = "conflict-marker-size"


class MergeConflict(Conflict):
    """Two commits changed the same lines."""

    def __init__(self, paths: Sequence[str]) -> None:
        self.files = listed(paths)
        super().__init__(f"The changes conflict in {self.files}.")


class Merge(NamedTuple):
    tree: str
    """The result. Where there are conflicts, its files have git's markers."""
    conflicts: Sequence[str] = ()
    notes: Sequence[str] = ()
    """Git's own sentence on each conflict."""

    def clean_tree(self) -> str:
        if self.conflicts:
            raise MergeConflict(self.conflicts)
        return self.tree


def merge(private: PrivateRepo, ours: str, theirs: str) -> Merge:
    """What `git merge THEIRS` would give in a checkout of `ours`, whose `.gitattributes` apply."""
    result, merged_by_line = _merge_tree(private.git, ours, theirs)
    if merged_by_line:
        with with_attributes(private.git, ours, merged_by_line) as git:
            if git:
                result, _ = _merge_tree(git, ours, theirs)
    return result


def apply_work(private: PrivateRepo, work: Work, onto: str) -> Merge:
    """`onto` with a task's own changes, and with nothing else from the task's history."""
    return merge(private, disowning(private, onto, work.start), work.tip)


def disowning(private: PrivateRepo, commit: str, unwanted: str) -> str:
    """A commit with the files of `commit`, into which a merge brings nothing that `unwanted` has already.

    It is what `git merge --strategy=ours UNWANTED` would make.
    """
    return commit if commit == unwanted else private.commit(f"{commit}^{{tree}}", [commit, unwanted], "")


def apply_change(private: PrivateRepo, old: str, new: str, onto: str) -> Merge:
    """`onto` with the change from `old` to `new`, however the three are related. So a revert is one too."""
    ours = private.commit(f"{onto}^{{tree}}", [old], "ours")
    return merge(private, ours, private.commit(f"{new}^{{tree}}", [old], "theirs"))


def combine(private: PrivateRepo, ours: str, theirs: str | None, message: str) -> str:
    """A commit that has both, by a fast-forward if possible. Raises MergeConflict."""
    if theirs is None or theirs == ours:
        return ours
    common = private.git.text("merge-base", ours, theirs, ok=(0, 1))
    if common in (ours, theirs):
        return theirs if common == ours else ours
    return private.commit(merge(private, ours, theirs).clean_tree(), [ours, theirs], message)


def files_with_markers(git: Git, before: str, after: str) -> list[str]:
    """The files that gain conflict markers between two commits or trees."""
    search = ("--pickaxe-regex", "-S^(<{7,}|>{7,}) ", "-M", "--diff-filter=d")
    if not (paths := git.records("diff-tree", "-r", "-z", "--name-only", *search, before, after)):
        return []
    sizes = attributes_of(git, after, paths, MARKER_SIZE)

    def has_marker(path: str) -> bool:
        size = sizes.get((path, MARKER_SIZE), "")
        marker = rb"^(<{%d}|>{%d}) " % ((int(size) if size.isdecimal() else 7,) * 2)
        return bool(re.search(marker, git.run("cat-file", "blob", f"{after}:{path}").stdout, re.MULTILINE))

    return list(filter(has_marker, paths))


def _merge_tree(git: Git, ours: str, theirs: str) -> tuple[Merge, set[str]]:
    """Also returns the files that both sides changed, which are the only ones that attributes bear on."""
    options = ("--write-tree", "--name-only", "--messages", "--allow-unrelated-histories", "-z")
    done = git.run("merge-tree", *options, ours, theirs, ok=(0, 1))
    fields = iter(os.fsdecode(done.stdout).split("\0"))
    tree, conflicts = next(fields), list(iter(fields.__next__, ""))
    notes, mentioned = [], set()
    while (count := next(fields, "")).isdecimal():
        paths = [next(fields) for _ in range(int(count))]
        kind, sentence = next(fields), next(fields)
        mentioned.update(paths)
        if kind.startswith("CONFLICT"):
            notes.append(sentence.strip())
    if done.returncode and not conflicts:  # as when a folder was renamed in two ways
        conflicts = sorted(mentioned)
    return Merge(tree, conflicts, notes), mentioned
