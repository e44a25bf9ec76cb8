"""The user's package managers: their settings files, and the hosts that they are set to use."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from urllib.parse import urlsplit

from sparetime.sandbox import default_registries as defaults
from sparetime.sandbox.bounds import Bounds
from sparetime.sandbox.default_registries import Finder
from sparetime.sandbox.places import config_home, real, text_of


@dataclass(frozen=True)
class Manager:
    defaults: Finder
    files: tuple[str, ...]
    """`~` is the home folder, `@` the user's config folder, `.` the project, and `$NAME` a variable."""
    variables: str
    """The variables that name registries, as a pattern."""
    keys: str
    """The same for a config file's keys."""
    replacing: str
    """The variables and keys whose registry takes the default's place. Others add to it."""


_MANAGERS = (
    Manager(
        defaults.of_python,
        (
            *("$PIP_CONFIG_FILE", "@/pip/pip.conf", "~/.pip/pip.conf", "/etc/pip.conf"),
            *("/etc/xdg/pip/pip.conf", "~/Library/Application Support/pip/pip.conf"),
            *("@/pypoetry/config.toml", "@/pypoetry/auth.toml"),
        ),
        r"PIP_(EXTRA_)?INDEX_URL|PIP_FIND_LINKS",
        r"(extra.)?index.url|find.links",
        r"(pip.)?index.url",
    ),
    Manager(
        defaults.of_python,
        ("$UV_CONFIG_FILE", "@/uv/uv.toml", "/etc/uv/uv.toml", "./uv.toml"),
        r"UV_(DEFAULT_|EXTRA_)?INDEX(_URL)?",
        r"(extra-)?index-url|url",
        r"uv_default_index|(uv.)?index.url",
    ),
    Manager(
        defaults.of_npm,
        (
            *("$NPM_CONFIG_USERCONFIG", "~/.npmrc", "@/pnpm/rc", "~/.bunfig.toml"),
            *("/etc/npmrc", "/usr/local/etc/npmrc", "./.npmrc"),
        ),
        r"(NPM|BUN)_CONFIG_REGISTRY|COREPACK_NPM_REGISTRY",
        r"(@.*:)?registry",
        r"(npm_config_)?registry",
    ),
    Manager(
        defaults.of_yarn,
        ("~/.yarnrc", "~/.yarnrc.yml", "./.yarnrc", "./.yarnrc.yml"),
        r"YARN_(NPM_)?REGISTRY(_SERVER)?",
        r"registry|npmRegistryServer",
        r"yarn_.*|registry|npmRegistryServer",
    ),
    Manager(
        defaults.of_cargo,
        ("$CARGO_HOME/config.toml", "~/.cargo/config.toml", "./.cargo/config.toml"),
        r"CARGO_REGISTRIES_\w+_INDEX",
        r"registry|index",
        r"registry",
    ),
    Manager(
        defaults.of_go,
        ("$GOENV", "@/go/env", "~/Library/Application Support/go/env"),
        r"GOPROXY",
        r"GOPROXY",
        r"goproxy",
    ),
    Manager(
        defaults.of_ruby,
        ("~/.gemrc", "~/.bundle/config"),
        r"BUNDLE_MIRROR__\w+",
        r"sources|BUNDLE_MIRROR__.*",
        r"sources",
    ),
    Manager(
        defaults.of_maven,
        ("~/.m2/settings.xml", "~/.m2/settings-security.xml", "~/.gradle/gradle.properties"),
        r"MVNW_REPOURL",
        r"url",
        r"",
    ),
)

# One setting in INI, TOML, YAML or XML, with the lines that continue its value.
_SETTING = (
    r"""(?m)^[ \t]*[<:"]?([@\w][\w.@/-]*(?::registry)?)"?(?:>|[ \t]*[=: ])(.*(?:\n[ \t-]*["']?http.*)*)"""
)
_FILE_KEYS = r"cafile|cert|cainfo|httpsCaFilePath|find.links"
_URL = r"""https?://[^\s"'<>,|]+"""


