"""The user's toolchains and package caches: what a build needs from a home folder that is otherwise shut."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from sparetime.sandbox.bounds import Bounds
from sparetime.sandbox.places import real

# Tools write to these as they work, so a task gets them copy-on-write.
_IN_HOME = (
    *(".pyenv", ".rye", "miniconda3", "miniforge3", "anaconda3", "micromamba", ".conda", ".pixi"),
    *(".nvm", ".fnm", ".volta", ".nodenv", ".bun", ".deno", ".npm", ".pnpm-store", ".yarn", ".node-gyp"),
    *(".cargo", ".rustup", "go/pkg", "go/bin", ".goenv", ".rbenv", ".rvm", ".gem", ".bundle/cache"),
    *(".m2/repository", ".m2/wrapper", ".gradle/caches", ".gradle/wrapper", ".gradle/jdks", ".ivy2/cache"),
    *(".sdkman", ".jenv", ".jdks", ".dotnet", ".nuget/packages", ".asdf", ".proto", ".ccache", ".pub-cache"),
    *(".ghcup", ".cabal/packages", ".cabal/store", ".stack", ".opam", ".mix", ".hex/packages", ".julia"),
    *(".local/lib", ".local/pipx", "Library/pnpm", "Library/Python", "Library/Java"),
)
_IN_CACHE = (
    *("pip", "uv", "pypoetry", "pdm", "pipenv", "hatch", "pre-commit", "rattler", "mise"),
    *("pnpm", "yarn", "node", "node-gyp", "deno", "ms-playwright", "puppeteer", "Cypress", "prisma"),
    *("go-build", "golangci-lint", "composer", "coursier", "ccache", "sccache", "bazelisk", "zig"),
)
_IN_DATA = (
    "uv",
    "pipx",
    "pypoetry",
    "pdm",
    "hatch",
    "virtualenv",
    "virtualenvs",
    "mise",
    "fnm",
    "pnpm",
    "gem",
)
_FOLDER_VARIABLES = re.compile(
    r"(CARGO|RUSTUP|PNPM|VOLTA|POETRY|PIPX|GEM)_HOME|(PYENV|RBENV)_ROOT|(NVM|FNM|SDKMAN|MISE_DATA|ASDF_DATA)_DIR"
    r"|(PIP|UV|POETRY|PDM|BUN_INSTALL|MISE)_CACHE_DIR|UV_(PYTHON_INSTALL|TOOL)_DIR|GO(MOD)?CACHE|BUN_INSTALL"
    r"|NPM_CONFIG_(CACHE|STORE_DIR)|YARN_CACHE_FOLDER|PLAYWRIGHT_BROWSERS_PATH|VIRTUAL_ENV|CONDA_PREFIX",
    re.IGNORECASE,
)

# Tools only read these.
_SETTINGS = (
    ".tool-versions",
    ".python-version",
    ".nvmrc",
    ".config/mise",
    ".m2/toolchains.xml",
    ".config/go/env",
    ".nix-profile",
)
_READ_VARIABLES = re.compile(
    r"(JAVA|MAVEN|M2|ANDROID)_HOME|GOROOT|DOTNET_ROOT|SSL_CERT_(FILE|DIR)|\w+_(CA_BUNDLE|CA_CERTS|CAINFO)|PIP_CERT"
)
# Each of these holds much besides tools, so none is ever opened whole.
_BROAD = ("", ".local", ".local/share", ".local/state", ".config", ".cache", "Library", "Library/Caches")


def caches(bounds: Bounds) -> list[Path]:
    """Package caches, and the folders in which version managers install."""
    home, env = real(bounds.home), bounds.env
    cache = Path(env.get("XDG_CACHE_HOME") or home / ".cache")
    data = Path(env.get("XDG_DATA_HOME") or home / ".local/share")
    paths = [home / name for name in _IN_HOME]
    paths += [folder / name for folder in (cache, home / "Library/Caches") for name in _IN_CACHE]
    paths += [data / name for name in _IN_DATA]
    paths += [Path(value) for name, value in env.items() if _FOLDER_VARIABLES.fullmatch(name)]
    paths += [Path(folder, "pkg") for folder in env.get("GOPATH", "").split(os.pathsep)]
    return [path for path in _usable(bounds, paths) if path.is_dir()]


def programs(bounds: Bounds) -> list[Path]:
    """The programs on the PATH, the installations that they belong to, and the interpreters of `.venv`."""
    home = real(bounds.home)
    paths = [home / name for name in _SETTINGS]
    paths += [Path(value) for name, value in bounds.env.items() if _READ_VARIABLES.fullmatch(name)]
    paths.append(Path(sys.base_prefix))  # the sandbox's first process is Python
    for folder in map(real, filter(os.path.isabs, bounds.env.get("PATH", "").split(os.pathsep))):
        paths += [folder, *_installation(folder)]
        if folder.is_relative_to(home) or folder == Path("/usr/local/bin"):
            paths += _link_targets(folder)
    if not bounds.in_place:  # in place, the agent could have chosen where the links lead
        for folder in map(bounds.in_checkout, bounds.folders):
            paths += [target for name in (".venv", "venv") for target in _link_targets(folder / name / "bin")]
    return _usable(bounds, paths)


def _link_targets(folder: Path) -> Iterator[Path]:
    with suppress(OSError), os.scandir(folder) as entries:
        for target in (real(entry.path) for entry in entries if entry.is_symlink()):
            if os.path.isfile(target) and os.access(target, os.X_OK):
                yield from (target, *_installation(target.parent))


def _installation(folder: Path) -> Iterator[Path]:
    """The folder above a `bin`, if its programs keep their libraries there and it is nobody's project."""
    prefix = folder.parent
    has_libraries = any(os.path.isdir(prefix / name) for name in ("lib", "libexec", "pkg"))
    if folder.name == "bin" and has_libraries and not os.path.lexists(prefix / ".git"):
        yield prefix


def _usable(bounds: Bounds, paths: list[Path]) -> list[Path]:
    broad = [real(bounds.home / name) for name in _BROAD]
    present = (path for path in dict.fromkeys(paths) if path.is_absolute() and os.path.exists(path))
    return [path for path in present if not any(f"{each}/".startswith(f"{real(path)}/") for each in broad)]
