"""Plan usage, in the shapes that Claude Code reports it. Any part may be missing."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from sparetime.capacity.windows import DAY, HOUR, Window, main_window

# Such as five_hour, seven_day or seven_day_opus.
WINDOW_NAME = re.compile(r"([a-z]+|[1-9]\d{0,2})_(hour|day)(?:_(\w+))?")
NUMBERS = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "thirty": 30}
FAMILIES = ("fable", "opus", "sonnet", "haiku")
SCOPES = {"overage_included": "fable"}
# These limit other products, not Claude Code.
OTHER_PRODUCTS = ("oauth_apps", "cowork", "omelette")


class Usage(NamedTuple):
    windows: tuple[Window, ...] = ()
    complete: bool = False  # it lists every window that limits all models


def from_event(info: Mapping[str, Any]) -> Usage:
    """From a `rate_limit_event`: shares of 1, and Unix times."""
    listed = _mapping(info.get("unifiedWindows"))
    given, kind = dict(listed), str(info.get("rateLimitType"))
    if info.get("status") == "rejected":
        given[kind] = {"utilization": 1, "resetsAt": info.get("resetsAt")}
    elif kind not in given:
        given[kind] = info
    windows = _windows(given, "utilization", "resetsAt", 1)
    return Usage(windows, bool(listed and main_window(windows)))


def from_request(limits: Mapping[str, Any]) -> Usage:
    """From the reply to `get_usage`: percents, and ISO times.

    A reply without `model_scoped` came from a cache, and says nothing about now.
    """
    if not isinstance(by_model := limits.get("model_scoped"), list):
        return Usage()
    scoped = {
        f"seven_day_{family_of(str(each.get('display_name')))}": each for each in map(_mapping, by_model)
    }
    windows = _windows({**limits, **scoped}, "utilization", "resets_at", 100)
    return Usage(windows, bool(main_window(windows)))


def from_status_line(status: Any) -> Usage:
    """From the JSON that a status line command is given: percents, and Unix times."""
    windows = _windows(_mapping(_mapping(status).get("rate_limits")), "used_percentage", "resets_at", 100)
    return Usage(windows, any(not window.short and not window.model for window in windows))


def family_of(model: str) -> str:
    """Such as "opus", for `claude-opus-5-6`, `opus[1m]` or "Opus 5.6"."""
    words = re.findall(r"[a-z]+", model.lower().rpartition("claude")[2])
    return words[0] if words else model.lower()


def scope_of(limit_type: str | None) -> str | None:
    """The family that a kind of limit stops, or the empty text for all. None if the kind is unknown."""
    window = _window(limit_type or "", 0.0, None)
    return window.model if window else None


def _windows(given: Mapping[str, Any], used_key: str, reset_key: str, whole: int) -> tuple[Window, ...]:
    windows = {}
    for name, values in given.items():
        used, reset = _mapping(values).get(used_key), _mapping(values).get(reset_key)
        try:
            at = datetime.fromisoformat(reset).timestamp() if isinstance(reset, str) else reset
            window = _window(name, float(used) / whole, None if at is None else float(at))  # type: ignore[arg-type]
        except (TypeError, ValueError, OverflowError):
            continue
        if window and 0 <= window.used < 100 and 0 <= (window.resets_at or 0) < 1e11:
            windows[window.name] = window
    return tuple(windows.values())


def _window(name: str, used: float, resets_at: float | None) -> Window | None:
    if not (match := WINDOW_NAME.fullmatch(name)) or match[3] in OTHER_PRODUCTS:
        return None
    number, unit, scope = match.groups("")
    if not (count := int(number) if number.isdigit() else NUMBERS.get(number)):
        return None
    model = SCOPES.get(scope, scope)
    name = "_".join(filter(None, (number, unit, model)))
    return Window(name, count * (HOUR if unit == "hour" else DAY), model, used, resets_at)


def _mapping(value: Any) -> Mapping[str, Any]:
    return value if isinstance(value, Mapping) else {}
