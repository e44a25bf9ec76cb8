"""Columns that hold JSON. Its module is loaded late, as most quick commands meet no such value."""

from typing import Any


def to_json(value: Any) -> str:
    import json

    return json.dumps(value, separators=(",", ":"))


def from_json(stored: str | None, default: Any = None) -> Any:
    if stored is None:
        return default
    import json

    return json.loads(stored)
