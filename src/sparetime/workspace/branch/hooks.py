"""The user's pre-commit hook. Sparetime's own git runs no hook, so a check runs it in a clone, confined."""

import os
import shlex
import shutil
from pathlib import Path

from sparetime.workspace.folders import delete, is_taken
from sparetime.workspace.git.repository import Repository

HOOK = "pre-commit"


def has_pre_commit(source: Repository) -> bool:
    hook = source.hooks / HOOK
    return hook.is_file() and os.access(hook, os.X_OK)


def install_pre_commit(source: Repository, root: Path) -> str:
    """Puts the hook where it lies in the user's checkout, and returns the command that runs it as git would.

    The clone's `.git` must be new. A hook that the project tracks runs in the version that the clone has.
    """
    checkout, hooks = source.path.resolve(), source.hooks.resolve()
    in_project = hooks.is_relative_to(checkout) and not hooks.is_relative_to(source.common)
    place = str(hooks.relative_to(checkout)) if in_project else ".git/hooks"
    if in_project and not (root / place / HOOK).is_file() and is_taken(root, place):
        place, in_project = ".git/hooks", False
    if not in_project:
        delete(root / place)
    if not (root / place).exists():  # it is not tracked, as the folder that husky makes
        shutil.copytree(hooks, root / place, ignore_dangling_symlinks=True)
        _link_to_tracked_script(hooks / HOOK, checkout, root, root / place / HOOK)
    return f'cd "$(git rev-parse --show-toplevel)" && {shlex.quote(f"./{place}/{HOOK}")}'


def _link_to_tracked_script(hook: Path, checkout: Path, root: Path, copy: Path) -> None:
    """A hook that is a link into the project may look for its helpers beside the file that it links to."""
    script = hook.resolve()
    if not hook.is_symlink() or not script.is_relative_to(checkout):
        return
    if (tracked := root / script.relative_to(checkout)).is_file():
        copy.unlink()
        copy.symlink_to(os.path.relpath(tracked, copy.parent))
