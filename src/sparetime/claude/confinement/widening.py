"""The entries in a settings file that would let a task do more than its level, and the file without them."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sparetime.claude.confinement.programs import is_on_path, is_started_directly
from sparetime.claude.confinement.settings_files import Json, merged, strings, table

# Sandbox settings that only narrow, or that Sparetime's own override. Any other counts as widening.
_SWITCHES = ("enabled", "failIfUnavailable", "autoAllowBashIfSandboxed", "allowUnsandboxedCommands")
_DENIALS = (("network", "deniedDomains"), ("filesystem", "denyRead"), ("filesystem", "denyWrite"))
_SANDBOX_RULE = re.compile(r"\s*(Edit|Write|WebFetch)\s*\(")
_LOGIN_VARIABLES = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN")
HELPERS = ("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "otelHeadersHelper")
"""Commands that Claude Code runs unconfined. A project's may name a file that an agent has changed."""


def widening(settings: Json) -> list[str]:
    """Those entries, by name."""
    rules = filter(_SANDBOX_RULE.match, strings(settings, "permissions", "allow"))
    folders = ["additionalDirectories"] if table(settings, "permissions").get("additionalDirectories") else []
    sandbox = (leaf for leaf in _leaves(table(settings, "sandbox")) if leaf[0] not in _SWITCHES)
    return [*rules, *folders, *(".".join(("sandbox", *leaf)) for leaf in sandbox if leaf not in _DENIALS)]


def denials(settings: Json, base: Path) -> Json:
    """What only narrows. A rule's `/path` is relative to `base`, so it is written out in full."""

    def rules(kind: str) -> list[str]:
        named = strings(settings, "permissions", kind)
        return [re.sub(r"^(Read|Edit|Write)\(/(?!/)", lambda tool: f"{tool[1]}(/{base}/", r) for r in named]

    def entries(group: str, key: str) -> list[str]:
        named = strings(settings, "sandbox", group, key)
        return named if group == "network" else [e if e.startswith("~") else str(base / e) for e in named]

    return merged(
        {"permissions": {kind: rules(kind) for kind in ("deny", "ask")}},
        *({"sandbox": {group: {key: entries(group, key)}}} for group, key in _DENIALS),
    )


def preferences(settings: Json, cwd: Path) -> Json:
    """All the rest. It is written to a file, and Sparetime stores no Claude credential."""
    env = {name: value for name, value in table(settings, "env").items() if name not in _LOGIN_VARIABLES}
    rest = {key: value for key, value in settings.items() if key not in ("permissions", "sandbox")}
    return rest | {"env": env, "hooks": _as_command_lines(table(settings, "hooks"), cwd)}


def _as_command_lines(hooks: Any, cwd: Path) -> Any:
    """A hook given as a command line reaches the sandbox. One given as a path with arguments would not."""
    if isinstance(hooks, list):
        return [_as_command_lines(each, cwd) for each in hooks]
    if not isinstance(hooks, dict):
        return hooks
    if not is_started_directly(hooks) or is_on_path(str(hooks["command"])):
        return {key: _as_command_lines(value, cwd) for key, value in hooks.items()}
    words = (str(hooks["command"]), *strings(hooks, "args"))
    line = shlex.join(word.replace("${CLAUDE_PROJECT_DIR}", str(cwd)) for word in words)
    return {key: value for key, value in hooks.items() if key != "args"} | {"command": line}


def _leaves(settings: Json, path: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from _leaves(value, (*path, key))
        elif value:
            yield (*path, key)
