"""Gives package managers their logins to private registries, and keeps those out of plain sight."""

import netrc
import re
import shlex
import shutil
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from sparetime.home import write_private
from sparetime.sandbox.bounds import Bounds
from sparetime.sandbox.places import text_of
from sparetime.sandbox.registries import registry_hosts, settings_files
from sparetime.sandbox.variables import is_never_passed, is_secret, without_logins

_PROGRAMS = (
    *("npm", "npx", "pnpm", "yarn", "bun", "uv", "uvx", "poetry", "pdm"),
    *("cargo", "mvn", "gradle", "bundle", "composer"),
)
_LOGIN_VARIABLES = re.compile(
    r"UV_INDEX_\w+|POETRY_HTTP_BASIC_\w+|CARGO_REGISTRIES_\w+_TOKEN|BUNDLE_\w+__\w+|COMPOSER_AUTH"
    r"|YARN_NPM_AUTH_\w+|COREPACK_NPM_\w+|NPM_CONFIG_(_AUTH\w*|REGISTRY)",
    re.IGNORECASE,
)
_ADDRESS_VARIABLES = re.compile(r"PIP_(EXTRA_)?INDEX_URL|UV_(DEFAULT_|EXTRA_)?INDEX(_URL)?|GOPROXY")
_VARIABLE_IN_SETTINGS = re.compile(r"\$\{(?:env\.)?(\w+)")
_NPM_LOGIN = re.compile(
    r"""(?m)^([^#;\n]*\b_(?:authToken|auth|password)\s*=[ \t]*)["']?([^\s"'$]+)["']?\s*$"""
)
_ADDRESS_WITH_LOGIN = re.compile(r"""https?://[\w.+-]+:[\w.+=-]+@[^\s"',]+""")


class Cleaned(NamedTuple):
    """A settings file without its logins, and those logins."""

    text: str
    variables: dict[str, str]
    addresses: list[str]


def cleaned_settings(bounds: Bounds) -> dict[Path, Cleaned]:
    """The files in the user's home folder that hold a login. The task's own home gets them without it."""
    cleaned = {}
    for file in settings_files(bounds) if bounds.own_sandbox and bounds.online else ():
        if file == bounds.home / ".npmrc":
            cleaned[file] = _without_npm_logins(text_of(file))
        elif file.name in ("pip.conf", "uv.toml") and file.is_relative_to(bounds.home):
            text = _ADDRESS_WITH_LOGIN.sub(lambda found: without_logins(found[0]), before := text_of(file))
            cleaned[file] = Cleaned(text, {}, _ADDRESS_WITH_LOGIN.findall(before))
    own = {file: each for file, each in cleaned.items() if not file.is_relative_to(bounds.project)}
    return {file: each for file, each in own.items() if each.variables or each.addresses}


def _without_npm_logins(text: str) -> Cleaned:
    logins: dict[str, str] = {}

    def by_variable(found: re.Match[str]) -> str:
        logins[name := f"NPM_LOGIN_{len(logins) + 1}"] = found[2]
        return f"{found[1]}${{{name}}}"

    return Cleaned(_NPM_LOGIN.sub(by_variable, text), logins, [])


def provide_logins(bounds: Bounds, folder: Path) -> dict[str, str]:
    """Writes what the managers need to `folder`, which is on the task's PATH. Returns variables to set."""
    if not bounds.online:
        return {}
    cleaned = cleaned_settings(bounds).values()
    _wrap_programs(
        bounds, folder, {name: value for each in cleaned for name, value in each.variables.items()}
    )
    addresses = {name: value for name, value in bounds.env.items() if _ADDRESS_VARIABLES.fullmatch(name)}
    env = {name: without_logins(value) for name, value in addresses.items()}
    in_files = (address for each in cleaned for address in each.addresses)
    if entries := "".join(_netrc_entries(bounds, " ".join((*in_files, *addresses.values())))):
        write_private(folder / "netrc", entries.encode())
        env["NETRC"] = str(folder / "netrc")
    return env


def _wrap_programs(bounds: Bounds, folder: Path, from_files: dict[str, str]) -> None:
    """Each manager is started by a script that sets the secret variables which its settings rely on."""
    named = {name for file in settings_files(bounds) for name in _VARIABLE_IN_SETTINGS.findall(text_of(file))}
    if bounds.in_place and "${NPM_TOKEN" in text_of(bounds.root / ".npmrc"):
        named.add("NPM_TOKEN")  # the agent can write that file, so it cannot name just any variable
    secrets = from_files | _cargo_tokens(bounds)
    secrets |= {
        name: value
        for name, value in bounds.env.items()
        if name in named or _LOGIN_VARIABLES.fullmatch(name)
        if is_secret(name, value) and not is_never_passed(bounds, name)
    }
    exports = "".join(f"export {name}={shlex.quote(value)}\n" for name, value in secrets.items())
    for name in _PROGRAMS if secrets else ():
        if program := shutil.which(name, path=bounds.env.get("PATH")):
            command = shlex.quote(str(bounds.in_workspace(Path(program))))
            write_private(folder / name, f'#!/bin/sh\n{exports}exec {command} "$@"\n'.encode())
            (folder / name).chmod(0o700)


def _cargo_tokens(bounds: Bounds) -> dict[str, str]:
    """Those of private registries. The file stays hidden, as it also holds the token for publishing."""
    file = Path(bounds.env.get("CARGO_HOME") or bounds.home / ".cargo") / "credentials.toml"
    with suppress(tomllib.TOMLDecodeError, AttributeError, KeyError, TypeError):
        return {
            f"CARGO_REGISTRIES_{re.sub('[^A-Z0-9]', '_', name.upper())}_TOKEN": str(login["token"])
            for name, login in tomllib.loads(text_of(file))["registries"].items()
        }
    return {}


def _netrc_entries(bounds: Bounds, addresses: str) -> Iterator[str]:
    """The logins in those addresses, and those in the user's own `.netrc` that are for a registry."""
    logins = {}
    with suppress(OSError, netrc.NetrcParseError):
        known = netrc.netrc(bounds.env.get("NETRC") or bounds.home / ".netrc").hosts
        hosts = {host.partition(":")[0] for host in registry_hosts(bounds, with_defaults=False)}
        everything = bounds.may("run_deploy_scripts")
        logins = {host: (entry[0], entry[2]) for host, entry in known.items() if everything or host in hosts}
    for address in re.findall(r"https?://[^\s,|]+@[^\s,|]+", addresses):
        with suppress(ValueError):
            parts = urlsplit(address)
            logins[str(parts.hostname)] = (unquote(parts.username or ""), unquote(parts.password or ""))
    for host, (user, password) in logins.items():
        yield f"machine {host} login {_quoted(user)} password {_quoted(password or '')}\n"


def _quoted(word: str) -> str:
    return word if re.fullmatch(r'[^\s"\\]+', word) else '"' + re.sub(r'(["\\])', r"\\\1", word) + '"'
