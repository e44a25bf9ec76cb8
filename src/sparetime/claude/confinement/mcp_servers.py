"""Which MCP servers a session gets, and which of them may run outside the sandbox."""

import os
import re
import shlex
from pathlib import Path

from sparetime.claude.confinement.settings_files import Json, read, strings, table
from sparetime.sandbox.bounds import Bounds


def users_servers(bounds: Bounds) -> Json:
    """Those that the user has added for all their projects."""
    return _servers(Path(bounds.env.get("CLAUDE_CONFIG_DIR") or bounds.home) / ".claude.json")


def projects_servers(bounds: Bounds) -> Json:
    """As the user's checkout has them."""
    files = (bounds.in_checkout(folder) / ".mcp.json" for folder in reversed(bounds.folders))
    return {name: server for file in files for name, server in _servers(file).items()}


def command_of(bounds: Bounds, server: Json) -> list[str]:
    """With variables filled in, as Claude Code does it. Empty for a server that is reached by address."""

    def value(found: re.Match[str]) -> str:
        return bounds.env.get(found[1], found[2] or "")

    words = [str(server["command"]), *strings(server, "args")] if "command" in server else []
    return [re.sub(r"\$\{(\w+)(?::-([^}]*))?\}", value, word) for word in words]


def is_apart_from_workspace(bounds: Bounds, server: Json) -> bool:
    """Whether nothing in its definition names a file of the workspace.

    Such a server of the user's needs their files and network, so it runs outside the sandbox. It starts in
    `/`, where `npx` or `python -m` cannot pick up what an agent has written.
    """
    values = [*command_of(bounds, server), *map(str, table(server, "env").values())]
    words = [word for value in values for word in (value, *re.split(r"""[\s=:;'"]+""", value)) if word]
    return "headersHelper" not in server and not any(_is_in_workspace(bounds, word) for word in words)


def started_in_root(bounds: Bounds, server: Json) -> Json:
    """The same server, for a system on which Sparetime does not start it itself."""
    if not (words := command_of(bounds, server)):
        return server
    return server | {"command": "/bin/sh", "args": ["-c", f"cd / && exec {shlex.join(words)}"]}


def _is_in_workspace(bounds: Bounds, word: str) -> bool:
    if "CLAUDE_PROJECT_DIR" in word or "PWD" in word or str(bounds.root) in word:
        return True
    return not os.path.isabs(word) and os.path.lexists(bounds.cwd / word)


def _servers(file: Path) -> Json:
    return {name: each for name, each in table(read(file), "mcpServers").items() if isinstance(each, dict)}