def registry_hosts(bounds: Bounds, with_defaults: bool) -> tuple[str, ...]:
    """Hosts, with `:port` where a setting names one. Finding the defaults takes a moment the first time."""
    hosts = list(_python_indexes(bounds))
    addresses = [(name, value) for name, value in bounds.env.items() if "://" in value]
    for manager in _MANAGERS:
        settings = [pair for pair in addresses if re.fullmatch(manager.variables, pair[0], re.I)]
        for text in map(text_of, _files(manager, bounds)):
            settings += [pair for pair in re.findall(_SETTING, text) if re.fullmatch(manager.keys, pair[0])]
        named = [(key, host) for key, value in settings for host in _hosts(value)]
        hosts += [host for _, host in named]
        usual = list(_hosts(manager.defaults(tools_of(bounds)))) if with_defaults else []
        replaced = any(re.fullmatch(manager.replacing, key, re.I) for key, _ in named)
        # A default that is named outright still needs its download host.
        if not replaced or any(host in usual for _, host in named):
            hosts += usual
    return tuple(dict.fromkeys(hosts))


def settings_files(bounds: Bounds) -> list[Path]:
    return [path for manager in _MANAGERS for path in _files(manager, bounds)]


def named_files(bounds: Bounds) -> list[Path]:
    """The certificates and the folders of packages that those settings name."""
    settings = (pair for file in settings_files(bounds) for pair in re.findall(_SETTING, text_of(file)))
    values = (value.strip(" \t\r\"'") for key, value in settings if re.fullmatch(_FILE_KEYS, key, re.I))
    names = (re.sub("^file://", "", re.sub("^~", lambda _: str(bounds.home), value)) for value in values)
    return [Path(name) for name in names if os.path.isabs(name)]


def tools_of(bounds: Bounds) -> defaults.Tools:
    home = os.devnull if real(bounds.home).is_relative_to(bounds.root) else str(bounds.home)
    return defaults.Tools(bounds.trusted_path, home, bounds.env.get("RUSTUP_HOME", f"{home}/.rustup"))


@lru_cache(maxsize=128)
def _files(manager: Manager, bounds: Bounds) -> list[Path]:
    """No file that an agent can write is believed, so a project's own are read from the user's checkout."""
    starts = {"~": [bounds.home], "@": [config_home(bounds)], ".": _checkout_folders(bounds), "": [Path("/")]}
    paths = (
        folder / rest
        for start, _, rest in (spelling.partition("/") for spelling in manager.files)
        for folder in (starts[start] if start in starts else [Path(bounds.env.get(start[1:], ""))])
    )
    present = (path for path in paths if path.is_absolute() and os.path.isfile(path))
    return [path for path in present if not any(p.is_relative_to(bounds.root) for p in (path, real(path)))]


def _checkout_folders(bounds: Bounds) -> list[Path]:
    return [] if bounds.in_place else [bounds.in_checkout(folder) for folder in bounds.folders]


def _python_indexes(bounds: Bounds) -> Iterator[str]:
    """Those that the project names for uv, Poetry, PDM or pip."""
    table = r"(?m)^\[\[tool\.(?:uv\.index|poetry\.source|pdm\.source)\]\](?:\n(?!\[).*)*"
    for folder in _checkout_folders(bounds):
        lines = re.findall(table, text_of(folder / "pyproject.toml"))
        lines += re.findall(r"(?m)^--(?:extra-)?index-url.*", text_of(folder / "requirements.txt"))
        yield from _hosts("\n".join(lines))


def _hosts(value: str) -> Iterator[str]:
    for url in re.findall(_URL, re.sub(r"\s#.*", "", value)):
        with suppress(ValueError):
            parts = urlsplit(url)
            if parts.hostname:
                host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
                yield f"{host}:{parts.port}" if parts.port else host
