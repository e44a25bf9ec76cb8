"""The git folders around a workspace, and which of their files a committer must leave alone."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sparetime.sandbox.bounds import Bounds
from sparetime.sandbox.places import real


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
    closed += [shared / "modules", shared / "logs/refs/stash", repository.own / "commondir"]
    closed += [folder for folder in shared.glob("worktrees/*") if folder != repository.own]
    for depth in range(1, len(own)):
        closed += [path for path in shared.joinpath(*own[:depth]).glob("*") if path.name != own[depth]]
    return [path for path in closed if path.exists()]
