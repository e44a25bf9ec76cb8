"""The commit that a new workspace starts from."""

from collections.abc import Sequence
from pathlib import Path

from sparetime.errors import Conflict, NotFound
from sparetime.workspace.git.private_repo import ADOPTED, Clash, PrivateRepo
from sparetime.workspace.git.repository import Repository
from sparetime.workspace.git.snapshot import stage


def starting_point(
    source: Repository, store: PrivateRepo, base: str, subdir: str, parents: Sequence[str]
) -> str:
    """The tip of `base`, merged with the parents' results."""
    tip = source.base_tip(base)
    for parent in parents:
        [commit] = store.git.resolve(parent)
        if commit is None:
            raise NotFound(
                f"The result {parent[:12]} of a task that this one depends on is not in {source.path}. "
                "Merge or rerun that task, then retry this one."
            )
        try:
            tip = store.combine(tip, commit, "Merge the result of an earlier task") if tip else commit
        except Clash as clash:
            raise Conflict(
                f"The tasks that this one depends on conflict with each other or with {base} "
                f"in {clash.files}. Merge them into {base}, then retry this one."
            ) from None
    if tip is None:
        return _adopt(source, store, None, "")
    if Path(subdir).parts and not source.bare and not _tracks(source, store, tip, subdir):
        return _adopt(source, store, tip, subdir)
    return tip


def _tracks(source: Repository, store: PrivateRepo, tip: str, subdir: str) -> bool:
    """A folder that is committed on another branch than the base does not count as untracked."""
    commits = filter(None, (tip, *source.git.resolve("HEAD")))
    return any(store.git.text("ls-tree", commit, "--", f":(literal){subdir}") for commit in commits)


def _adopt(source: Repository, store: PrivateRepo, tip: str | None, subdir: str) -> str:
    """Commit the files as they are, since git has no version of them to start from."""
    with store.briefly_on(source.path) as git:
        git.run("read-tree", tip or "--empty")
        stage(git, source.path, below=subdir)
        tree = git.text("write-tree")
        store.refuse_unfiltered(git, tip or git.text("mktree"), tree)
        return store.extend([tip] if tip else [], tree, ADOPTED)
