"""What the stored readings give besides a record: a meter that has learned from them, and fewer rows."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from sparetime.capacity.meter import Meter
from sparetime.capacity.windows import DAY, HOUR, WEEK, Reading, Window, main_window
from sparetime.model.run import Run
from sparetime.store.tables.readings import StoredReading

# Every reading is kept for two weeks, then one an hour up to eight weeks, and then one a day.
ALL_KEPT, HOURLY_KEPT = 2 * WEEK, 8 * WEEK


def windows_of(stored: StoredReading) -> tuple[Window, ...]:
    return tuple(map(Window._make, stored.windows))


def replayed(readings: Sequence[StoredReading], runs: Iterable[Run]) -> Meter:
    meter = Meter()
    for run in runs:
        hours = int(((run.ended_at or run.started_at) - run.started_at) // HOUR) + 1
        for hour in range(hours):
            meter.agents_spent(run.started_at + hour * HOUR, run.cost_usd / hours)
    for stored in readings:
        windows = windows_of(stored)
        complete = any(not window.short and not window.model for window in windows)
        meter.record(Reading(stored.at, windows, complete), agents_busy=stored.by_agents > 0)
    return meter


def thinned(readings: Sequence[StoredReading], now: float) -> list[StoredReading]:
    """The last reading of each hour or day, with the use of them all. The last of each week stays too."""

    def period(stored: StoredReading) -> tuple[float, float]:
        length = HOUR if now - stored.at < HOURLY_KEPT else DAY
        main = main_window(windows_of(stored))
        return stored.at // length * length, round(main.ends_at(0) / HOUR) if main else 0

    groups = (list(group) for _, group in groupby(readings, period))
    return [
        group[-1]._replace(
            by_user=sum(each.by_user for each in group), by_agents=sum(each.by_agents for each in group)
        )
        for group in groups
    ]
