"""Whether this machine's git can do all that Sparetime asks of it."""

import re
import shutil
import subprocess
from collections.abc import Mapping

OLDEST = (2, 38)  # for `merge-tree --write-tree`


def git_version(env: Mapping[str, str]) -> tuple[int, ...]:
    """Empty if there is no git."""
    git = shutil.which("git", path=env.get("PATH"))
    said = subprocess.run([git, "--version"], capture_output=True, text=True).stdout if git else ""
    return tuple(map(int, re.findall(r"\d+", said)[:3]))


def git_problem(version: tuple[int, ...]) -> str | None:
    if version >= OLDEST:
        return None
    found = f"This machine has git {'.'.join(map(str, version))}" if version else "git is not on PATH"
    return f"{found}, and tasks with their own branch need {OLDEST[0]}.{OLDEST[1]} or later. Install it."
