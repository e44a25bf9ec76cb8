"""The environment of a confined shell: what is taken out, and what is set so that tools still work."""

import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from sparetime.confine import places
from sparetime.confine.bounds import Bounds
from sparetime.confine.repository import find_repository
from sparetime.workspace.placeholders import PLACEHOLDERS

_OURS = (
    r"SPARETIME_(DATABASE_URL|\w*(TOKEN|SECRET|PASSWORD)\w*)|TASK_QUEUE_\w+|QUEUE_WORKER_PASSWORD|DBOS_\w+"
)
_LOGIN = r"(ANTHROPIC|CLAUDE)_\w*(KEY|TOKEN|HEADERS)|AWS_BEARER_TOKEN_BEDROCK|PGPASSWORD"
_KEYS = (
    r"SSH_AUTH_SOCK|SSH_AGENT_PID|GPG_AGENT_INFO|"
    r"(AWS|AZURE|ARM|GOOGLE|GCP|GCLOUD|CLOUDSDK|OCI|DIGITALOCEAN|DO|HCLOUD|LINODE|CLOUDFLARE|CF|VERCEL|NETLIFY|"
    r"FLY|HEROKU|RAILWAY|GH|GITHUB|GITLAB|GL|VAULT|TF|PULUMI|DOCKER|TWINE|UV_PUBLISH|CARGO_REGISTRY)"
    r"_\w*(KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS|PAT\b)\w*"
)
_CACHES = (
    *("PIP_CACHE_DIR", "UV_CACHE_DIR", "POETRY_CACHE_DIR", "npm_config_cache", "npm_config_store_dir"),
    *("YARN_CACHE_FOLDER", "YARN_GLOBAL_FOLDER", "BUN_INSTALL_CACHE_DIR", "GOCACHE", "GOMODCACHE"),
    *("CARGO_HOME", "GRADLE_USER_HOME"),
)
# On Linux the sandbox mounts a device over each of these that is absent, and `git add -A` refuses devices.
_PLACEHOLDERS = tuple(dict.fromkeys(name.partition("/")[0] for name in PLACEHOLDERS))
# The sandbox tells programs to reach these without its proxy, which from inside leads nowhere.
_DIRECT = {
    r"localhost\b|127\.|\[::1": "localhost,127.0.0.1,::1",
    r"10\.\d": "10.0.0.0/8",
    r"172\.\d": "172.16.0.0/12",
    r"192\.168\.": "192.168.0.0/16",
}


def own_secrets(bounds: Bounds) -> list[str]:
    """Sparetime's variables, which not even Claude Code needs."""
    return list(filter(re.compile(_OURS).fullmatch, bounds.env))


def shell_secrets(bounds: Bounds) -> list[str]:
    """The variables that a shell must not see."""
    patterns = [_OURS, _LOGIN] if bounds.may("run_deploy_scripts") else [_OURS, _LOGIN, _KEYS]
    return list(filter(re.compile("|".join(patterns)).fullmatch, bounds.env))


def write_prelude(bounds: Bounds, hosts: Sequence[str]) -> Path:
    """A script for Claude Code to run before each command.

    These values stay out of its own environment, or a hook or an MCP server that it starts outside the
    sandbox would load packages from a cache that the agent writes.
    """
    cache = places.cache(bounds)
    values = {name: str(cache / name.lower()) for name in _CACHES}
    cargo = Path(values["CARGO_HOME"])
    if not cache.exists():  # once it exists the agent owns it, and may have put links there
        cargo.mkdir(parents=True)
        config = Path(bounds.env.get("CARGO_HOME") or bounds.home / ".cargo") / "config.toml"
        if config.exists():
            (cargo / "config.toml").symlink_to(config)
    direct = [ranges for start, ranges in _DIRECT.items() if not any(re.match(start, host) for host in hosts)]
    if len(direct) < len(_DIRECT):
        values["no_proxy"] = values["NO_PROXY"] = ",".join(direct)
    lines = [f"export {name}={shlex.quote(value)}" for name, value in values.items()]
    git = "".join(" '" + setting.replace("'", r"'\''") + "'" for setting in _git_settings(bounds))
    lines.append(f'export GIT_CONFIG_PARAMETERS="${{GIT_CONFIG_PARAMETERS:-}}"{shlex.quote(git)}')
    lines.append('GIT_CONFIG_PARAMETERS="${GIT_CONFIG_PARAMETERS# }"')
    prelude = bounds.scratch / "prelude.sh"
    prelude.write_text('if [ -n "${SANDBOX_RUNTIME:-}" ]; then\n' + "\n".join(lines) + "\nfi\n")
    return prelude


def _git_settings(bounds: Bounds) -> Iterator[str]:
    yield "gc.auto=0"
    yield "maintenance.auto=false"
    if not bounds.may("run_deploy_scripts"):
        yield "commit.gpgsign=false"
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
