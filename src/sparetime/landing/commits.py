"""The commits that put a result on the base, in each style, and their signatures."""

import os
from dataclasses import replace
from typing import NamedTuple

from sparetime.errors import Unavailable
from sparetime.landing.result import Result
from sparetime.model.merge_style import MergeStyle
from sparetime.model.task import Task
from sparetime.workspace.git.command import Failed, Git
from sparetime.workspace.git.history import History
from sparetime.workspace.git.merging import apply_change
from sparetime.workspace.git.private_repo import PrivateRepo
from sparetime.workspace.protocol import Work

LONGEST_SUMMARY = 4000


class Description(NamedTuple):
    """What a commit says of a task."""

    task_id: int
    title: str
    summary: str = ""

    @classmethod
    def of(cls, task: Task) -> "Description":
        summary = (task.result or "").strip()
        return cls(task.id, task.title, "" if summary == task.title else summary[:LONGEST_SUMMARY])

    @property
    def of_merge(self) -> str:
        return f"Merge task {self.task_id}: {self.title}\n\n{self.summary}"

    @property
    def of_work(self) -> str:
        return "\n\n".join(filter(None, (self.title, self.summary, f"Sparetime task {self.task_id}.")))


def commit_result(private: PrivateRepo, result: Result, style: MergeStyle, description: Description) -> Work:
    """Returns the base before and after the task's own changes. In every style the files are `result.tree`.

    Commits that the base has dropped or never had stay out, so a merge of such a branch becomes a rebase.
    Commits that cannot be replayed one by one become one.
    """
    history, tip = result.history, None
    is_linear = all(len(commit.parents) < 2 for commit in history.of_tip)
    if result.is_fast_forward and (style == MergeStyle.MERGE or (style == MergeStyle.REBASE and is_linear)):
        tip = history.work.tip
    elif style == MergeStyle.MERGE and history.can_join_base:
        tip = private.commit(result.tree, [result.before, history.work.tip], description.of_merge)
    elif style != MergeStyle.SQUASH:
        tip = _replayed(private, result)
    tip = tip or private.commit(result.tree, [result.before], description.of_work)
    return signed(private, Work(result.before, tip), history.base)


def signed(private: PrivateRepo, work: Work, base: str | None) -> Work:
    """With `commit.gpgSign`, the same commits with the user's signature on each that `base` lacks."""
    source = private.source
    if not source or not source.signs_commits:
        return work
    # Only the user's own git knows their key and their signing program. It writes to the private objects.
    objects = {"GIT_OBJECT_DIRECTORY": str(private.dir / "objects")}
    identity = {key: private.settings[key] for key in ("user.name", "user.email")}
    git, copies = replace(source.git, env=objects, settings=identity), dict[str, str]()
    for commit in History(private.git, work, base).of_tip:
        parents = [copies.get(parent, parent) for parent in commit.parents]
        if parents != commit.parents or not _has_signature(private.git, commit.id):
            try:
                copies[commit.id] = _copy(git, commit.id, commit.tree, parents, "--gpg-sign")
            except Failed as error:
                raise Unavailable(f"commit.gpgSign is set, and git could not sign: {error}") from None
    return Work(*(copies.get(commit, commit) for commit in work))


def _replayed(private: PrivateRepo, result: Result) -> str | None:
    head, tree = result.before, private.tree(result.before)
    for commit in result.history.own:
        parent = commit.parents[0] if commit.parents else private.empty_commit()
        merged = apply_change(private, parent, commit.id, head)
        if merged.conflicts:
            return None
        if merged.tree != tree:
            head, tree = _copy(private.git, commit.id, merged.tree, [head]), merged.tree
    return head if tree == result.tree else None


def _copy(git: Git, commit: str, tree: str, parents: list[str], *options: str) -> str:
    """A commit with the author, date and message of another."""
    show = ("rev-list", "-1", "--no-commit-header", "--date=raw", "--format=%an%x00%ae%x00%ad%x00%B", commit)
    name, email, date, message = git.text(*show).split("\0", 3)
    author = {"GIT_AUTHOR_NAME": name or "unknown", "GIT_AUTHOR_EMAIL": email, "GIT_AUTHOR_DATE": f"@{date}"}
    flags = [flag for parent in parents for flag in ("-p", parent)]
    as_author = replace(git, env={**git.env, **author})
    return as_author.text("commit-tree", *options, *flags, tree, input=os.fsencode(f"{message}\n"))


def _has_signature(git: Git, commit: str) -> bool:
    return "\ngpgsig" in git.text("cat-file", "commit", commit).partition("\n\n")[0]
