"""Recognising work that has reached a branch without Sparetime: by a merge, a rebase or a squash."""

import os
from typing import NamedTuple

from sparetime.landing.result import Result, result_of
from sparetime.landing.target import base_now
from sparetime.workspace.git.command import Git
from sparetime.workspace.git.diffs import literally
from sparetime.workspace.git.private_repo import PrivateRepo
from sparetime.workspace.git.repository import Repository
from sparetime.workspace.protocol import Work

COMMITS_TO_SEARCH = 500
PATCH = ("-p", "-U0", "--no-renames", "--full-index")


class Found(NamedTuple):
    branch: str
    commit: str
    """The commit with which the branch got the work."""
    work: Work
    """Two commits whose difference is what landed."""


def find_on_branch(private: PrivateRepo, work: Work, base: str, stored: Work | None) -> Found | None:
    assert private.source
    for tip in places_to_look(private.source, base):
        if found := find_in_result(private, result_of(private, work, tip), base, stored or work):
            return found
    return None


def places_to_look(source: Repository, base: str) -> list[str]:
    """The base's tip, and any remote's copy that is ahead of it, where a pull request would put the work."""
    remotes = (f"refs/remotes/{remote}/{base}" for remote in ("origin", "upstream"))
    local = base_now(source, base)
    fetched = set(filter(None, source.git.resolve(*remotes)))
    ahead = [tip for tip in sorted(fetched) if not local or not source.git.contains(local, tip)]
    return [tip for tip in (local, *ahead) if tip]


def find_in_result(private: PrivateRepo, result: Result, branch: str, own: Work) -> Found | None:
    """`own` is the task's work without anything that the user has merged into its branch since."""
    history = result.history
    if history.base is None or not private.differ(*history.work):
        return None
    if history.is_on_base:
        commit = _merging_commit(private.git, history.base, history.work.tip)
        first, second, third = private.git.resolve(f"{commit}^1", f"{commit}^2", f"{commit}^3")
        merges_it_alone = second == history.work.tip and not third
        return Found(branch, commit, Work(first, commit) if first and merges_it_alone else own)
    if history.is_ahead_of_base and history.has_start_on_base:
        return None
    adds_nothing = not result.conflicts and result.tree == private.tree(result.before)
    copy = _equivalent_commit(private.git, result) or (history.base if adds_nothing else None)
    return Found(branch, copy, own) if copy else None


def _merging_commit(git: Git, base: str, tip: str) -> str:
    line = git.text("rev-list", "--first-parent", "--parents", "--reverse", base, f"^{tip}").split("\n")
    if not line[0] or line[0].split()[1:2] == [tip]:
        return tip  # by a fast-forward
    descendants = set(git.text("rev-list", "--ancestry-path", base, f"^{tip}").split())
    return next(commit for commit, *_ in map(str.split, line) if commit in descendants)


def _equivalent_commit(git: Git, result: Result) -> str | None:
    """The base's copy of the work: a squash of it, or the last commit of a rebase."""
    history = result.history
    paths = git.records("diff-tree", "-r", "-z", "--name-only", *history.work)
    scope = [str(history.base), f"^{history.work.start}", "--", *literally(paths)]
    request = os.fsencode("".join(f"{line}\n" for line in scope if "\n" not in line))
    log = ("log", *PATCH, "--no-merges", "--format=commit %H")
    if not paths or not (theirs := git.run(*log, f"-{COMMITS_TO_SEARCH}", "--stdin", input=request).stdout):
        return None
    on_base = _by_patch_id(git, theirs)
    whole = _by_patch_id(git, git.run("diff-tree", *PATCH, *history.work).stdout)
    if whole.keys() & on_base.keys():
        return on_base[next(iter(whole))]
    own = "".join(f"{commit.id}\n" for commit in history.own).encode()
    each = _by_patch_id(git, git.run(*log, "--no-walk=unsorted", "--stdin", input=own).stdout) if own else {}
    return on_base[list(each)[-1]] if each and each.keys() <= on_base.keys() else None


def _by_patch_id(git: Git, patches: bytes) -> dict[str, str]:
    """A patch's id stays the same when its commit is copied onto other commits."""
    lines = git.text("patch-id", "--stable", input=patches).split("\n")
    return {id: commit for id, _, commit in (line.partition(" ") for line in lines if line)}
