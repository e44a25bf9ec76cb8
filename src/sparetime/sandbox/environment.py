"""The environment of a task's commands: the user's own, without secrets, and with the workspace's tools."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from sparetime.sandbox import variables
from sparetime.sandbox.bounds import Bounds
from sparetime.sandbox.own_caches import PNPM_RECORD, PNPM_STORE, STORE_IN_RECORD
from sparetime.sandbox.places import config_home, data_home, is_below, real, text_of
from sparetime.sandbox.python_environments import environment_of, python_path
from sparetime.sandbox.registry_logins import provide_logins
from sparetime.sandbox.repository import ask_git, find_repository
from sparetime.sandbox.view import View
from sparetime.workspace.folders import delete

# These lead to the user's desktop, or to files that only the user's own shell should use.
_NOT_THE_TASKS = (
    *("DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR", "TMUX", "OLDPWD", "BASH_ENV", "ENV"),
    *("CARGO_TARGET_DIR", "UV_PROJECT_ENVIRONMENT", "GIT_DIR", "GIT_WORK_TREE", "GIT_CONFIG_GLOBAL"),
    "GIT_CONFIG_COUNT",  # git would miss the keys that are withheld
)
_GIT_LOGINS = re.compile(r"credential\..*|http\..*(extraheader|cookiefile|proxy)|sendemail\..*|include.*")


def command_env(view: View, unversioned: Iterable[Path] = ()) -> dict[str, str]:
    """Also writes the files that the variables name. Git is told to ignore the `unversioned` paths."""
    bounds, folder = view.bounds, view.bounds.scratch / "bin"
    delete(folder)
    folder.mkdir(parents=True)
    env = {k: v for k, v in variables.passed(bounds, bounds.env).items() if k not in _NOT_THE_TASKS}
    env |= tools_env(bounds) | provide_logins(bounds, folder) | _package_managers(bounds)
    entries = map(Path, env["PATH"].split(os.pathsep))
    # A link that lies in a closed folder does not exist for the task, but what it leads to does.
    path = (real(entry) if entry.is_absolute() and view.rule_at(entry).closed else entry for entry in entries)
    (folder / "gitignore").write_text(_ignored(view, unversioned), errors="surrogateescape")
    return env | {"PATH": os.pathsep.join(map(str, (folder, *path))), "PWD": str(bounds.cwd)}


def tools_env(bounds: Bounds) -> dict[str, str]:
    """What makes a command use the workspace's installed tools and code, never the checkout's."""
    python = environment_of(bounds)
    path = [each / "bin" for each in (python, bounds.cwd / ".venv") if each]  # the task may make the second
    path += [folder / "node_modules/.bin" for folder in bounds.folders]
    path += [
        bounds.in_workspace(Path(entry)) for entry in bounds.env.get("PATH", os.defpath).split(os.pathsep)
    ]
    env = {"PATH": os.pathsep.join(dict.fromkeys(map(str, path)))} | python_path(bounds)
    return env | ({"VIRTUAL_ENV": str(python)} if python else {})


def git_config(bounds: Bounds) -> bytes:
    """The user's global git config, without its logins and with what a confined git needs."""
    settings = [*_users_git_settings(bounds)]
    if not bounds.may("run_deploy_scripts"):
        settings = [
            (key, value)
            for key, value in settings
            if not _GIT_LOGINS.fullmatch(key) and not variables.is_secret(key, key + value)
        ]
    settings += [("gc.auto", "0"), ("maintenance.auto", "false"), ("core.fsmonitor", "false")]
    settings += [("commit.gpgsign", "false"), ("tag.gpgsign", "false")]
    settings.append(("core.excludesFile", str(bounds.scratch / "bin/gitignore")))
    if not bounds.shell_commits:  # Git LFS writes even for `git diff`, and `.git` is read-only
        settings.append(("lfs.storage", str(bounds.scratch / "tmp/lfs")))
    return os.fsencode("".join(_git_setting(key, value) for key, value in settings))


@lru_cache(maxsize=16)
def _users_git_settings(bounds: Bounds) -> tuple[tuple[str, str], ...]:
    records = ask_git(bounds, "config", "--global", "--includes", "--list", "-z")
    parts = (record.partition("\n") for record in records)
    return tuple((key, value if has_value else "true") for key, has_value, value in parts)


def _git_setting(key: str, value: str) -> str:
    def quoted(text: str) -> str:
        return '"' + re.sub(r'(["\\])', r"\\\1", text).replace("\n", r"\n") + '"'

    group, _, name = key.rpartition(".")
    section, has_subsection, subsection = group.partition(".")
    heading = f"{section} {quoted(subsection)}" if has_subsection else section
    return f"[{heading}]\n\t{name} = {quoted(value)}\n"


def _ignored(view: View, unversioned: Iterable[Path]) -> str:
    """Git reads one global ignore file only, so ours starts with the user's."""
    bounds = view.bounds
    named = dict(_users_git_settings(bounds)).get("core.excludesfile", "")
    users = text_of(bounds.home / named.removeprefix("~/") if named else config_home(bounds) / "git/ignore")
    return "\n".join((users, *_patterns(view, unversioned), ""))


def _patterns(view: View, unversioned: Iterable[Path]) -> Iterator[str]:
    """Git would stumble over what the sandbox hides, and over what it puts in a reserved place."""
    repository = find_repository(view.bounds)
    covered = (rule.path for rule in view.rules if rule.closed or (rule.reserved and not rule.path.exists()))
    for path in (*covered, *unversioned):
        if repository and is_below(path, repository.top):
            yield "/" + re.sub(r"([\\*?\[ ])", r"\\\1", str(path.relative_to(repository.top)))


def _package_managers(bounds: Bounds) -> dict[str, str]:
    """A cache and the workspace are different mounts, which no hard link can cross."""
    env = {"UV_LINK_MODE": "copy", "MISE_TRUSTED_CONFIG_PATHS": str(bounds.root)}
    # pnpm would start a new store in the project. npm warns of this setting, so others do not get it.
    if bounds.has_file("pnpm-lock.yaml"):
        store = Path(bounds.env.get("PNPM_HOME") or data_home(bounds) / "pnpm") / "store"
        for folder in map(bounds.in_checkout, bounds.folders):
            if used := STORE_IN_RECORD.search(text_of(folder / PNPM_RECORD)):
                store = Path(used[1])
        env |= dict.fromkeys(PNPM_STORE, str(store))
    return env
