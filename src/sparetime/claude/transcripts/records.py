"""Reads Claude Code's transcript files. Their format is undocumented, so whatever is unknown is skipped."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from msgspec.json import decode

Record = dict[str, Any]
Said = tuple[str, dict[str, Any]]
"""The kind and data of an `Entry`."""

# What Claude Code puts into a user's record by itself.
INJECTED = re.compile(
    r"\s*<(system-reminder|ide_\w+|local-command-\w+|command-\w+|bash-\w+|task-notification)>.*?</\1>\s*",
    re.DOTALL,
)
# A slash command that is sent to the model opens so. One that Claude Code runs by itself opens with its name.
PROMPT_COMMAND = "<command-message>"
# In JSON: an escaped backslash, a whole surrogate pair, or half of one.
ESCAPES = re.compile(r"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)", re.IGNORECASE)
INTERRUPTED = "[Request interrupted by user"


class Reader:
    """The records of a file from `offset` on. A half-written last line is left for the next reader."""

    def __init__(self, path: str, offset: int = 0) -> None:
        self._path = path
        self.offset = offset

    def __iter__(self) -> Iterator[Record]:
        with open(self._path, "rb", buffering=65536) as file:
            file.seek(self.offset)
            for line in file:
                record = _decoded(line)
                if record is None and not line.endswith(b"\n"):
                    return
                self.offset += len(line)
                if record and not record.get("isSidechain"):
                    yield record


def _decoded(line: bytes) -> Record | None:
    """Claude Code cuts long texts in mid-character. Such a character is replaced, and its line is kept."""
    try:
        record = decode(line)
    except (ValueError, RecursionError):
        text = ESCAPES.sub(
            lambda found: "\ufffd" if found[1] else found[0], line.decode("utf-8-sig", "replace")
        )
        try:
            record = decode(text)
        except (ValueError, RecursionError):
            return None
    return record if isinstance(record, dict) else None


def time_of(record: Record) -> float | None:
    try:
        written = datetime.fromisoformat(record["timestamp"])
    except (KeyError, TypeError, ValueError):
        return None
    return written.timestamp() if 1970 < written.year < 3000 else None


def said_in(record: Record) -> Sequence[Said]:
    """What a record adds to the conversation."""
    kind = record.get("type")
    if kind == "assistant":
        return [said for block in _blocks(record.get("message")) if (said := _reply(record, block))]
    if kind == "user" and not record.get("isMeta") and not record.get("isCompactSummary"):
        return _from_user(record, record.get("message"))
    match record:
        case {"attachment": {"type": "queued_command", "commandMode": "prompt", "prompt": typed}}:
            return _from_user(record, {"content": typed})
        case {"subtype": "compact_boundary", "compactMetadata": dict(about)}:
            return [("compact", {"trigger": about.get("trigger"), "pre_tokens": about.get("preTokens")})]
    return ()


def _reply(record: Record, block: Record) -> Said | None:
    kind = block.get("type")
    if kind in ("text", "thinking") and (text := block.get(kind)) and isinstance(text, str):
        return "error" if record.get("isApiErrorMessage") else kind, {"text": text, "uuid": _uuid(record)}
    match block:
        case {"type": "tool_use", "id": str(call), "name": str(name), "input": dict(input)}:
            return "tool", {"id": call, "name": name, "input": input}
    return None


def _from_user(record: Record, message: object) -> Sequence[Said]:
    typed = message.get("content") if isinstance(message, dict) else None
    if not isinstance(typed, str):
        blocks = _blocks(message)
        if results := [_result(block) for block in blocks if block.get("type") == "tool_result"]:
            return results
        typed = _text(blocks)
    start = 0
    while injected := INJECTED.match(typed, start):
        start = injected.end()
    text = typed[start:]
    if text.startswith(INTERRUPTED):
        return [("notice", {"text": "Interrupted by you", "interrupted": True})]
    if text.strip():
        return [("prompt", {"text": text, "uuid": _uuid(record)})]
    if name := _inside("command-name", typed):
        command = f"{name} {_inside('command-args', typed)}".rstrip()
        if typed.lstrip().startswith(PROMPT_COMMAND):
            return [("prompt", {"text": command, "uuid": _uuid(record), "command": True})]
        return [("notice", {"text": command, "command": True})]
    shell = _inside("bash-input", typed)
    return [("notice", {"text": f"!{shell}", "command": True})] if shell else ()


def _inside(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0].strip()


def _result(block: Record) -> Said:
    call, failed = str(block.get("tool_use_id")), bool(block.get("is_error"))
    return "tool_result", {"id": call, "text": _text(_blocks(block)), "is_error": failed}


def _blocks(message: object) -> list[Record]:
    content = message.get("content") if isinstance(message, dict) else None
    if isinstance(content, list):
        return [block for block in content if isinstance(block, dict)]
    return [{"type": "text", "text": content}] if isinstance(content, str) else []


def _text(blocks: list[Record]) -> str:
    return "\n".join([text for block in blocks if isinstance(text := block.get("text"), str)])


def _uuid(record: Record) -> str:
    return str(record.get("uuid", ""))
