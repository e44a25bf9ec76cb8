"""Claude Code's own sandbox, which confines each shell command on macOS.

It can hide and protect paths, but put nothing in their place: there is no private home or /tmp, and no layer.
"""

import asyncio
import json
import os
import shlex
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from sparetime.claude.binary import find_claude
from sparetime.claude.confinement import own_files
from sparetime.claude.confinement.inheritance import inherit
from sparetime.claude.confinement.settings_files import Json, table
from sparetime.errors import Unavailable
from sparetime.home import write_private
from sparetime.processes import MARK, end_marked, mark_file_name
from sparetime.sandbox import dependencies, variables
from sparetime.sandbox.bounds import Bounds
from sparetime.sandbox.environment import command_env, git_config
from sparetime.sandbox.limits import NICENESS
from sparetime.sandbox.network import open_hosts, service_sockets
from sparetime.sandbox.own_caches import own_caches_env
from sparetime.sandbox.view import Access, View
from sparetime.workspace.folders import delete

_NO_LIMIT_MS = 2**31 - 1
_SECONDS_BETWEEN_READS = 0.1


def profile(bounds: Bounds, with_defaults: bool = False) -> Json:
    """The `sandbox` settings. `with_defaults` opens default registries beforehand, where no gate is asked."""
    view = own_files.view_of(bounds)
    writable = [rule.path for rule in view.rules if rule.access is Access.WRITE]
    hidden = [path for rule in view.rules if rule.closed for path in _closed_parts(view, rule.path)]
    # An absent path is closed too, so that nothing can be put there.
    guarded = [r.path for r in view.rules if r.access is Access.READ and (r.reserved or r.path.exists())]
    if bounds.branch:
        guarded += [bounds.root / ".git/config", bounds.root / ".git/hooks"]
    guarded = [path for path in (*guarded, *hidden) if any(map(path.is_relative_to, writable))]
    given = {**bounds.env, **table(inherit(bounds).effective, "env")}
    secrets = given.keys() - variables.passed(bounds, {name: str(given[name]) for name in given}).keys()
    hosts = [*open_hosts(bounds, with_defaults), *(f"localhost:{port}" for port in bounds.local_ports)]
    sockets = (bounds.scratch / "tmp", *service_sockets(bounds))
    return {
        "enabled": True,
        "failIfUnavailable": True,
        "autoAllowBashIfSandboxed": False,
        "allowUnsandboxedCommands": True,  # only the gate lets a command out, once the operator says yes
        "enableWeakerNetworkIsolation": True,  # without `trustd`, pip and Go cannot check a certificate
        "network": {
            "allowedDomains": ["*"] if bounds.may("net_full") else hosts,
            "deniedDomains": [
                *(f"*:{port}" for port in bounds.server_ports),
                *own_files.denied_domains(bounds),
            ],
            "allowUnixSockets": list(map(str, sockets)),
        },
        "filesystem": {
            "denyRead": list(map(str, hidden)),
            "allowWrite": list(map(str, writable)),
            # Claude Code opens its own folder, and those that it is given, unless it is told otherwise.
            "denyWrite": list(
                map(str, [*guarded, bounds.scratch / "inherited", *[bounds.root] * (not bounds.shell_writes)])
            ),
        },
        "credentials": {
            "preset": "none",
            "envVars": [{"name": name, "mode": "deny"} for name in sorted(secrets)],
        },
    }


def _closed_parts(view: View, folder: Path) -> Iterator[Path]:
    """The folders that lead to an open path stay listable, as Bun does not start otherwise."""
    if not view.leads_to_opening(folder):
        yield from filter(os.path.exists, [folder])
        return
    with suppress(OSError):
        for entry in sorted(folder.iterdir()):
            if view.rule_at(entry).path != entry and not entry.is_symlink():
                yield from _closed_parts(view, entry)


