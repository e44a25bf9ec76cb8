"""Plan usage, in the shapes that Claude Code reports it. Any part may be missing."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from sparetime.capacity.windows import Window

FAMILIES = ("opus", "sonnet", "haiku")


class Usage(NamedTuple):
    five_hour: Window | None
    seven_day: Window | None
    models: dict[str, Window]


def from_event(info: Mapping[str, Any]) -> Usage:
    """From a `rate_limit_event`: shares of 1, and Unix times."""
    given = dict(_mapping(info.get("unifiedWindows")))
    if (kind := info.get("rateLimitType")) and kind not in given:
        used = 1 if info.get("status") == "rejected" else info.get("utilization")
        given[kind] = {"utilization": used, "resetsAt": info.get("resetsAt")}
    return _usage(given, "utilization", "resetsAt", 1)


def from_request(limits: Mapping[str, Any]) -> Usage:
    """From the reply to `get_usage`: percents, and ISO times."""
    scoped = {
        f"seven_day_{str(window.get('display_name')).lower().partition(' ')[0]}": window
        for window in map(_mapping, limits.get("model_scoped") or ())
    }
    usage = _usage({**limits, **scoped}, "utilization", "resets_at", 100)
    named = {
        name.removeprefix("seven_day_"): _window(window, "utilization", "resets_at", 100)
        for name, window in scoped.items()
    }
    return usage._replace(models=usage.models | {name: window for name, window in named.items() if window})


def from_status_line(status: Any) -> Usage:
    """From the JSON that a status line command is given: percents, and Unix times."""
    return _usage(_mapping(_mapping(status).get("rate_limits")), "used_percentage", "resets_at", 100)


def family_of(limit_type: str | None) -> str:
    """The models that a kind of limit stops, or the empty text for all."""
    return next((family for family in FAMILIES if limit_type == f"seven_day_{family}"), "")


def _usage(given: Mapping[str, Any], used: str, reset: str, whole: int) -> Usage:
    windows = {name: _window(window, used, reset, whole) for name, window in given.items()}
    models = {family_of(name): window for name, window in windows.items() if window and family_of(name)}
    return Usage(windows.get("five_hour"), windows.get("seven_day"), models)


def _window(given: Any, used_key: str, reset_key: str, whole: int) -> Window | None:
    used, reset = _mapping(given).get(used_key), _mapping(given).get(reset_key)
    try:
        at = datetime.fromisoformat(reset).timestamp() if isinstance(reset, str) else reset
        window = Window(float(used) / whole, None if at is None else float(at))  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return None
    return window if 0 <= window.used < 100 and 0 <= (window.resets_at or 0) < 1e11 else None


def _mapping(value: Any) -> Mapping[str, Any]:
    return value if isinstance(value, Mapping) else {}
