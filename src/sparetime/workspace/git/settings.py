"""The user's git settings for a repository. A run asks for them many times, so a reading is kept briefly."""

import os
import time
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from sparetime.workspace.git.command import Git
from sparetime.workspace.git.layout import file_stamp

SECONDS_KEPT = 2
"""A change to the usual files is seen at once, and one to a file that they include within this time."""


def settings_of(own: Path, shared: Path) -> Mapping[str, str]:
    """For a checkout's own git folder, and the one that it shares with other worktrees."""
    home = os.path.expanduser("~")
    xdg = os.environ.get("XDG_CONFIG_HOME") or f"{home}/.config"
    users = (os.environ.get("GIT_CONFIG_GLOBAL", ""), f"{home}/.gitconfig", f"{xdg}/git/config")
    stamps = tuple(map(file_stamp, (f"{shared}/config", f"{own}/config.worktree", *users)))
    return _read(own, (stamps, time.monotonic() // SECONDS_KEPT))


@lru_cache(maxsize=16)
def _read(own: Path, _version: object) -> Mapping[str, str]:
    """Leaves out the settings that Sparetime puts above the user's for its own calls of git."""
    fields = Git(own).records("config", "--list", "--show-scope", "-z")
    users = (entry for scope, entry in zip(fields[::2], fields[1::2], strict=True) if scope != "command")
    return {key: value if valued else "true" for key, valued, value in (e.partition("\n") for e in users)}
