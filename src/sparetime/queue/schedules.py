"""What `due` and `every` mean for a task that is added or edited."""

from collections.abc import Mapping
from typing import Any

from sparetime.errors import Invalid
from sparetime.model.task import Task
from sparetime.scheduling import series
from sparetime.scheduling.due import parse_due
from sparetime.scheduling.zones import zone_named

LATEST = 32_503_680_000  # the start of the year 3000


def columns(settings: Mapping[str, Any], now: float, before: Task | None = None) -> dict[str, Any]:
    """Words are read in the `zone` of the settings, and a repeat keeps it. `before` is the task edited."""
    zone_named(zone := settings.get("zone"))
    fields = series.due(due_time(settings["due"], now, zone), now) if "due" in settings else {}
    if not (settings.get("every") or "").strip():
        return fields | (series.NO_REPEAT if "every" in settings else {})

    from sparetime.scheduling.repeats import next_after, parse_every

    chosen, after = (fields["due_at"], now) if fields else _kept_of(before, now)
    rule, zone = recurrence = parse_every(settings["every"], max(chosen or 0, after), zone)
    if before and not fields and (rule, zone) == (before.every, before.zone):
        return {}
    return {"every": rule, "zone": zone, "skips": ""} | series.due(
        chosen or next_after(recurrence, after), now
    )


def due_time(given: str | float | None, now: float, zone: str | None) -> float | None:
    """From words or from Unix seconds. The empty text is no time."""
    if isinstance(given, str):
        return parse_due(given, now, zone) if given.strip() else None
    if given is not None and not 0 <= given < LATEST:
        raise Invalid(f"due must be in Unix seconds, and before the year 3000, not {given!r:.40}.")
    return given


def _kept_of(task: Task | None, now: float) -> tuple[float | None, float]:
    """For a new repeat: the first time that the user chose, if any, and the time after which it counts."""
    if not task or not task.due_at or task.due_at <= now:
        return None, now
    if not series.is_on_schedule(task, task.due_at):
        return task.due_at, now
    was_put_off = next(series.times_after(task, now)) < task.due_at
    return None, task.due_at - 1 if was_put_off else now
