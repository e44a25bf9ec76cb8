"""The sandbox refuses a shell's write and tells only the command. This reads what that printed."""

import re
from collections.abc import Sequence

from sparetime.model.history import Entry

_REFUSED = re.compile(
    r"^.{0,300}(?:: (?:[Rr]ead-only file system|[Oo]peration not permitted)(?: \(os error \d+\))?$"
    r"|\[Errno (?:30|1)\] .{0,300}|\bEROFS: .{0,300})",
    re.MULTILINE,
)
# A folder that the sandbox hides looks like one that is missing.
_HIDDEN = re.compile(
    r"^.{0,200}: '?(/[^\s':]+)'?: (?:No such file or directory|Permission denied)$", re.MULTILINE
)


def blocked_write(entries: Sequence[Entry]) -> str | None:
    """The line that tells of the last such write."""
    calls = (entry.data for entry in entries if entry.kind == "tool" and entry.data["name"] == "Bash")
    commands = {call["id"]: str(call["input"].get("command")) for call in calls}
    for entry in reversed(entries):
        if entry.kind == "tool_result" and (command := commands.get(entry.data["id"])):
            output = entry.data["text"]
            hidden = (match for match in _HIDDEN.finditer(output) if _writes(command, match[1], match[0]))
            if found := _REFUSED.search(output) or next(hidden, None):
                return found[0].strip()
    return None


def _writes(command: str, path: str, line: str) -> bool:
    is_redirected = re.search(rf"(>|\btee (-a )?)\s*\S*{re.escape(path.rpartition('/')[2])}", command)
    return bool(is_redirected or re.search(r"cannot (create|touch)", line))
