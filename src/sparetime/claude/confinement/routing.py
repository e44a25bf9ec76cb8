"""Sends each program that Claude Code starts into the run's sandbox, on Linux.

Claude Code itself stays outside, with the login. Its shell, its prefix for hooks and MCP servers, and the
programs that it finds on the PATH are all small scripts that hand their command to the runner.
"""

import asyncio
import os
import re
import secrets
import shlex
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from sparetime.claude.binary import find_claude
from sparetime.claude.confinement import mcp_servers, own_files
from sparetime.claude.confinement.inheritance import inherit
from sparetime.claude.confinement.settings_files import table
from sparetime.sandbox import variables
from sparetime.sandbox.bounds import Bounds
from sparetime.sandbox.commands import simple_commands
from sparetime.sandbox.environment import tools_env
from sparetime.sandbox.linux.command_server import Command, enter_line
from sparetime.sandbox.linux.sandbox import Sandbox
from sparetime.sandbox.places import real
from sparetime.sandbox.repository import restore_git_settings
from sparetime.workspace.folders import delete

_BASH = ["/bin/bash", "--norc", "-c"]
_PASS = re.compile(r"# may leave the sandbox: ([0-9a-f]{32})")
_CLAUDES_SECRETS = re.compile(r"(CLAUDE|ANTHROPIC)\w*(TOKEN|KEY|SECRET|SOCKET|HEADERS|SHELL|SHELL_PREFIX)")
# Hooks leave variables for later commands in this file, which stays inside the sandbox.
_HOOKS_ENV_FILE = "/tmp/.claude-env"


def folder_of(bounds: Bounds) -> Path:
    """It holds the scripts, the socket and the passes. No command in the sandbox can see it."""
    return bounds.scratch / "routing"


def write_scripts(bounds: Bounds) -> dict[str, str]:
    """Returns the variables that make Claude Code use them."""
    folder = folder_of(bounds)
    enter, prefix = enter_line(folder), folder / "prefix"
    scripts = {f"path/{name}": f'exec {enter} {name} "$@"' for name in inherit(bounds).programs}
    scripts["prefix"] = f'exec {enter} {shlex.join(_BASH)} "$1"'
    # Its other use of the shell is to run the user's start-up files, in the workspace. It does without.
    scripts["bash"] = (
        "for line; do :; done\n"
        'case $line in */routing/prefix*) exec /bin/bash --norc -p -c "$line";; esac\nexit 1'
    )
    delete(folder)
    (folder / "path").mkdir(parents=True)
    for name, script in scripts.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    (own_files.temporary_folder(bounds) / "cc-socks").mkdir(0o700, parents=True, exist_ok=True)
    own_files.temporary_folder(bounds).chmod(0o700)
    return {
        "CLAUDE_CODE_SHELL": str(folder / "bash"),
        "CLAUDE_CODE_SHELL_PREFIX": str(prefix),
        "CLAUDE_CODE_TMPDIR": str(own_files.temporary_folder(bounds)),
        "PATH": os.pathsep.join((str(folder / "path"), bounds.trusted_path)),
    }


def ripgrep(bounds: Bounds) -> dict[str, str]:
    """Agents expect `rg`. Claude Code holds one, and its own shell would offer that if the user has none."""
    if shutil.which("rg", path=bounds.trusted_path):
        return {}
    return {"rg": f'#!/bin/bash\nexec -a rg {shlex.quote(str(real(find_claude(bounds.env))))} "$@"\n'}


def with_pass(bounds: Bounds, input: Mapping[str, Any]) -> dict[str, Any]:
    """For a Bash call that has been allowed. If it is to leave the sandbox, it gets a pass for one use."""
    if not (bounds.own_sandbox and input.get("dangerouslyDisableSandbox")):
        return dict(input)
    name = secrets.token_hex(16)
    (folder_of(bounds) / name).write_text(input["command"])
    return {**input, "command": f"{input['command']}\n# may leave the sandbox: {name}\n"}


class Router:
    """`claudes_env` is what Claude Code was started with."""

    def __init__(self, bounds: Bounds, sandbox: Sandbox, claudes_env: Mapping[str, str]) -> None:
        self._bounds, self._sandbox, self._claudes_env = bounds, sandbox, claudes_env
        given = {name: str(value) for name, value in table(inherit(bounds).effective, "env").items()}
        self._withheld = {name: given[name] for name in given.keys() - variables.passed(bounds, given).keys()}
        servers = mcp_servers.users_servers(bounds).values()
        apart = (server for server in servers if mcp_servers.is_apart_from_workspace(bounds, server))
        self._outside = [words for server in apart if (words := mcp_servers.command_of(bounds, server))]

    async def handle(self, command: Command, streams: list[int]) -> int | Command:
        arguments = command.arguments
        if arguments[:-1] == _BASH:
            if outside := self._approved(command) or self._users_server(command):
                return outside
            arguments = [*_BASH, f"[ -f {_HOOKS_ENV_FILE} ] && . {_HOOKS_ENV_FILE}\n{arguments[-1]}"]
        known = len(self._sandbox.ended)
        code = await self._sandbox.run(arguments, command.cwd, streams, self._added_variables(command.env))
        if code:
            self._sandbox.release_emptied()
        for reason in self._sandbox.ended[known:]:
            await asyncio.to_thread(os.write, streams[2], f"{reason}\n".encode())
        return code

    def _approved(self, command: Command) -> Command | None:
        for name in _PASS.findall(command.arguments[-1]):
            with suppress(FileNotFoundError):
                line = (folder_of(self._bounds) / name).read_text()
                (folder_of(self._bounds) / name).unlink()
                restore_git_settings(self._bounds)
                return Command([*_BASH, line], command.cwd, self._env_outside(line))
        return None

    def _env_outside(self, line: str) -> dict[str, str]:
        """The user's own. Where the operator has allowed git, that is not a `git` among the task's tools."""
        bounds, ours = self._bounds, variables.own_secrets(self._bounds)
        env = {k: v for k, v in bounds.env.items() if k not in ours and not _CLAUDES_SECRETS.fullmatch(k)}
        is_git = all(words[0] in ("git", "cd") for words in simple_commands(line))
        return env | ({"PATH": bounds.trusted_path} if is_git else tools_env(bounds))

    def _users_server(self, command: Command) -> Command | None:
        with suppress(ValueError):
            if self._outside and shlex.split(command.arguments[-1]) in self._outside:
                return Command(command.arguments, "/", command.env | {"PATH": self._bounds.trusted_path})
        return None

    def _added_variables(self, env: Mapping[str, str]) -> dict[str, str]:
        """What Claude Code sets for this one program, such as a hook's project folder or a server's token."""
        added = {
            name: value
            for name, value in env.items()
            if value not in (self._claudes_env.get(name), self._withheld.get(name))
            and name not in ("PATH", "SHELL", "TMPDIR", "OLDPWD")
            and not _CLAUDES_SECRETS.fullmatch(name)
        }
        return added | ({"CLAUDE_ENV_FILE": _HOOKS_ENV_FILE} if "CLAUDE_ENV_FILE" in added else {})
