"""The ways in which a task's work can join its base."""

from enum import StrEnum


class MergeStyle(StrEnum):
    MERGE = "merge"  # a fast-forward if possible, and else a merge commit
    SQUASH = "squash"  # one commit
    REBASE = "rebase"  # the task's commits, replayed on the base
