"""Installs the tab in CloudCLI. The host serves a plugin's folder to the browser, so no secret goes there."""

import json
import re
import secrets
import shutil
from pathlib import Path
from typing import Any, NamedTuple

from sparetime import __version__
from sparetime.claude.registration import places, python_command
from sparetime.errors import Conflict, Invalid, Unavailable
from sparetime.home import Home, user_home, write_private
from sparetime.machine import Machine

NAME = "task-queue"
SECRET_NAME = "token"
MANIFEST = {
    "name": NAME,
    "displayName": "Task Queue",
    "version": __version__,
    "description": "Approve, start and follow the tasks that agents hand each other.",
    "author": "Sparetime",
    "slot": "tab",
    "type": "module",
    "entry": "dist/index.js",
    "server": "server.cjs",
    "icon": "icon.svg",
}
KIT = Path(__file__).with_name("kit")
BUNDLE = Path(__file__).parents[1] / "web" / "static" / "plugin.js"
ADDRESSES = ("TASK_QUEUE_API", "CLOUDCLI_ORIGIN")
ADDRESS = r"https?://([\w.-]+|\[[0-9a-fA-F:]+\])(:\d{1,5})?(/[\w.~/-]*)?"
PRIVATE = ("SPARETIME_DATABASE_URL", "TASK_QUEUE_API_SECRET")


class Private(NamedTuple):
    token: str  # what the host sends with every call
    env: dict[str, str]


def install(machine: Machine) -> Path:
    """Returns the plugin's folder. Installing again brings it up to date."""
    env, host, folder = machine.env, _host(machine), _folder(machine)
    if rival := _rival(folder):
        raise Conflict(f"{rival} is another plugin named {NAME}. Remove it in CloudCLI, then install again.")
    addresses = {name: _address(name, env[name]) for name in ADDRESSES if env.get(name)}
    state = _state(host)
    # The same token, so that no call fails while a backend that is running makes way.
    token = (
        read_private(machine.home).token if _private_file(machine.home).exists() else secrets.token_hex(32)
    )
    private = Private(token, {name: env[name] for name in PRIVATE if env.get(name)})
    _write_private(_private_file(machine.home), private._asdict())

    (folder / "dist").mkdir(parents=True, exist_ok=True)
    launch = {"command": python_command("sparetime.web.agents.backend"), "env": places(env) | addresses}
    (folder / "launch.json").write_text(json.dumps(launch, indent=2))
    shutil.copyfile(BUNDLE, folder / MANIFEST["entry"])
    for name in ("server.cjs", "icon.svg"):
        shutil.copyfile(KIT / name, folder / name)
    ours = state.get(NAME, {})
    state[NAME] = ours | {"enabled": True, "secrets": (ours.get("secrets") or {}) | {SECRET_NAME: token}}
    _write_private(host / "plugins.json", state)
    (folder / "manifest.json").write_text(json.dumps(MANIFEST, indent=2))  # last, as the host then sees it
    return folder


def uninstall(machine: Machine) -> Path:
    host, folder = _host(machine), _folder(machine)
    if not _is_ours(folder):
        raise Conflict(f"Sparetime's tab is not installed in {host}. Nothing was changed.")
    state = _state(host)
    shutil.rmtree(folder)
    state.pop(NAME, None)
    _write_private(host / "plugins.json", state)
    _private_file(machine.home).unlink(missing_ok=True)
    return folder


def read_private(home: Home) -> Private:
    try:
        return Private(**json.loads(_private_file(home).read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        advice = "Delete it if it is there, and run `sparetime plugin install`."
        raise Unavailable(f"Cannot read {_private_file(home)}. {advice}") from error


def _private_file(home: Home) -> Path:
    return home.data / "plugin.json"


def _host(machine: Machine) -> Path:
    return user_home(machine.env) / ".claude-code-ui"


def _folder(machine: Machine) -> Path:
    return _host(machine) / "plugins" / "cloudcli-plugin-task-queue"


def _is_ours(folder: Path) -> bool:
    return (folder / "launch.json").is_file()


def _rival(folder: Path) -> Path | None:
    """Of two plugins with one name, the host loads only the first."""
    if folder.is_symlink() or (folder.exists() and any(folder.iterdir()) and not _is_ours(folder)):
        return folder
    for manifest in folder.parent.glob("*/manifest.json"):
        try:
            if manifest.parent != folder and json.loads(manifest.read_bytes())["name"] == NAME:
                return manifest.parent
        except (OSError, ValueError, LookupError, TypeError):  # the host skips it too
            continue
    return None


def _state(host: Path) -> dict[str, Any]:
    path = host / "plugins.json"
    try:
        state = json.loads(path.read_bytes()) if path.exists() else {}
    except ValueError:
        state = None
    if not isinstance(state, dict) or not isinstance(state.get(NAME, {}), dict):
        raise Conflict(
            f"{path} does not hold CloudCLI's plugin settings. Mend it or delete it, then try again."
        )
    return state


def _address(name: str, given: str) -> str:
    if not re.fullmatch(ADDRESS, address := given.strip().rstrip("/"), re.ASCII):
        raise Invalid(f"{name} must be an address such as http://127.0.0.1:8485, with no password in it.")
    return address


def _write_private(path: Path, value: object) -> None:
    write_private(path, json.dumps(value, indent=2).encode())
