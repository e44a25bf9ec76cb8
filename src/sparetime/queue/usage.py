"""The plan as JSON: its windows, what tonight holds, and the history beside the forecast."""

from typing import Any

from sparetime.capacity.hindsight import past_hours
from sparetime.capacity.knowledge import Knowledge
from sparetime.capacity.windows import DAY, FRESH_FOR, HOUR, Window
from sparetime.machine import Machine
from sparetime.scheduling.history import windows_of
from sparetime.scheduling.outlook import Capacity
from sparetime.scheduling.planner import Planner
from sparetime.store.store import Store
from sparetime.store.tables.readings import StoredReading

Json = dict[str, Any]
# These two also have keys of their own.
USUAL_WINDOWS = ("five_hour", "seven_day")


def plan_json(
    store: Store, machine: Machine, capacity: Capacity, planner: Planner, zone: str | None = None
) -> Json:
    """`zone` is the one whose morning ends tonight."""
    on_plan = machine.config.billing == "plan"
    known = planner.known if on_plan else Knowledge()
    windows = {window.name: _window(planner, window) for window in known.windows}
    current = {name: window for name, window in windows.items() if window["current"]}
    tonight = planner.tonight(zone)
    return {
        "billing": machine.config.billing,
        "budget_left_usd": None if on_plan else max(0, capacity.budget_left()),
        "read_at": known.read_at or None,
        "windows": list(windows.values()),
        **{name: current.get(name) for name in USUAL_WINDOWS},
        "week_usd": 1 / known.share_of(1) if known.main else None,
        "holds": [hold._asdict() for hold in store.holds.on(machine.site)],
        "tonight": tonight._asdict() | {"cost": tonight.cost._asdict(), "summary": tonight.summary},
        "allowance": planner.allowance and planner.allowance._asdict(),
    }


def usage_json(store: Store, machine: Machine, capacity: Capacity, days: float) -> Json:
    planner, readings = capacity.planner(), capacity.readings()
    plan, start = plan_json(store, machine, capacity, planner), planner.now - days * DAY
    return {
        **plan,
        "models": {each["model"]: each for each in plan["windows"] if each["model"] and each["current"]},
        "history": list(map(_reading, readings.since(start))),
        "past": [hour._asdict() for hour in past_hours(readings.meter(), start, planner.now)],
        "forecast": _forecast(readings.known(), planner.now),
    }


def _window(planner: Planner, window: Window) -> Json:
    reserve = planner.decision.reserves.get(window.name)
    return window._asdict() | {
        "title": window.title,
        "current": planner.now - planner.known.read_at <= FRESH_FOR and not window.ended(planner.now),
        "reserve": reserve and reserve.share,
        "usual": reserve and reserve.usual,
    }


def _reading(stored: StoredReading) -> Json:
    windows = {window.name: window for window in windows_of(stored)}
    shown = stored._asdict() | {"windows": {name: window.used for name, window in windows.items()}}
    for name in USUAL_WINDOWS:
        window = windows.get(name)
        shown |= {name: window and window.used, f"{name}_reset": window and window.resets_at}
    return shown


def _forecast(known: Knowledge, now: float) -> list[Json]:
    """The user's expected share of the week in each clock hour from now to its reset."""
    if not (main := known.main):
        return []
    reset = now + ((main.ends_at(now) - now) % main.length or main.length)
    hours = []
    while now < reset:
        end = min(reset, (now // HOUR + 1) * HOUR)
        share = known.rates[main.name].user * known.habits.expected(now, end)
        hours.append({"start": now, "end": end, "share": share})
        now = end
    return hours
