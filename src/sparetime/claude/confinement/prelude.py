"""What is set before each confined command, so that everyday tools work with a read-only home folder."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from sparetime.claude.reserved import PLACEHOLDERS
from sparetime.sandbox import places
from sparetime.sandbox.bounds import Bounds
from sparetime.sandbox.editable import python_path
from sparetime.sandbox.network import open_hosts
from sparetime.sandbox.repository import find_repository

_CACHES = (
    *("PIP_CACHE_DIR", "UV_CACHE_DIR", "UV_TOOL_DIR", "POETRY_CACHE_DIR", "npm_config_cache"),
    *("YARN_CACHE_FOLDER", "YARN_GLOBAL_FOLDER", "BUN_INSTALL_CACHE_DIR"),
    *("GOCACHE", "GOMODCACHE", "GOPATH", "CARGO_HOME", "GRADLE_USER_HOME"),
)
# On Linux the sandbox mounts a device over each of these that is absent, and `git add -A` refuses devices.
_PLACEHOLDERS = tuple(dict.fromkeys(name.partition("/")[0] for name in PLACEHOLDERS))
# The sandbox tells programs to reach these without its proxy. From inside, that leads only to servers that
# the command has started itself, so a range with an open host in it has to use the proxy after all.
_DIRECT = {
    r"localhost\b": "localhost",
    r"127\.": "127.0.0.1",
    r"\[::1": "::1",
    r"10\.\d": "10.0.0.0/8",
    r"172\.\d": "172.16.0.0/12",
    r"192\.168\.": "192.168.0.0/16",
}


def write_prelude(bounds: Bounds) -> Path:
    """A script for Claude Code to run before each command.

    These values stay out of its own environment, or a hook or an MCP server that it starts outside the
    sandbox would load packages from a cache that the agent writes.
    """
    values = _caches(bounds) | _proxy_exceptions(bounds) | python_path(bounds)
    lines = [f"export {name}={shlex.quote(value)}" for name, value in values.items()]
    git = "".join(" '" + setting.replace("'", r"'\''") + "'" for setting in _git_settings(bounds))
    lines.append(f'export GIT_CONFIG_PARAMETERS="${{GIT_CONFIG_PARAMETERS:-}}"{shlex.quote(git)}')
    lines.append('GIT_CONFIG_PARAMETERS="${GIT_CONFIG_PARAMETERS# }"')
    prelude = bounds.scratch / "prelude.sh"
    prelude.write_text('if [ -n "${SANDBOX_RUNTIME:-}" ]; then\n' + "\n".join(lines) + "\nfi\n")
    return prelude


def _caches(bounds: Bounds) -> dict[str, str]:
    cache = places.cache(bounds)
    # npm warns of pnpm's setting at every call.
    pnpm = any((folder / "pnpm-lock.yaml").exists() for folder in bounds.folders)
    names = (*_CACHES, "npm_config_store_dir") if pnpm else _CACHES
    values = {name: str(cache / name.lower()) for name in names}
    cargo = Path(values["CARGO_HOME"])
    if not cache.exists():  # once it exists the agent owns it, and may have put links there
        cargo.mkdir(parents=True)
        config = Path(bounds.env.get("CARGO_HOME") or bounds.home / ".cargo") / "config.toml"
        if config.exists():
            (cargo / "config.toml").symlink_to(config)
    return values | {"UV_LINK_MODE": "copy"}  # the cache is another mount, which no hard link can cross


def _proxy_exceptions(bounds: Bounds) -> dict[str, str]:
    hosts = open_hosts(bounds)
    direct = [ranges for start, ranges in _DIRECT.items() if not any(re.match(start, host) for host in hosts)]
    return dict.fromkeys(("no_proxy", "NO_PROXY"), ",".join(direct)) if len(direct) < len(_DIRECT) else {}


def _git_settings(bounds: Bounds) -> Iterator[str]:
    yield "gc.auto=0"
    yield "maintenance.auto=false"
    if not bounds.may("run_deploy_scripts"):
        yield "commit.gpgsign=false"
    if not bounds.shell_commits:  # Git LFS writes even for `git diff`, and `.git` is read-only
        yield f"lfs.storage={places.cache(bounds) / 'lfs'}"
    if repository := find_repository(bounds):
        folders = (
            re.escape(f"/{folder.relative_to(repository.top)}/".replace("/./", "/"))
            for folder in bounds.folders
        )
        patterns = [folder + name for folder in folders for name in _PLACEHOLDERS]
        ignore = bounds.scratch / "gitignore"
        ignore.write_bytes(b"\n".join([_global_ignores(bounds), *map(str.encode, patterns), b""]))
        yield f"core.excludesFile={ignore}"


def _global_ignores(bounds: Bounds) -> bytes:
    """Git reads one such file only, so ours starts with the user's."""
    folder = places.config_home(bounds) / "git"
    ignore = folder / "ignore"
    for config in (folder / "config", bounds.home / ".gitconfig"):
        text = config.read_text(errors="replace") if config.is_file() else ""
        for name in re.findall(r'(?im)^\s*excludesfile\s*=\s*"?([^"\n]*[^"\s])', text):
            ignore = bounds.home / name.removeprefix("~/")
    return ignore.read_bytes() if ignore.is_file() else b""
