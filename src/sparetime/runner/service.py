"""The runner as a service of the user's: a systemd user unit, or a launchd agent."""

import os
import plistlib
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path

from sparetime.claude.binary import CREDENTIALS
from sparetime.claude.paths import FOLDER_VARIABLE, NETWORK_VARIABLES
from sparetime.errors import Invalid, Unavailable
from sparetime.home import write_private

UNIT = "sparetime.service"
LABEL = "sparetime.runner"
STOP_SECONDS = 60
RESTART_SECONDS = 15

# How this machine reaches the network: proxies in either case, and certificates.
_NETWORK = re.compile(
    r"(?i:(HTTPS?|ALL|NO)_PROXY)|SSL_CERT_(FILE|DIR)|NODE_(EXTRA_CA_CERTS|USE_SYSTEM_CA)|(CURL|REQUESTS)_CA_BUNDLE"
    rf"|GIT_SSL_CA(INFO|PATH)|{NETWORK_VARIABLES}"
)
_PLACES = ("PATH", "LANG", FOLDER_VARIABLE, "XDG_DATA_HOME", "XDG_CONFIG_HOME")
_OUR_PREFIXES = ("SPARETIME_", "TASK_QUEUE_", "QUEUE_WORKER_")
# The service manager gives these to every service.
_OF_THE_SESSION = (
    "HOME",
    "USER",
    "LOGNAME",
    "SHELL",
    "TMPDIR",
    "XDG_RUNTIME_DIR",
    "DBUS_SESSION_BUS_ADDRESS",
)

_LINGER = "To keep it running while you are logged out, run `loginctl enable-linger`."
_PRIVACY = (
    "For projects in ~/Documents, ~/Desktop or ~/Downloads, give {} Full Disk Access "
    "in System Settings, under Privacy & Security."
)
_BY_HAND = "Keep `sparetime run` going another way, such as in tmux"


def needed_of(env: Mapping[str, str]) -> dict[str, str]:
    """What a service needs of a shell's environment. It gets no Claude credential."""
    return {
        name: value
        for name, value in env.items()
        if name in _PLACES or name.startswith(_OUR_PREFIXES) or _NETWORK.fullmatch(name)
    }


def own_environment(env: Mapping[str, str]) -> dict[str, str] | None:
    """The environment that the service runs in, or None if none is installed."""
    try:
        written = _manager().variables()
    except (Unavailable, FileNotFoundError):
        return None
    return {name: env[name] for name in _OF_THE_SESSION if name in env} | written


def lacks(own: Mapping[str, str], shell: Mapping[str, str]) -> list[str]:
    """The shell's network settings that the service does not have."""
    return sorted(
        name for name, value in shell.items() if _NETWORK.fullmatch(name) and own.get(name, "") != value
    )


def install(command: list[str], env: Mapping[str, str], log: Path) -> Path:
    """Write the service's file and start it, in place of any earlier one. Show `status()` afterwards."""
    manager = _manager()
    # A service manager's own PATH is too short to find claude or a project's tools.
    variables = {"PATH": os.environ.get("PATH", os.defpath), **env}
    program = shutil.which(command[0], path=variables["PATH"])
    if program is None:
        raise Invalid(f"Cannot find the program {command[0]}. Give its full path.")
    # Links stay unresolved: an upgrade repoints them and deletes the old target.
    command, log = [os.path.abspath(program), *command[1:]], log.absolute()
    _check(command, variables, log)
    manager.require()
    try:
        log.parent.mkdir(parents=True, exist_ok=True)
        os.close(os.open(log, os.O_CREAT | os.O_APPEND | os.O_WRONLY, 0o600))
        manager.path.parent.mkdir(parents=True, exist_ok=True)
        write_private(manager.path, manager.render(command, variables, log))  # a URL may hold a password
    except OSError as error:
        raise Unavailable(f"Cannot write the service's files: {error}. Fix that and try again.") from error
    manager.start()
    return manager.path


def status() -> str:
    """Whether the service is installed and running, with what to do if not."""
    manager = _manager()
    if not manager.path.exists():
        return "The service is not installed. Install it with `sparetime service install`."
    return f"{manager.state()}\nIts file is {manager.path}."


def uninstall() -> Path | None:
    """Stop the service and remove its file, which is returned. None if there was none."""
    manager = _manager()
    if not manager.path.exists():
        return None
    manager.remove()
    return manager.path


