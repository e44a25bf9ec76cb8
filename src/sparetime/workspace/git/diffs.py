"""What differs between two commits: as index entries, as a list of files, and as a patch."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sparetime.workspace.git.command import Git
from sparetime.workspace.protocol import FileChange, Status

# How an index entry's mode begins.
ABSENT, REGULAR, SUBMODULE = "000000", "100", "160000"
PATCH = ("diff-tree", "-p", "-M", "--end-of-options")
STATUSES: Mapping[str, Status] = {"A": "added", "D": "deleted", "R": "renamed"}


class Step(NamedTuple):
    """One path's index entry, "mode object", before and after."""

    old: str
    new: str


class Patch(NamedTuple):
    text: str
    cut: bool = False
    """The patch is longer than was asked for, and this is its beginning."""


def steps_between(git: Git, *commits: str) -> dict[str, Step]:
    """What changes from one commit to another, or what a single commit changes."""
    return dict(parse_steps(git.records("diff-tree", "-r", "-z", "--root", "--no-commit-id", *commits)))


def parse_steps(records: list[str]) -> list[tuple[str, Step]]:
    """Reads git's raw diff format."""
    steps = []
    for header, path in zip(records[::2], records[1::2], strict=True):
        old_mode, new_mode, old, new, _ = header[1:].split()
        steps.append((path, Step(f"{old_mode} {old}", f"{new_mode} {new}")))
    return steps


def patch(
    git: Git, start: str, end: str, paths: Sequence[str] = (), max_bytes: int | None = None, context: int = 3
) -> Patch:
    """With `paths`, only those files. Name both paths of a renamed one."""
    command = (PATCH[0], f"--unified={context}", *PATCH[1:], start, end, "--", *literally(paths))
    if max_bytes is None:
        return Patch(git.run(*command).stdout.decode(errors="replace"))
    output = git.beginning(*command, size=max_bytes + 1)
    return Patch(output[:max_bytes].decode(errors="replace"), cut=len(output) > max_bytes)


def write_patch(git: Git, start: str, end: str, output: int) -> None:
    git.pipe_to(output, *PATCH, start, end)


def file_changes(git: Git, start: str, end: str) -> list[FileChange]:
    options = ("-r", "-M", "-z", "--raw", "--numstat", "--end-of-options")
    output = git.run("diff-tree", *options, start, end).stdout.decode(errors="replace")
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


def literally(paths: Sequence[str]) -> list[str]:
    """Pathspecs in which no character is a wildcard."""
    return [f":(literal){path}" for path in paths]
