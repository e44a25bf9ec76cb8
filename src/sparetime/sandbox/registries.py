"""The hosts that this machine's package managers are set to use."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

# Where pip is not installed, as beside uv, Python still has the copy that it puts in new environments.
_PIP = """import glob, os, sys
for folder in (os.path.dirname(os.__file__) + "/ensurepip/_bundled", "/usr/share/python-wheels"):
    sys.path += glob.glob(folder + "/pip-*.whl")
from pip._internal.models.index import PyPI
print(PyPI.url, "https://" + PyPI.file_storage_domain)
"""
_PYTHON = ((sys.executable, "-I", "-c", _PIP), ("python3", "-I", "-c", _PIP))


@dataclass(frozen=True)
class Manager:
    defaults: tuple[tuple[str, ...], ...]
    """Commands that print its default registries without using the network. The first that does counts."""
    files: tuple[str, ...]
    """`~` is the home folder, `@` the user's config folder, and `$NAME` a variable."""
    variables: str
    """The variables that name registries, as a pattern."""
    keys: str
    """The same for a config file's keys."""
    replacing: str
    """The variables and keys whose registry takes the default's place. Others add to it."""


_MANAGERS = (
    Manager(
        _PYTHON,
        (
            *("$PIP_CONFIG_FILE", "@/pip/pip.conf", "~/.pip/pip.conf", "/etc/pip.conf"),
            *("/etc/xdg/pip/pip.conf", "~/Library/Application Support/pip/pip.conf"),
        ),
        r"PIP_(EXTRA_)?INDEX_URL|PIP_FIND_LINKS",
        r"(extra.)?index.url|find.links",
        r"(pip.)?index.url",
    ),
    Manager(
        _PYTHON,
        ("$UV_CONFIG_FILE", "@/uv/uv.toml", "/etc/uv/uv.toml"),
        r"UV_(DEFAULT_|EXTRA_)?INDEX(_URL)?",
        r"(extra-)?index-url|url",
        r"uv_default_index|(uv.)?index.url",
    ),
    Manager(
        (("npm", "config", "get", "registry", "--no-update-notifier", "--logs-max=0"),),
        ("$NPM_CONFIG_USERCONFIG", "~/.npmrc", "@/pnpm/rc", "/etc/npmrc", "/usr/local/etc/npmrc"),
        r"(NPM|BUN)_CONFIG_REGISTRY|COREPACK_NPM_REGISTRY",
        r"(@.*:)?registry",
        r"(npm_config_)?registry",
    ),
    Manager(
        (("yarn", "config", "get", "registry"), ("yarn", "config", "get", "npmRegistryServer")),
        ("~/.yarnrc", "~/.yarnrc.yml"),
        r"YARN_(NPM_)?REGISTRY(_SERVER)?",
        r"registry|npmRegistryServer",
        r"yarn_.*|registry|npmRegistryServer",
    ),
    Manager(
        (),
        ("$CARGO_HOME/config.toml", "~/.cargo/config.toml"),
        r"CARGO_REGISTRIES_\w+_INDEX",
        r"registry|index",
        r"registry",
    ),
    Manager(
        (("go", "env", "GOPROXY"),),
        ("$GOENV", "@/go/env", "~/Library/Application Support/go/env"),
        r"GOPROXY",
        r"GOPROXY",
        r"goproxy",
    ),
    Manager(
        (("gem", "sources"),),
        ("~/.gemrc", "~/.bundle/config"),
        r"BUNDLE_MIRROR__\w+",
        r"sources|BUNDLE_MIRROR__.*",
        r"sources",
    ),
    Manager(
        (),
        ("~/.m2/settings.xml",),
        r"MVNW_REPOURL",
        r"url",
        r"",
    ),
)

# One setting in INI, TOML, YAML or XML, with the lines that continue its value.
_SETTING = (
    r"""(?m)^[ \t]*[<:"]?([@\w][\w.@/-]*(?::registry)?)"?(?:>|[ \t]*[=: ])(.*(?:\n[ \t-]*["']?http.*)*)"""
)
_URL = r"""https?://[^\s"'<>,|]+"""


def registry_hosts(
    env: Mapping[str, str], untrusted: Path | None = None, defaults: bool = True
) -> tuple[str, ...]:
    """Hosts, with `:port` where a setting names one. No file under `untrusted` is believed.

    The managers are asked for their `defaults`, which takes a moment the first time.
    """
    hosts: list[str] = []
    addresses = [(name, value) for name, value in env.items() if "://" in value]
    for manager in _MANAGERS:
        pattern = re.compile(manager.variables, re.I)
        settings = [(name, value) for name, value in addresses if pattern.fullmatch(name)]
        for text in _config_texts(manager, env, untrusted):
            settings += [pair for pair in re.findall(_SETTING, text) if re.fullmatch(manager.keys, pair[0])]
        named = [(key, host) for key, value in settings for host in _hosts(value)]
        hosts += [host for _, host in named]
        usual = _default_hosts(manager, env, untrusted) if defaults else ()
        replaced = any(re.fullmatch(manager.replacing, key, re.I) for key, _ in named)
        # A default that is named outright still needs its download host.
        if not replaced or any(host in usual for _, host in named):
            hosts += usual
    return tuple(dict.fromkeys(hosts))


def _default_hosts(manager: Manager, env: Mapping[str, str], untrusted: Path | None) -> tuple[str, ...]:
    folders = (folder for folder in env.get("PATH", os.defpath).split(os.pathsep) if os.path.isabs(folder))
    path = os.pathsep.join(
        each for each in folders if not (untrusted and Path(each).resolve().is_relative_to(untrusted))
    )
    home = env.get("HOME", os.devnull)
    if untrusted and Path(home).resolve().is_relative_to(untrusted):
        home = os.devnull
    return next(filter(None, (_printed_hosts(command, path, home) for command in manager.defaults)), ())


@cache
def _printed_hosts(command: tuple[str, ...], path: str, home: str) -> tuple[str, ...]:
    """In no project, and downloading nothing. A version manager's shim needs the home folder."""
    env = {"PATH": path, "HOME": home, "GOTOOLCHAIN": "local", "COREPACK_ENABLE_NETWORK": "0"}
    try:
        said = subprocess.run(command, cwd="/", env=env, capture_output=True, text=True, timeout=20).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ()
    return tuple(_hosts(said))


def _config_texts(manager: Manager, env: Mapping[str, str], untrusted: Path | None) -> Iterator[str]:
    home = env.get("HOME", "")
    starts = {"~": home, "@": env.get("XDG_CONFIG_HOME") or f"{home}/.config"}
    for spelling in manager.files:
        start, slash, rest = spelling.partition("/")
        path = (env.get(start[1:], "-") if start.startswith("$") else starts.get(start, "")) + slash + rest
        if not os.path.isabs(path) or not os.path.isfile(path):
            continue
        if untrusted and any(Path(p).is_relative_to(untrusted) for p in (path, os.path.realpath(path))):
            continue
        with suppress(OSError):
            yield Path(path).read_text(errors="replace")


def _hosts(value: str) -> Iterator[str]:
    for url in re.findall(_URL, re.sub(r"\s#.*", "", value)):
        with suppress(ValueError):
            parts = urlsplit(url)
            if parts.hostname:
                host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
                yield f"{host}:{parts.port}" if parts.port else host
