"""Whether a sandbox works on this machine."""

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
        _try_out(_trial(env.get("PATH")))
    except Unavailable as error:
        return str(error)
    return None


def _trial(path: str | None) -> tuple[str, ...]:
    if sys.platform == "darwin":
        return ("/usr/bin/sandbox-exec", "-p", "(version 1)(allow default)", "/usr/bin/true")
    bwrap = shutil.which("bwrap", path=path)
    if not bwrap or not shutil.which("socat", path=path):
        found = (command for name, command in _INSTALLERS.items() if shutil.which(name, path=path))
        install = next(found, _INSTALLERS["apt-get"])
        raise Unavailable(
            f"No sandbox is installed, so shell commands ask. Run `{install} bubblewrap socat`."
        )
    isolation = ("--unshare-user", "--unshare-net", "--unshare-pid", "--ro-bind", "/", "/", "--proc", "/proc")
    return (bwrap, *isolation, "/bin/sh", "-c", ":")


@cache
def _try_out(command: tuple[str, ...]) -> None:
    """A failure raises, so only success is remembered."""
    try:
        trial = subprocess.run(command, env={}, capture_output=True, text=True, timeout=10)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Unavailable(f"The sandbox does not start ({error}). Reinstall {command[0]}.") from error
    if trial.returncode:
        raise Unavailable(
            f"The sandbox does not start ({trial.stderr.strip()}), so shell commands ask. Allow {command[0]} "
            "to create user namespaces: an AppArmor profile on Ubuntu, WSL 2 on Windows."
        )
