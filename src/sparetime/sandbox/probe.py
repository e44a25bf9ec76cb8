"""Whether a sandbox can start on this machine, and what to do if not."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from functools import cache

from sparetime.errors import Unavailable

_INSTALLERS = {
    "apt-get": "sudo apt-get install",
    "dnf": "sudo dnf install",
    "pacman": "sudo pacman -S",
    "zypper": "sudo zypper install",
    "apk": "sudo apk add",
}


def sandbox_problem(env: Mapping[str, str]) -> str | None:
    """None if commands can be confined here, else what is wrong and how to put it right."""
    try:
        _try_out(_trial(env))
    except Unavailable as error:
        return str(error)
    return None


def find_bubblewrap(env: Mapping[str, str]) -> str:
    """It runs unconfined, so no project's own tools are searched: an agent may have written those."""
    folders = filter(os.path.isabs, env.get("PATH", os.defpath).split(os.pathsep))
    path = os.pathsep.join(each for each in folders if not _belongs_to_a_project(each))
    if not (found := shutil.which("bwrap", path=path)):
        commands = (command for name, command in _INSTALLERS.items() if shutil.which(name, path=path))
        install = next(commands, _INSTALLERS["apt-get"])
        raise Unavailable(
            f"No sandbox is installed, so shell commands ask. Run `{install} bubblewrap socat`."
        )
    return found


def advice(complaint: str) -> str:
    return (
        f"The sandbox does not start ({complaint}). Allow bubblewrap to create user namespaces: "
        "with an AppArmor profile on Ubuntu, with WSL 2 on Windows."
    )


def _belongs_to_a_project(folder: str) -> bool:
    return "node_modules" in folder or any(os.path.exists(f"{folder}/../{n}") for n in ("pyvenv.cfg", ".git"))


def _trial(env: Mapping[str, str]) -> tuple[str, ...]:
    if sys.platform == "darwin":
        return ("/usr/bin/sandbox-exec", "-p", "(version 1)(allow default)", "/usr/bin/true")
    isolation = ("--unshare-user", "--unshare-net", "--unshare-pid", "--ro-bind", "/", "/", "--proc", "/proc")
    return (find_bubblewrap(env), *isolation, "/bin/sh", "-c", ":")


@cache
def _try_out(command: tuple[str, ...]) -> None:
    """A failure raises, so only success is remembered."""
    try:
        trial = subprocess.run(command, env={}, capture_output=True, text=True, timeout=10)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Unavailable(f"The sandbox does not start ({error}). Reinstall {command[0]}.") from error
    if trial.returncode:
        raise Unavailable(f"{advice(trial.stderr.strip())} Until then, shell commands ask.")