@contextmanager
def prepared(bounds: Bounds, unversioned: Iterable[Path] = ()) -> Iterator[dict[str, str]]:
    """Readies the workspace, and gives what to add to Claude Code's environment."""
    view, folder = own_files.view_of(bounds), bounds.scratch / "bin"
    (bounds.scratch / "tmp").mkdir(parents=True, exist_ok=True)
    dependencies.provide(bounds, can_layer=False)
    for place, sibling in view.siblings.items():
        if place.parent == bounds.root.parent and not os.path.lexists(place):
            place.symlink_to(sibling)
    env = (
        command_env(view, unversioned) | own_caches_env(bounds) | {"GIT_CONFIG_GLOBAL": f"{folder}/gitconfig"}
    )
    (folder / "gitconfig").write_bytes(git_config(bounds))
    # These stay out of Claude Code's own environment, where they would lead it to files that an agent writes.
    changed = {name: value for name, value in env.items() if bounds.env.get(name) != value and name != "PWD"}
    exports = "".join(f"export {name}={shlex.quote(value)}\n" for name, value in changed.items())
    write_private(folder / "prelude.sh", f'if [ -n "${{SANDBOX_RUNTIME:-}}" ]; then\n{exports}fi\n'.encode())
    shell = _write_shell(bounds)
    try:
        yield {"CLAUDE_ENV_FILE": str(folder / "prelude.sh"), "CLAUDE_CODE_SHELL": str(shell)}
    finally:
        delete(folder)


def _write_shell(bounds: Bounds) -> Path:
    """A bash at low priority. It skips the user's start-up files, which may export secrets."""
    shell = bounds.scratch / "bin/shell/bash"
    mark = shell.with_name(mark_file_name(bounds.env.get(MARK, "")))
    shell.parent.mkdir()
    mark.touch()
    start = f'/usr/bin/nice -n {NICENESS} /bin/bash --norc --noprofile "$@" 9<{shlex.quote(str(mark))}'
    shell.write_text(f"#!/bin/sh\nexec {start}\n")
    shell.chmod(0o755)
    return shell


async def run(bounds: Bounds, env: dict[str, str], command: str, output: Callable[[bytes], None]) -> int:
    """`claude mcp serve` offers the Bash tool, sandbox included, with no model and no login."""
    with (
        tempfile.TemporaryDirectory(dir=bounds.scratch / "bin", ignore_cleanup_errors=True) as config,
        tempfile.NamedTemporaryFile(dir=bounds.scratch / "tmp") as printed,
        tempfile.NamedTemporaryFile(dir=bounds.scratch / "tmp") as status,
    ):
        settings, script = Path(config, "sandbox.json"), Path(config, "command.sh")
        settings.write_text(json.dumps({"sandbox": await asyncio.to_thread(profile, bounds, True)}))
        script.write_text(command)
        start = f"/bin/bash {shlex.quote(str(script))} </dev/null >>{shlex.quote(printed.name)} 2>&1"
        line = f'[ -n "$SANDBOX_RUNTIME" ] && {{ {start}; echo $? >>{shlex.quote(status.name)}; }}'
        server = {
            "command": str(find_claude(bounds.env)),
            "args": ["--settings", str(settings), "--setting-sources=", "mcp", "serve"],
            "cwd": bounds.cwd,
            "env": {
                **variables.passed(bounds, bounds.env),
                **env,
                MARK: f"{bounds.env.get(MARK, '')}command-{uuid.uuid4()}/",
                "CLAUDE_CONFIG_DIR": f"{config}/claude",
                "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
                "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
                "BASH_MAX_TIMEOUT_MS": str(_NO_LIMIT_MS),
            },
        }
        following = asyncio.create_task(_follow(printed, output))
        try:
            reply = await _call_bash(server, line)
        finally:
            following.cancel()
            await asyncio.gather(following, return_exceptions=True)
        if not (code := status.read(8).strip()).isdigit():
            raise Unavailable(
                f"The sandbox did not run the command ({reply[-500:]}). Run `sparetime doctor`."
            )
        return int(code)


async def _follow(file: IO[bytes], output: Callable[[bytes], None]) -> None:
    try:
        while True:
            await asyncio.sleep(0 if _pass_on(file, output) else _SECONDS_BETWEEN_READS)
    finally:
        while _pass_on(file, output):
            pass


def _pass_on(file: IO[bytes], output: Callable[[bytes], None]) -> bool:
    if chunk := file.read(2**20):
        output(chunk)
    return bool(chunk)


async def _call_bash(options: dict[str, Any], line: str) -> str:
    """What the Bash tool replies, or why it gave no reply."""
    from mcp import Client, StdioServerParameters, stdio_client  # half a second, which `merge` would wait for

    server = StdioServerParameters(**options)
    with open(os.devnull, "w") as unread:
        try:
            async with Client(stdio_client(server, unread), mode="legacy") as client:
                try:
                    reply = await client.call_tool("Bash", {"command": line, "timeout": _NO_LIMIT_MS})
                finally:
                    end_marked((server.env or {})[MARK])
        except Exception as error:
            return repr(error)
    return str(reply.content)
