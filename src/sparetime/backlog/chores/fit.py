"""Which chores suit a project, judged by the names of its files."""

import fnmatch
import re
from collections.abc import Iterable
from pathlib import Path

from sparetime.backlog.chores.files import Chore
from sparetime.workspace.git.command import execute
from sparetime.workspace.git.environment import git_environment

WAIT_SECONDS = 20


def fitting(chores: Iterable[Chore], dir: Path) -> list[Chore]:
    """None fits a folder outside git. A chore that names no files fits every other."""
    listed = execute(["git", "ls-files", "-z"], dir, git_environment(), ok=(0, 128), timeout=WAIT_SECONDS)
    paths = listed.stdout.decode(errors="replace").split("\0")[:-1]
    names = {*paths, *(path.rpartition("/")[2] for path in paths)}
    return [chore for chore in chores if any(map(_pattern(chore).match, names))]


def _pattern(chore: Chore) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, chore.fits)), re.IGNORECASE)
