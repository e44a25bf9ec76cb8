"""The user's toolchains and package caches: what a build needs from a home folder that is otherwise shut."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from sparetime.sandbox.bounds import Bounds
from sparetime.sandbox.places import cache_homes, data_home, real
from sparetime.sandbox.python_environments import environments_in

# Tools write to these as they work, so a task gets them copy-on-write.
_IN_HOME = (
    *(".pyenv", ".rye", "miniconda3", "miniforge3", "anaconda3", "micromamba", ".conda", ".pixi"),
    *(".nvm", ".fnm", ".volta", ".nodenv", ".bun", ".deno", ".npm", ".pnpm-store", ".yarn", ".node-gyp"),
    *(".cargo", ".rustup", "go/pkg", "go/bin", ".goenv", ".rbenv", ".rvm", ".gem", ".bundle/cache"),
    *(".m2/repository", ".m2/wrapper", ".gradle/caches", ".gradle/wrapper", ".gradle/jdks", ".ivy2/cache"),
    *(".sdkman", ".jenv", ".jdks", ".dotnet", ".nuget/packages", ".asdf", ".proto", ".ccache", ".pub-cache"),
    *(".ghcup", ".cabal/packages", ".cabal/store", ".stack", ".opam", ".mix", ".hex/packages", ".julia"),
    *(".local/lib", ".local/pipx", ".virtualenvs", "Library/pnpm", "Library/Python", "Library/Java"),
)
_IN_CACHE = (
    *("pip", "uv", "pypoetry", "pdm", "pipenv", "hatch", "pre-commit", "rattler", "mise"),
    *("pnpm", "yarn", "node", "node-gyp", "deno", "ms-playwright", "puppeteer", "Cypress", "prisma"),
    *("go-build", "golangci-lint", "composer", "coursier", "ccache", "sccache", "bazelisk", "zig"),
    *("huggingface/hub", "torch"),
)
_IN_DATA = (
    *("uv", "pipx", "pypoetry", "pdm", "hatch", "virtualenv", "virtualenvs"),
    *("mise", "fnm", "pnpm", "gem"),
)
_FOLDER_VARIABLES = re.compile(
    r"(CARGO|RUSTUP|PNPM|VOLTA|POETRY|PIPX|GEM)_HOME|(PYENV|RBENV)_ROOT|(NVM|FNM|SDKMAN|MISE_DATA|ASDF_DATA)_DIR"
    r"|(PIP|UV|POETRY|PDM|BUN_INSTALL|MISE)_CACHE_DIR|UV_(PYTHON_INSTALL|TOOL)_DIR|GO(MOD)?CACHE|BUN_INSTALL"
    r"|NPM_CONFIG_(CACHE|STORE_DIR)|YARN_CACHE_FOLDER|PLAYWRIGHT_BROWSERS_PATH|VIRTUAL_ENV|CONDA_PREFIX",
    re.IGNORECASE,
)

# Tools only read these.
_SETTINGS = (
    *(".tool-versions", ".python-version", ".nvmrc", ".config/mise", ".m2/toolchains.xml", ".config/go/env"),
    ".nix-profile",
)
_SEARCH_PATHS = re.compile(
    r"((DY)?LD_LIBRARY|LIBRARY|PKG_CONFIG|CMAKE_PREFIX|NODE|GEM)_PATH|(C|CLASS|PYTHON)PATH"
)
_READ_VARIABLES = re.compile(
    r"(JAVA|MAVEN|M2|ANDROID)_HOME|GOROOT|DOTNET_ROOT|SSL_CERT_(FILE|DIR)|\w+_(CA_BUNDLE|CA_CERTS|CAINFO)|PIP_CERT"
)
# The many links in these lead to nothing of the user's.
_OF_THE_SYSTEM = ("/usr/bin/", "/usr/sbin/", "/bin/", "/sbin/", "/opt/homebrew/", "/home/linuxbrew/", "/nix/")
# Each of these holds much besides tools, so none is ever opened whole.
_BROAD = ("", ".local", ".local/share", ".local/state", ".config", ".cache", "Library", "Library/Caches")


def caches(bounds: Bounds) -> list[Path]:
    """Package caches, and the folders in which version managers install."""
    home, data, env = real(bounds.home), data_home(bounds), bounds.env
    paths = [f"{home}/{name}" for name in _IN_HOME]
    paths += [
        f"{folder}/{name}" for folder in filter(os.path.isdir, cache_homes(bounds)) for name in _IN_CACHE
    ]
    paths += [f"{data}/{name}" for name in _IN_DATA]
    paths += [value for name, value in env.items() if _FOLDER_VARIABLES.fullmatch(name)]
    paths += [os.path.join(folder, "pkg") for folder in env.get("GOPATH", "").split(os.pathsep)]
    return usable(bounds, [Path(path) for path in paths if os.path.isdir(path)])


def programs(bounds: Bounds) -> list[Path]:
    """The programs on the PATH, the installations that they belong to, and what their variables name."""
    home = real(bounds.home)
    paths = [home / name for name in _SETTINGS]
    paths += [Path(value) for name, value in bounds.env.items() if _READ_VARIABLES.fullmatch(name)]
    searched = (value for name, value in bounds.env.items() if _SEARCH_PATHS.fullmatch(name))
    paths += [Path(folder) for value in searched for folder in value.split(os.pathsep)]
    paths.append(Path(sys.base_prefix))  # the sandbox's first process is Python
    for folder in map(real, filter(os.path.isabs, bounds.env.get("PATH", "").split(os.pathsep))):
        paths += [folder, *_installation(folder)]
        if not f"{folder}/".startswith(_OF_THE_SYSTEM):
            paths += _link_targets(folder)
    for folder in map(bounds.in_checkout, bounds.folders):
        for environment in environments_in(folder):
            # In place the agent could have chosen where the links lead, so only an interpreter counts.
            paths += _link_targets(environment / "bin", "python*" if bounds.in_place else "*")
    return usable(bounds, paths)


def _link_targets(folder: Path, pattern: str = "*") -> Iterator[Path]:
    with suppress(OSError), os.scandir(folder) as entries:
        for target in (real(entry.path) for entry in entries if entry.is_symlink()):
            if target.match(pattern) and os.path.isfile(target) and os.access(target, os.X_OK):
                yield from (target, *_installation(target.parent))


def _installation(folder: Path) -> Iterator[Path]:
    """The folder above a `bin`, if its programs keep their libraries there and it is nobody's project."""
    prefix = folder.parent
    has_libraries = any(os.path.isdir(prefix / name) for name in ("lib", "libexec"))
    if folder.name == "bin" and has_libraries and not os.path.lexists(prefix / ".git"):
        yield prefix


def usable(bounds: Bounds, paths: list[Path]) -> list[Path]:
    """Those that exist, and that would not open the home folder or a large part of it."""
    present = (path for path in dict.fromkeys(paths) if os.path.exists(path) and path.is_absolute())
    prefixes = {path: f"{os.path.realpath(path).rstrip('/')}/" for path in present}
    broad = _broad_folders(bounds)
    return [path for path, prefix in prefixes.items() if not any(each.startswith(prefix) for each in broad)]


@lru_cache(maxsize=16)
def _broad_folders(bounds: Bounds) -> list[str]:
    return [f"{real(bounds.home / name)}/" for name in _BROAD]
