"""Which conversations Claude Code's processes have open on this machine."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from sparetime.claude.paths import live_sessions_folder

BUSY = ("busy", "shell", "waiting")
# A process that began this long after its file says it did has only inherited the number.
PID_REUSED_AFTER_SECONDS = 60


def open_sessions(env: Mapping[str, str]) -> dict[str, bool]:
    """For each session id that a live Claude Code has open, whether a turn is under way."""
    found: dict[str, bool] = {}
    for file in live_sessions_folder(env).glob("*.json"):
        import json  # late, as the quick commands seldom need it

        with suppress(OSError, ValueError):
            match json.loads(file.read_bytes()):
                case {"pid": int(pid), "sessionId": str(session_id)} as said if _lives(pid, said):
                    found[session_id] = found.get(session_id, False) or said.get("status") in BUSY
    return found


def calling_session(env: Mapping[str, str]) -> tuple[Path, str | None]:
    """The project and the session id of the Claude Code that started this process as an MCP server."""
    return Path(env.get("CLAUDE_PROJECT_DIR", ".")).resolve(), env.get("CLAUDE_CODE_SESSION_ID")


def _lives(pid: int, said: Mapping[str, object]) -> bool:
    import psutil

    try:
        process = psutil.Process(pid)
        began_ms = said.get("startedAt")
        if isinstance(began_ms, int) and process.create_time() > began_ms / 1000 + PID_REUSED_AFTER_SECONDS:
            return False
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
