"""The recent past of a project: its last episodes and its newest daily log."""

import json
import os
import re
from pathlib import Path
from typing import Any

from sparetime.context.document import one_line, read_document
from sparetime.context.layout import FIRST, SECOND, entries, locate, readable

EPISODES = 5
_TAIL_BYTES = 256 * 1024
_LOG_NAME = re.compile(r"\d{4}-\d\d-\d\d\.md", re.IGNORECASE)


def recent_history(folder: Path) -> list[str]:
    """Lines for the context, newest episode first."""
    logs = [path for layout in (FIRST, SECOND) if (path := readable(folder, layout.episodes))]
    lines = []
    episodes: list[dict[str, Any]] = []
    for path in logs:
        last = [_episode(line) for line in _last_lines(path)]
        episodes += filter(None, last)
        lines.append(f"`{path}`" + ("" if all(last) else " (some recent lines are not episodes in JSON)"))
    if len(logs) > 1:
        episodes.sort(key=lambda episode: str(episode.get("ts", "")))
    lines += [_describe(episode) for episode in reversed(episodes[-EPISODES:])]
    days = [name for name in entries(locate(folder, SECOND.briefings)) if _LOG_NAME.fullmatch(name)]
    if days and (newest := readable(folder, f"{SECOND.briefings}/{days[-1]}")):
        lines.append(f"Newest log, `{newest}`: {read_document(newest, _TAIL_BYTES).abstract}")
    return lines


def _last_lines(path: Path) -> list[str]:
    """With some to spare, since a crash can leave half a line."""
    with path.open("rb") as file:
        start = file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
        lines = file.read(_TAIL_BYTES).splitlines()
    whole = [line for line in (lines[1:] if start else lines) if line.strip()]
    return [line.decode("utf-8-sig", errors="replace") for line in whole[-4 * EPISODES :]]


def _episode(line: str) -> dict[str, Any] | None:
    try:
        episode = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return episode if isinstance(episode, dict) and "task_id" in episode else None


def _describe(episode: dict[str, Any]) -> str:
    line = f"- {str(episode.get('ts') or '')[:10]} task {episode['task_id']}: {episode.get('status')}"
    if reason := episode.get("stall_reason"):
        line += f" ({reason})"
    notes = [str(episode[name]) for name in ("title", "summary", "stall_detail") if episode.get(name)]
    return one_line(" | ".join([line, *notes]), 300)
