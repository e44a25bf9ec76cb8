"""Which Claude Code to run, and with what environment."""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from sparetime.errors import Unavailable

# Older versions ignore a deferred tool call, which parking an ask depends on.
OLDEST_VERSION = (2, 1, 358)

# Each of these silently wins over the plan login, and is billed by the token.
PAID_ACCESS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_API_KEY_FILE_DESCRIPTOR")
CREDENTIALS = frozenset({"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"})
PROVIDERS = ("BEDROCK", "VERTEX", "FOUNDRY", "MANTLE", "ANTHROPIC_AWS", "ANTHROPIC_GOOGLE_CLOUD", "GATEWAY")
# Fast mode always bills credits, and extra fields in a request's body can ask for it too.
NO_PAID_EXTRAS = {"CLAUDE_CODE_DISABLE_FAST_MODE": "1", "CLAUDE_CODE_EXTRA_BODY": ""}
# What a Claude Code that started us says of itself, which is not true of the one we start.
OF_A_PARENT = ("CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_CHILD_SESSION")


class NoBinary(Unavailable):
    """Claude Code cannot be started."""


def find_claude(env: Mapping[str, str]) -> Path:
    """Looked up for every start and never resolved: an upgrade repoints the link and deletes the target."""
    if chosen := env.get("SPARETIME_CLAUDE"):
        if found := shutil.which(os.path.expanduser(chosen), path=env.get("PATH")):
            return Path(found).absolute()
        raise NoBinary(f"SPARETIME_CLAUDE names {chosen}, which cannot be run. Correct it or unset it.")
    installed = shutil.which("claude", path=env.get("PATH"))
    if installed and version(installed, env) >= OLDEST_VERSION:
        return Path(installed).absolute()
    sdk = find_spec("claude_agent_sdk")
    if sdk and sdk.origin and (bundled := Path(sdk.origin).with_name("_bundled") / "claude").exists():
        return bundled
    oldest = ".".join(map(str, OLDEST_VERSION))
    raise NoBinary(f"Claude Code {oldest} or later is not on PATH. Install it, or set SPARETIME_CLAUDE.")


def version(binary: str | Path, env: Mapping[str, str]) -> tuple[int, ...]:
    return _version(os.path.realpath(binary), os.stat(binary).st_mtime, env.get("PATH"), env.get("HOME"))


@cache
def _version(binary: str, modified: float, path: str | None, home: str | None) -> tuple[int, ...]:
    env = {"PATH": path or os.defpath, "HOME": home or "/"}
    try:
        said = subprocess.run([binary, "--version"], env=env, capture_output=True, timeout=30).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ()
    found = re.search(rb"(\d+)\.(\d+)\.(\d+)", said)
    return tuple(map(int, found.groups())) if found else ()


def resume_command(claude: Path, session_id: str) -> list[str]:
    """For an interactive Claude Code. It has no sandbox, and a hook may run a script that the agent wrote."""
    return [str(claude), "--resume", session_id, "--settings", '{"disableAllHooks":true}']


def billing_env(billing: str) -> dict[str, str]:
    """Overrides that leave only the plan login, unless the user chose to pay by the token."""
    paid = (*PAID_ACCESS, *(f"CLAUDE_CODE_USE_{provider}" for provider in PROVIDERS))
    return {} if billing == "api" else dict.fromkeys(paid, "")


def billing_settings(billing: str) -> dict[str, Any]:
    """Settings that override the user's and the project's, so that none of theirs costs money."""
    return {"fastMode": False, "env": billing_env(billing) | NO_PAID_EXTRAS}


def child_env(env: Mapping[str, str], billing: str) -> dict[str, str]:
    dropped = {*OF_A_PARENT, *billing_env(billing)}
    return {name: value for name, value in env.items() if name not in dropped}


def billing_problem(account: Mapping[str, object], billing: str) -> str | None:
    """Why this account must not run, if the user pays by their plan alone."""
    if billing == "plan" and (source := paid_source(account)):
        return f'Claude Code would bill {source}, not your plan. Remove it, or set billing = "api".'
    return None


def is_logged_in(account: Mapping[str, object]) -> bool:
    return bool(
        paid_source(account) or account.get("email") or account.get("tokenSource") not in (None, "none")
    )


def paid_source(account: Mapping[str, object]) -> str | None:
    """What would be billed in place of the plan, from Claude Code's own account of its login."""
    if (key := account.get("apiKeySource")) not in (None, "none", "oauth"):
        return str(key)
    if (provider := account.get("apiProvider")) not in (None, "firstParty"):
        return str(provider)
    token = account.get("tokenSource")
    return str(token) if token in ("ANTHROPIC_AUTH_TOKEN", "apiKeyHelper") else None
