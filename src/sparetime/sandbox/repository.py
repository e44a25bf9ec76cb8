"""The git folders around a workspace, and which of their files a task must leave as they are."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from sparetime.errors import Unavailable
from sparetime.sandbox.bounds import Bounds
from sparetime.sandbox.places import is_plain_folder, real
from sparetime.workspace.folders import delete
from sparetime.workspace.git.filters import Filters
from sparetime.workspace.git.settings import settings_of

# What git obeys or runs, or what leads it to such files.
_GIT_SETTINGS = ("config", "config.worktree", "commondir", "hooks")


@dataclass(frozen=True)
class Repository:
    top: Path
    own: Path
    """This checkout's git folder, with its HEAD and index."""
    shared: Path
    """The folder with refs and objects. It differs from `own` in a linked worktree."""

    @property
    def branch(self) -> str | None:
        head = (self.own / "HEAD").read_text().strip()
        name = head.removeprefix("ref: refs/heads/")
        return None if name == head or (self.shared / "reftable").exists() else name


def find_repository(bounds: Bounds) -> Repository | None:
    if bounds.branch:
        return Repository(bounds.root, bounds.root / ".git", bounds.root / ".git")
    # A dry run's copy belongs to no repository above it.
    above = bounds.root.parents if bounds.in_place else ()
    for top in (bounds.root, *above):
        own = top / ".git"
        if own.is_file():
            own = real(top / own.read_text().removeprefix("gitdir:").strip())
            # An agent could have written this file, so the folder that it names must point back.
            back = own / "gitdir"
            if not back.is_file() or real(own / back.read_text().strip()) != top / ".git":
                return None
            return Repository(top, own, own.parent.parent)
        if not own.is_symlink() and (own / "HEAD").is_file():
            return Repository(top, own, own)
    return None


def own_branch(bounds: Bounds) -> str | None:
    """The one branch that this task may move."""
    repository = find_repository(bounds)
    return bounds.branch or (repository.branch if repository else None)


def filter_scripts(bounds: Bounds) -> list[Path]:
    """For work in place: what the user's git filters run. For a clone, they run the checkout's files."""
    if not bounds.in_place or not (repository := find_repository(bounds)):
        return []
    try:
        filters = Filters(repository.top, settings_of(repository.own, repository.shared))
    except Unavailable:  # git is missing or cannot read the repository, so it runs no filter
        return []
    return [repository.top / path for path in filters.scripts()]


def pin_other_refs(repository: Repository, branch: str) -> list[Path]:
    """What to close in the user's own repository so that only `branch` can move.

    The sandbox closes files, not refs, and a new loose file would override a packed ref. So each packed
    ref first gets the loose file or the folder that git would give it, which changes no ref's value.
    """
    shared, own = repository.shared, ["refs", "heads", *branch.split("/")]
    packed = shared / "packed-refs"
    if not packed.exists():
        packed.touch()
    for line in packed.read_text(errors="surrogateescape").splitlines():
        target, _, name = line.partition(" ")
        parts = name.split("/")
        if parts[0] != "refs" or parts == own or ".." in parts:
            continue
        fork = next((i for i, (a, b) in enumerate(zip(parts, own, strict=False)) if a != b), len(parts) - 1)
        shared.joinpath(*parts[: min(fork + 1, len(parts) - 1)]).mkdir(parents=True, exist_ok=True)
        if fork == len(parts) - 1:
            with suppress(FileExistsError), (shared / name).open("x") as loose:
                loose.write(f"{target}\n")

    closed = [packed, repository.own / "HEAD", shared / "HEAD", shared / "config", shared / "hooks"]
    closed += [shared / "modules", shared / "logs/refs/stash", repository.own / "config.worktree"]
    closed += [folder for folder in shared.glob("worktrees/*") if folder != repository.own]
    for depth in range(1, len(own)):
        closed += [path for path in shared.joinpath(*own[:depth]).glob("*") if path.name != own[depth]]
    return [path for path in closed if path.exists()]


@contextmanager
def git_settings_restored(bounds: Bounds) -> Iterator[None]:
    """Lets a task set a private clone's config and hooks, as hook installers do, but only for this block.

    Afterwards the user may run git there, outside the sandbox.
    """
    git, kept = bounds.root / ".git", bounds.scratch / "git-settings"
    if not (bounds.branch and bounds.shell_commits and is_plain_folder(git)):
        yield
        return
    if not kept.exists():  # else a run was killed, and these are still the settings from before it
        draft = kept.with_suffix(".new")
        delete(draft)
        draft.mkdir(parents=True)
        _copy_settings(git, draft)
        draft.rename(kept)
    try:
        yield
    finally:
        restore_git_settings(bounds)
        delete(kept)


def restore_git_settings(bounds: Bounds) -> None:
    """Takes back what the task has set in that block so far."""
    git, kept = bounds.root / ".git", bounds.scratch / "git-settings"
    if kept.exists() and is_plain_folder(git):
        git.chmod(0o755)
        _copy_settings(kept, git)


def _copy_settings(source: Path, target: Path) -> None:
    for name in _GIT_SETTINGS:
        delete(target / name)
        if is_plain_folder(source / name):
            shutil.copytree(source / name, target / name, symlinks=True)
        elif os.path.lexists(source / name):
            shutil.copy2(source / name, target / name, follow_symlinks=False)


def ask_git(bounds: Bounds, *arguments: str) -> list[str]:
    """The records that git prints in the user's checkout, given `-z`. None if that is no repository."""
    env = {**bounds.env, "PATH": bounds.trusted_path}
    command = ("git", "-c", "core.fsmonitor=false", "-C", str(bounds.project), *arguments)
    try:
        said = subprocess.run(command, env=env, capture_output=True).stdout
    except FileNotFoundError:
        return []
    return os.fsdecode(said).split("\0")[:-1]


def list_files(bounds: Bounds, *options: str) -> list[Path]:
    """What `git ls-files` finds in the user's checkout."""
    if not any(os.path.lexists(folder / ".git") for folder in (bounds.project, *bounds.project.parents)):
        return []
    return [bounds.project / name for name in ask_git(bounds, "ls-files", "-z", *options)]