class _Systemd:
    def __init__(self) -> None:
        config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        self.path = config / "systemd" / "user" / UNIT

    def require(self) -> None:
        if (result := _run("systemctl", "--user", "show-environment")).returncode:
            raise Unavailable(
                f"systemd has no session for this user ({_complaint(result)}). "
                f"{_BY_HAND}; on WSL, set systemd=true under [boot] in /etc/wsl.conf."
            )

    def render(self, command: list[str], env: Mapping[str, str], log: Path) -> bytes:
        # systemd expands $NAME in arguments, but not in the program's path or in Environment=.
        words = [command[0], *(word.replace("$", "$$") for word in command[1:])]
        lines = [
            "# Written by `sparetime service install`, which replaces any edits.",
            f"# {_LINGER}",
            "[Unit]",
            "Description=Sparetime runner",
            "",
            "[Service]",
            f"ExecStart={' '.join(map(_quoted, words))}",
            *(f"Environment={_quoted(f'{name}={value}')}" for name, value in env.items()),
            f"StandardOutput=append:{str(log).replace('%', '%%')}",
            "StandardError=inherit",
            "Restart=on-failure",
            f"RestartSec={RESTART_SECONDS}",
            "# Only the runner gets SIGTERM, so that it can pause its agents itself.",
            "KillMode=mixed",
            "KillSignal=SIGTERM",
            f"TimeoutStopSec={STOP_SECONDS}",
            "# One build that runs out of memory must not stop the runner.",
            "OOMPolicy=continue",
            "",
            "[Install]",
            "WantedBy=default.target",
        ]
        return ("\n".join(lines) + "\n").encode()

    def variables(self) -> dict[str, str]:
        lines = re.findall(r'^Environment="(\w+)=(.*)"$', self.path.read_text(), re.MULTILINE)
        return {name: re.sub(r"\\(.)|%(%)", r"\1\2", value) for name, value in lines}

    def start(self) -> None:
        _must("systemctl", "--user", "daemon-reload")
        _must("systemctl", "--user", "enable", UNIT)
        _must("systemctl", "--user", "restart", UNIT)

    def state(self) -> str:
        self.require()
        shown = _must("systemctl", "--user", "show", UNIT, "--property=ActiveState,SubState,MainPID")
        facts = dict(line.partition("=")[::2] for line in shown.splitlines())
        if facts.get("ActiveState") == "active":
            state = f"The service is running (pid {facts.get('MainPID')})."
        else:
            state = _not_running(f"{facts.get('ActiveState')}, {facts.get('SubState')}")
        return state if self._lingers() else f"{state}\n{_LINGER}"

    def remove(self) -> None:
        _must("systemctl", "--user", "disable", "--now", UNIT)
        self.path.unlink(missing_ok=True)
        _must("systemctl", "--user", "daemon-reload")

    def _lingers(self) -> bool:
        if shutil.which("loginctl") is None:
            return False
        return "Linger=yes" in _run("loginctl", "show-user", str(os.getuid()), "--property=Linger").stdout


class _Launchd:
    def __init__(self) -> None:
        self.path = Path.home() / "Library" / "LaunchAgents" / f"{LABEL}.plist"
        self._domain = f"gui/{os.getuid()}"
        self._target = f"{self._domain}/{LABEL}"

    def require(self) -> None:
        if _run("launchctl", "print", self._domain).returncode:
            raise Unavailable(
                "launchd has no desktop session for this user. Log in on the Mac's screen first."
            )

    def render(self, command: list[str], env: Mapping[str, str], log: Path) -> bytes:
        return plistlib.dumps(
            {
                "Label": LABEL,
                "ProgramArguments": command,
                "EnvironmentVariables": dict(env),
                "StandardOutPath": str(log),
                "StandardErrorPath": str(log),
                "RunAtLoad": True,
                "ProcessType": "Interactive",  # launchd throttles any other; runs lower their own priority
                "KeepAlive": {"SuccessfulExit": False},
                "ThrottleInterval": RESTART_SECONDS,
                "ExitTimeOut": STOP_SECONDS,
            }
        )

    def variables(self) -> dict[str, str]:
        return dict(plistlib.loads(self.path.read_bytes()).get("EnvironmentVariables", {}))

    def start(self) -> None:
        self._stop()
        _must("launchctl", "enable", self._target)
        _must("launchctl", "bootstrap", self._domain, str(self.path))

    def state(self) -> str:
        result = _run("launchctl", "print", self._target)
        if result.returncode:
            return _not_running("not loaded")
        if pid := re.search(r"^\s*pid = (\d+)", result.stdout, re.MULTILINE):
            return (
                f"The service is running (pid {pid[1]}).\n{_PRIVACY.format(os.path.realpath(sys.executable))}"
            )
        code = re.search(r"last exit code = .*", result.stdout)
        return _not_running(code[0] if code else "loaded")

    def remove(self) -> None:
        self._stop()
        self.path.unlink(missing_ok=True)

    def _stop(self) -> None:
        _run("launchctl", "bootout", self._target)
        # bootout can return while the runner is still pausing, and bootstrap fails until it is gone.
        deadline = time.monotonic() + STOP_SECONDS + 5
        while _run("launchctl", "print", self._target).returncode == 0:
            if time.monotonic() > deadline:
                raise Unavailable(f"The service does not stop. See `launchctl print {self._target}`.")
            time.sleep(0.2)


def _manager() -> _Systemd | _Launchd:
    if shutil.which("launchctl"):
        return _Launchd()
    if shutil.which("systemctl"):
        return _Systemd()
    raise Unavailable(f"This machine has neither systemd nor launchd. {_BY_HAND}.")


def _check(command: list[str], env: Mapping[str, str], log: Path) -> None:
    for name in env:
        if name in CREDENTIALS:
            raise Invalid(f"Sparetime never stores a Claude credential, so leave {name} out of the service.")
        if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
            raise Invalid(f"{name!r} is not the name of an environment variable. Leave it out.")
    texts = {"The command": " ".join(command), "The log's path": str(log), **env}
    for what, text in texts.items():
        if re.search(r"[\x00-\x1f\x7f\ud800-\udfff]", text):
            raise Invalid(f"{what} has a line break or another unprintable character. Remove it.")


def _quoted(word: str) -> str:
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'


def _not_running(why: str) -> str:
    return (
        f"The service is installed but not running ({why}). "
        "Read the log that its file names, then run `sparetime service install` again."
    )


def _run(*command: str) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=STOP_SECONDS + 30,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Unavailable(f"`{' '.join(command)}` gave no answer. Run it yourself to see why.") from error


def _must(*command: str) -> str:
    result = _run(*command)
    if result.returncode:
        raise Unavailable(f"`{' '.join(command)}` failed ({_complaint(result)}). Fix that and try again.")
    return result.stdout


def _complaint(result: subprocess.CompletedProcess[str]) -> str:
    return " ".join(result.stderr.split()).rstrip(".") or f"exit code {result.returncode}"
