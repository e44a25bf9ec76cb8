"""The user's package managers: their settings files, and the hosts that they are set to use."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from sparetime.sandbox import default_registries as defaults
from sparetime.sandbox.bounds import Bounds
from sparetime.sandbox.default_registries import Finder
from sparetime.sandbox.places import config_home, real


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
        usual = _default_hosts(manager, bounds) if with_defaults else []
        replaced = any(re.fullmatch(manager.replacing, key, re.I) for key, _ in named)
        # A default that is named outright still needs its download host.
        if not replaced or any(host in usual for _, host in named):
            hosts += usual
    return tuple(dict.fromkeys(hosts))


def settings_files(bounds: Bounds) -> list[Path]:
    return [path for manager in _MANAGERS for path in _files(manager, bounds)]


def text_of(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return ""


def _files(manager: Manager, bounds: Bounds) -> Iterator[Path]:
    """No file that an agent can write is believed, so a project's own are read from the user's checkout."""
    starts = {"~": [bounds.home], "@": [config_home(bounds)], ".": _checkout_folders(bounds), "": [Path("/")]}
    for spelling in manager.files:
        start, _, rest = spelling.partition("/")
        for folder in starts.get(start, [Path(bounds.env.get(start[1:], ""))]):
            path = folder / rest
            believed = not any(each.is_relative_to(bounds.root) for each in (path, real(path)))
            if believed and path.is_absolute() and os.path.isfile(path):
                yield path


def _checkout_folders(bounds: Bounds) -> list[Path]:
    return [] if bounds.in_place else [bounds.in_checkout(folder) for folder in bounds.folders]


def _python_indexes(bounds: Bounds) -> Iterator[str]:
    """Those that the project names for uv, Poetry, PDM or pip."""
    table = r"(?m)^\[\[tool\.(?:uv\.index|poetry\.source|pdm\.source)\]\](?:\n(?!\[).*)*"
    for folder in _checkout_folders(bounds):
        lines = re.findall(table, text_of(folder / "pyproject.toml"))
        lines += re.findall(r"(?m)^--(?:extra-)?index-url.*", text_of(folder / "requirements.txt"))
        yield from _hosts("\n".join(lines))


def _default_hosts(manager: Manager, bounds: Bounds) -> list[str]:
    folders = filter(os.path.isabs, bounds.env.get("PATH", os.defpath).split(os.pathsep))
    path = os.pathsep.join(folder for folder in folders if not real(folder).is_relative_to(bounds.root))
    home = os.devnull if real(bounds.home).is_relative_to(bounds.root) else str(bounds.home)
    tools = defaults.Tools(path, home, bounds.env.get("RUSTUP_HOME", f"{home}/.rustup"))
    return list(_hosts(manager.defaults(tools)))


def _hosts(value: str) -> Iterator[str]:
    for url in re.findall(_URL, re.sub(r"\s#.*", "", value)):
        with suppress(ValueError):
            parts = urlsplit(url)
            if parts.hostname:
                host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
                yield f"{host}:{parts.port}" if parts.port else host
