"""The user's clean and smudge filters, such as Git LFS and git-crypt, and the files that need them.

They come from the user's git config alone. An agent chooses only which files they apply to.
"""

import os
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from sparetime.errors import Conflict
from sparetime.workspace.git.command import Git, listed, nul_joined
from sparetime.workspace.git.filter_scripts import scripts_of

LFS = "lfs"
_COMMANDS = ("clean", "smudge", "process")
# What Sparetime sets to turn git away from the user's repository and config.
_REDIRECTIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
_ISOLATION = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM")


class Filters:
    def __init__(self, checkout: Path, config: Mapping[str, str]) -> None:
        self._checkout = checkout
        self._configured: dict[str, dict[str, str]] = {}
        for key, command in config.items():
            name, _, kind = key.removeprefix("filter.").rpartition(".")
            if key.startswith("filter.") and kind in _COMMANDS and command:
                self._configured.setdefault(name, {})[kind] = command
        self.names = sorted(name for name in self._configured if self._can_run(name))
        """The filters that run in a workspace."""

    def _can_run(self, name: str) -> bool:
        """Not one that takes a file's name: it runs in the checkout, so would read the user's file."""
        commands = self._configured[name]
        told_name = "%f" in commands.get("clean", "") + commands.get("smudge", "")
        return name == LFS or ("clean" in commands and not told_name)

    def scripts(self) -> set[str]:
        """The files of the checkout that the filters may run."""
        own = (commands for name, commands in self._configured.items() if name != LFS)
        return scripts_of(self._checkout, (command for commands in own for command in commands.values()))

    @property
    def settings(self) -> dict[str, str]:
        """The config that gives another git folder these filters. One that fails stops git."""
        settings: dict[str, str] = {}
        for name in self.names:
            commands = self._lfs_commands() if name == LFS else self._run_from_checkout(name)
            settings |= {f"filter.{name}.{key}": value for key, value in commands.items()}
            settings[f"filter.{name}.required"] = "true"
        return settings

    def _lfs_commands(self) -> dict[str, str]:
        skip = any("--skip" in command for command in self._configured[LFS].values())
        return {"process": "git-lfs filter-process" + (" --skip" if skip else "")}

    def _run_from_checkout(self, name: str) -> dict[str, str]:
        """In the checkout, a filter finds the user's keys and the user's version of its script."""
        given = (each for each in (*_ISOLATION, "PATH") if each in os.environ)
        users = [f"export {each}={shlex.quote(os.environ[each])}" for each in given]
        unset = " ".join(("unset", *_REDIRECTIONS, *_ISOLATION))
        start = "; ".join((f"cd {shlex.quote(str(self._checkout))} || exit", unset, *users))
        commands = self._configured[name]
        return {kind: f"{start.replace('%', '%%')}; {commands.get(kind, 'cat')}" for kind in _COMMANDS[:2]}

    def switched_off(self, git: Git) -> Git:
        off = dict.fromkeys(_COMMANDS, "") | {"required": "false"}
        settings = {f"filter.{name}.{key}": off[key] for name in self._configured for key in off}
        return replace(git, settings={**git.settings, **settings})

    def refuse_unfiltered(self, git: Git, paths: Iterable[str]) -> None:
        """Raise if any of these files needs a filter that did not run on it."""
        needed = filter_names(git, paths)
        for name in sorted(set(needed.values()) - set(self.names)):
            if remedy := self._remedy(name):
                files = listed([path for path in needed if needed[path] == name])
                raise Conflict(f"Git's {name} filter must run on {files}, but {remedy}.")

    def _remedy(self, name: str) -> str | None:
        """Why a filter cannot run. None for a harmless one that the user's own git skips too."""
        if self._configured.get(name, {}).keys() - {"smudge"}:
            return (
                "it works only on files in your own checkout. Copy them there yourself and delete the "
                "changes from the workspace, or add the task with --in-place"
            )
        if name == LFS:
            return "it is not set up on this machine. Run `git lfs install`, then retry"
        if guards_content(name):
            command = "`git-crypt unlock`" if name.startswith("git-crypt") else "its setup"
            return f"it is not set up, so git would get plain text. Run {command} in the project, then retry"
        return None


def guards_content(name: str) -> bool:
    """Whether a filter keeps a file's content out of git, so that skipping it does harm."""
    return name == LFS or "crypt" in name


def filter_names(git: Git, paths: Iterable[str]) -> dict[str, str]:
    """The filter that `.gitattributes` gives each path, for those that have one."""
    if not (request := nul_joined(paths)):
        return {}
    records = git.records("check-attr", "-z", "--stdin", "filter", input=request)
    pairs = zip(records[::3], records[2::3], strict=True)
    return {path: name for path, name in pairs if name not in ("unspecified", "unset", "set")}
