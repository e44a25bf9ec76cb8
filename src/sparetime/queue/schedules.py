"""What `due`, `every` and `by` mean for a task that is added or edited."""

from collections.abc import Mapping
from typing import Any

from sparetime.errors import Invalid
from sparetime.model.task import Task
from sparetime.scheduling import series
from sparetime.scheduling.zones import zone_named
from sparetime.times import describe

LATEST = 32_503_680_000  # the start of the year 3000


def columns(settings: Mapping[str, Any], now: float, before: Task | None = None) -> dict[str, Any]:
    """Words are read in the `zone` of the settings, and a repeat keeps it. `before` is the task edited."""
    fields = _start(settings, now, before)
    if "by" in settings:
        fields["finish_by"] = deadline = due_time(settings["by"], now, settings.get("zone"), "by")
        if deadline is not None and deadline <= now:
            raise Invalid(f"The deadline is {describe(deadline, now)}. Give a time that is still to come.")
        if deadline:  # it gets what is spare first, and so needs the reserve less often
            fields["goes_first"] = True
    if fields.get("finish_by") or fields.get("due_at"):
        _check_deadline((before._asdict() if before else {}) | fields)
    return fields


def _check_deadline(task: Mapping[str, Any]) -> None:
    if task.get("finish_by") and task.get("every"):
        raise Invalid('A repeating task cannot have a deadline. Leave one out, or clear it with --by "".')
    if task.get("finish_by") and (task.get("due_at") or 0) >= task["finish_by"]:
        raise Invalid("Its due time is after its deadline, so it could never be on time. Change one of them.")


def _start(settings: Mapping[str, Any], now: float, before: Task | None) -> dict[str, Any]:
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


def due_time(given: str | float | None, now: float, zone: str | None, name: str = "due") -> float | None:
    """From words or from Unix seconds. The empty text is no time."""
    if isinstance(given, str):
        from sparetime.scheduling.due import parse_due

        return parse_due(given, now, zone) if given.strip() else None
    if given is not None and not 0 <= given < LATEST:
        raise Invalid(f"{name} must be in Unix seconds, and before the year 3000, not {given!r:.40}.")
    return given


def _kept_of(task: Task | None, now: float) -> tuple[float | None, float]:
    """For a new repeat: the first time that the user chose, if any, and the time after which it counts."""
    if not task or not task.due_at or task.due_at <= now:
        return None, now
    if not series.is_on_schedule(task, task.due_at):
        return task.due_at, now
    was_put_off = next(series.times_after(task, now)) < task.due_at
    return None, task.due_at - 1 if was_put_off else now
