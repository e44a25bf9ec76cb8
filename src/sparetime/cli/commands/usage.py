"""Commands about the plan's capacity."""

import time
from itertools import groupby
from typing import Any

from sparetime.cli.command import JSON, argument, command
from sparetime.cli.opening import open_queue
from sparetime.cli.output import fields, print_json, say, table
from sparetime.errors import Invalid
from sparetime.queue.schedules import due_time
from sparetime.times import describe

Json = dict[str, Any]
Fields = list[tuple[str, object]]
NAMES = {"five_hour": "Five hours", "seven_day": "Week"}


@command(argument("--days", "how much history; default 7", type=float, default=7, metavar="N"), JSON)
def usage(days: float, as_json: bool) -> None:
    """Show the plan's windows, the reserve, and who used what beside the forecast."""
    if not 0 < days < 1e6:
        raise Invalid(f"--days must be a number above 0, such as 7, not {days:g}.")
    queue = open_queue()
    seen, now = queue.overview.usage(days), queue.now()
    if as_json:
        return print_json(seen)
    fields(
        [
            *(("Held", hold.explain(now)) for hold in queue.store.holds.on(queue.machine.site)),
            *plan_fields(seen, now),
            ("Reserve", seen["tonight"]["why"] or None),
            ("Last reading", describe(seen["read_at"], now) if seen["read_at"] else "none yet"),
        ]
    )
    if seen["past"]:
        print()
        table(
            ["DAY", "YOU", "FORECAST", "AGENTS", "WEEK AT", "FIVE-HOUR PEAK"][: 5 + _has_five_hours(seen)],
            _days(seen),
        )
    return None


@command(
    argument("percent", "how much more of the week, such as 15; 0 takes it back"),
    argument("--until", 'such as "friday 9am"; default: the next 07:00', metavar="WHEN"),
    JSON,
)
def spend(percent: str, until: str | None, as_json: bool) -> None:
    """Let spare work take more of the week, whatever the reserve."""
    try:
        amount = float(percent.strip().removesuffix("%"))
    except ValueError:
        raise Invalid(f"Give a percent of the week, such as 15, not {percent[:40]!r}.") from None
    queue = open_queue()
    queue.capacity.spend(amount, due_time(until, queue.now(), None))
    seen = queue.overview.status()
    if as_json:
        return print_json(seen)
    say(
        f"Spare work may take {_allowed(seen['allowance'], queue.now())}."
        if amount
        else "The reserve applies again."
    )
    fields([*tonight_fields(seen)[:1], *(("Held", hold["detail"]) for hold in seen["holds"])])
    return None


def tonight_fields(status: Json) -> Fields:
    tonight = status["tonight"]
    return [
        ("Tonight", tonight["summary"] if tonight["tasks"] else None),
        ("Reserve", None if tonight["why"] in status["reason"] else tonight["why"]),
    ]


def plan_fields(plan: Json, now: float) -> Fields:
    if plan["billing"] == "api":
        return [("Budget", f"${plan['budget_left_usd']:.2f} left today")]
    windows: Fields = [(_name(window), _window(window, now)) for window in plan["windows"]]
    allowance = plan["allowance"] and _allowed(plan["allowance"], now)
    return [*(windows or [("Week", "unknown")]), ("Allowed", allowance)]


def _allowed(allowance: Json, now: float) -> str:
    return f"{allowance['left']:.0%} more of the week, until {describe(allowance['until'], now)}"


def _name(window: Json) -> str:
    if window["name"] == f"seven_day_{window['model']}":
        return f"Week, {window['model']}"
    return NAMES.get(window["name"]) or str(window["title"]).capitalize()


def _window(window: Json, now: float) -> str:
    if not window["current"]:
        return "unknown"
    kept = min(window["reserve"] or 0, 1 - window["used"])
    reset = f"resets {describe(window['resets_at'], now)}" if window["resets_at"] else "no window is open"
    return f"{window['used']:.0%} used{f', {kept:.0%} kept for you' * (kept > 0)}; {reset}"


def _has_five_hours(usage: Json) -> bool:
    return any(window["name"] == "five_hour" for window in usage["windows"])


def _days(usage: Json) -> list[list[str]]:
    readings = {day: list(each) for day, each in groupby(usage["history"], lambda each: _day(each["at"]))}
    rows = []
    for day, group in groupby(usage["past"], lambda hour: _day(hour["start"])):
        hours, seen = list(group), [each["windows"] for each in readings.get(day, [])]
        row = [day, *(f"{sum(hour[who] for hour in hours):.1%}" for who in ("you", "expected", "agents"))]
        week, short = ([each[name] for each in seen if name in each] for name in ("seven_day", "five_hour"))
        row.append(f"{week[-1]:.0%}" if week else "")
        rows.append(row + [f"{max(short):.0%}" if short else ""] * _has_five_hours(usage))
    return rows


def _day(at: float) -> str:
    return time.strftime("%a %d %b", time.localtime(at))
