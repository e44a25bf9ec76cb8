"""Shows a tool call to the operator who is asked about it."""

import difflib
import json
import os
from collections.abc import Mapping
from typing import Any

from sparetime.sandbox.places import real

_LONGEST_DIFFED = 2_000_000


def describe(tool: str, input: Mapping[str, Any]) -> str:
    """Exactly what the call would do, for an operator."""
    if tool == "Bash":
        return str(input.get("command", ""))
    if tool == "SandboxNetworkAccess":
        return f"Connect to {input.get('host')}"
    if tool in ("Write", "Edit") and isinstance(input.get("file_path"), str):
        return _diff(tool, input)
    return f"{tool} {json.dumps(dict(input), indent=2, ensure_ascii=False, default=str)}"


def _diff(tool: str, input: Mapping[str, Any]) -> str:
    path = real(input["file_path"])
    readable = os.path.isfile(path) and os.access(path, os.R_OK) and path.stat().st_size <= _LONGEST_DIFFED
    before = path.read_text(errors="replace") if readable else ""
    old, new = str(input.get("old_string", "")), str(input.get("new_string", ""))
    if tool == "Write":
        after = str(input.get("content", ""))
    elif old and old in before:
        after = before.replace(old, new, -1 if input.get("replace_all") else 1)
    else:
        before, after = old, new
    source = str(path) if os.path.exists(path) else "/dev/null"
    lines = difflib.unified_diff(before.splitlines(True), after.splitlines(True), source, str(path))
    diff = "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )
    return diff or f"--- {source}\n+++ {path}\n"
