from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from sparetime.errors import Invalid
from sparetime.scheduling.repeats import Recurrence, next_after, parse_every, upcoming

ZONE = "America/New_York"
DAY = 86400


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=ZoneInfo(ZONE)).timestamp()


@pytest.mark.parametrize(
    ("text", "cron"),
    [
        ("30 2 * * 1", "30 2 * * 1"),
        (" */5  9-17 * * MON-FRI", "*/5 9-17 * * mon-fri"),
        ("day at 9", "0 9 * * *"),
        ("Every Day at 9:30 PM", "30 21 * * *"),
        ("daily 02:30", "30 2 * * *"),
        ("@daily", "0 0 * * *"),
        ("9am", "0 9 * * *"),
        ("weekdays at 18:00", "0 18 * * 1-5"),
        ("weekend at noon", "0 12 * * 0,6"),
        ("monday 9am", "0 9 * * 1"),
        ("tues, thursdays and sun at 7", "0 7 * * 0,2,4"),
        ("week on friday at 17:00", "0 17 * * 5"),
        ("hour", "0 * * * *"),
        ("every 2 hours", "0 */2 * * *"),
        ("120m", "0 */2 * * *"),
        ("30 minutes", "*/30 * * * *"),
        ("night", "0 2 * * *"),
        ("week", "0 0 * * 1"),
        ("month", "0 0 1 * *"),
        ("3 months at 9", "0 9 1 */3 *"),
    ],
)
def test_a_phrase_becomes_cron_in_the_local_zone(monkeypatch, text, cron):
    monkeypatch.setenv("TZ", ZONE)
    assert parse_every(text) == Recurrence(cron, ZONE)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("5", "needs a unit"),
        ("45 minutes", "divides an hour"),
        ("90m", "divides an hour"),
        ("5 hours", "divide a day"),
        ("0 hours", "divide a day"),
        ("2 days", "interval of 2 days"),
        ("2 weeks", "interval of 2 weeks"),
        ("hour at 9", "time of day"),
        ("mondey 9am", "'mondey'"),
        ("day at 25:00", "not a time of day"),
        ("night at 11", "add pm"),
        ("* * * * * *", "5 fields, not 6"),
        ("0 9 * *", "5 fields, not 4"),
        ("61 * * * *", "minute"),
        ("0 0 30 2 *", "day"),
    ],
)
def test_what_cron_cannot_say_exactly_is_refused(text, cause):
    with pytest.raises(Invalid, match=rf": .*{cause}.*\. Try"):
        parse_every(text)


def test_a_zone_with_no_name_is_refused(monkeypatch):
    monkeypatch.setenv("TZ", "XYZ-3")
    with pytest.raises(Invalid, match="Set TZ"):
        parse_every("day")


@pytest.mark.parametrize("cron", ["30 2 * * *", "30 1 * * *"])
@pytest.mark.parametrize("first_day", ["2027-03-12", "2027-11-05"])
def test_a_daily_time_fires_once_a_day_over_a_clock_change(cron, first_day):
    daily, start = Recurrence(cron, ZONE), at(first_day)
    times = upcoming(daily, start, start + 5 * DAY - 7200, limit=99)
    days = [datetime.fromtimestamp(moment, ZoneInfo(ZONE)).date() for moment in times]
    assert days == [days[0] + timedelta(days=n) for n in range(5)]
    for asked in range(int(start), int(times[-1]), 600):
        assert next_after(daily, asked) == min(moment for moment in times if moment > asked)


def test_wall_time_is_kept_and_a_skipped_time_fires_when_the_gap_ends():
    times = upcoming(Recurrence("30 2 * * *", ZONE), at("2027-03-13"), at("2027-03-16"), limit=9)
    assert times == [at("2027-03-13 02:30"), at("2027-03-14 03:00"), at("2027-03-15 02:30")]


def test_an_hourly_schedule_keeps_its_pace_through_the_repeated_hour():
    start = at("2027-11-07")
    assert upcoming(Recurrence("0 * * * *", ZONE), start, start + DAY, 5) == [
        start + n * 3600 for n in range(5)
    ]


def test_after_a_long_sleep_the_next_time_is_ahead_and_not_a_backlog():
    assert next_after(Recurrence("0 * * * *", ZONE), at("2027-01-08 08:20")) == at("2027-01-08 09:00")
