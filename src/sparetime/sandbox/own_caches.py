"""For a system without layers, where the user's package caches are read-only: the task fills its own.

A tool that can read a second cache behind its own is given the user's.
"""

import os
import re
from pathlib import Path

from sparetime.sandbox import default_registries
from sparetime.sandbox.bounds import Bounds
from sparetime.sandbox.dependencies import copy_folder
from sparetime.sandbox.places import real, text_of
from sparetime.sandbox.registries import tools_of

PNPM_STORE = ("npm_config_store_dir", "pnpm_config_store_dir")
PNPM_RECORD = "node_modules/.modules.yaml"
STORE_IN_RECORD = re.compile(r'storeDir"?: "?(.+)/v\d+')
_VARIABLES = (
    *("PIP_CACHE_DIR", "UV_CACHE_DIR", "UV_TOOL_DIR", "POETRY_CACHE_DIR", "npm_config_cache"),
    *("YARN_CACHE_FOLDER", "YARN_GLOBAL_FOLDER", "BUN_INSTALL_CACHE_DIR", "MISE_STATE_DIR", "MISE_CACHE_DIR"),
    *("GOCACHE", "GOMODCACHE", "GOPATH", "CARGO_HOME", "GRADLE_USER_HOME", "XDG_CACHE_HOME"),
)


def own_caches_env(bounds: Bounds) -> dict[str, str]:
    """Call it once the workspace has its installed folders."""
    folder = bounds.scratch / "caches"
    env = {name: str(folder / name.lower()) for name in _VARIABLES}
    if bounds.has_file("pnpm-lock.yaml"):
        env |= dict.fromkeys(PNPM_STORE, str(folder / "pnpm"))
        _change_pnpm_store(bounds, folder / "pnpm")
    if not os.path.lexists(cargo := Path(env["CARGO_HOME"])):  # from then on the agent owns it
        _start_cargo_home(bounds, cargo)
    return env | _go(bounds) | _maven(bounds, folder / "maven") | _gradle(bounds)


def _change_pnpm_store(bounds: Bounds, store: Path) -> None:
    """pnpm refuses to add to a `node_modules` whose record names another store."""
    for record in (folder / PNPM_RECORD for folder in bounds.folders if not bounds.in_place):
        if real(record) == record and (named := STORE_IN_RECORD.search(text := text_of(record))):
            record.write_text(text[: named.start(1)] + str(store) + text[named.end(1) :])


def _start_cargo_home(bounds: Bounds, own: Path) -> None:
    users = Path(bounds.env.get("CARGO_HOME") or bounds.home / ".cargo")
    (own / "registry").mkdir(parents=True)
    if (users / "config.toml").exists():
        (own / "config.toml").symlink_to(users / "config.toml")
    for name in ("registry/index", "registry/cache") if bounds.has_file("Cargo.toml") else ():
        if (users / name).is_dir():
            copy_folder(users / name, own / name)


def _go(bounds: Bounds) -> dict[str, str]:
    """Go's cache of downloads has the layout of a module proxy."""
    if not bounds.has_file("go.mod"):
        return {}
    path = Path(bounds.env.get("GOPATH", "").partition(os.pathsep)[0] or bounds.home / "go")
    users = Path(bounds.env.get("GOMODCACHE") or path / "pkg/mod", "cache/download")
    proxies = bounds.env.get("GOPROXY") or default_registries.of_go(tools_of(bounds)).partition(" ")[0]
    return {"GOPROXY": f"{users.as_uri()},{proxies}"} if users.is_dir() and "@" not in proxies else {}


def _maven(bounds: Bounds, own: Path) -> dict[str, str]:
    folders = {"local": own, "local.tail": bounds.home / ".m2/repository"}
    # The value is split at spaces, so a path with one cannot be given.
    options = (f"-Dmaven.repo.{name}={path}" for name, path in folders.items() if " " not in str(path))
    return {"MAVEN_OPTS": " ".join((bounds.env.get("MAVEN_OPTS", ""), *options)).strip()}


def _gradle(bounds: Bounds) -> dict[str, str]:
    users = bounds.home / ".gradle/caches"
    return {"GRADLE_RO_DEP_CACHE": str(users)} if users.is_dir() else {}
