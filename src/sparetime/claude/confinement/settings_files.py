"""Reads Claude Code's JSON files, whatever shape their owner has left them in."""

import json
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def read(path: Path) -> Json:
    """Empty for a file that is missing, or that is not a JSON object."""
    try:
        content = json.loads(path.read_bytes()) if path.is_file() else None
    except (OSError, ValueError, RecursionError):
        return {}
    return content if isinstance(content, dict) else {}


def table(settings: Json, *keys: str) -> Json:
    for key in keys:
        settings = value if isinstance(value := settings.get(key), dict) else {}
    return settings


def strings(settings: Json, *keys: str) -> list[str]:
    value = table(settings, *keys[:-1]).get(keys[-1])
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def merged(*layers: Json) -> Json:
    """As Claude Code merges: lists add up, and a later value wins."""
    result: Json = {}
    for layer in layers:
        for key, value in layer.items():
            old = result.get(key)
            if isinstance(old, dict) and isinstance(value, dict):
                value = merged(old, value)
            elif isinstance(old, list) and isinstance(value, list):
                value = old + value
            result[key] = value
    return result


def without_overridden(settings: Json, later: Json) -> Json:
    """Without the single values that `later` would win over."""
    return {
        key: without_overridden(value, table(later, key)) if isinstance(value, dict) else value
        for key, value in settings.items()
        if isinstance(value, dict | list) or key not in later
    }
