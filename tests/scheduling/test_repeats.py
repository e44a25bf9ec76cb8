from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from sparetime.errors import Invalid
from sparetime.scheduling.repeats import Recurrence, first_times, in_words, next_after, parse_every

ZONE = "America/New_York"


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=ZoneInfo(ZONE)).timestamp()


FRIDAY_EVENING = at("2027-01-08 20:50")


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
        ("midnight daily", "0 0 * * *"),
        ("monthly on the 1st", "0 0 1 * *"),
        ("at 7am every weekday", "0 7 * * 1-5"),
        ("Mon/Wed/Fri at 6.30pm", "30 18 * * 1,3,5"),
        ("monday to friday, 9am", "0 9 * * 1-5"),
        ("every business day except friday at 8", "0 8 * * 1,2,3,4"),
        ("twice a day at 9am and 5pm", "0 9,17 * * *"),
        ("3 and 6pm", "0 15,18 * * *"),
        ("weekday mornings", "0 9 * * 1-5"),
        ("night at 11", "0 23 * * *"),
        ("friday nights", "0 2 * * 6"),
        ("once a week", "0 0 * * 1"),
        ("on the 1st and 15th of each month at 9am", "0 9 1,15 * *"),
        ("the last day of the month", "0 0 L * *"),
        ("first monday of every month at 9", "0 9 * * 1#1"),
        ("last friday of the month at 17:00", "0 17 * * 5L"),
        ("every March 5th at noon", "0 12 5 3 *"),
        ("hourly at :30", "30 * * * *"),
        ("every hour from 9 to 5 on weekdays", "0 9-17 * * 1-5"),
        ("15 minutes between 9am and 5pm", "*/15 9-16 * * *"),
        ("2 hours 22-6", "0 0,2,4,6,22 * * *"),
        ("2 days", "0 0 * * * every 2 days from 2027-01-09"),
        ("every third day at 9", "0 9 * * * every 3 days from 2027-01-09"),
        ("every other monday at 9", "0 9 * * 1 every 2 weeks from 2027-01-11"),
        ("fortnightly", "0 0 * * 1 every 2 weeks from 2027-01-11"),
    ],
)
def test_a_phrase_becomes_cron_in_the_local_zone(monkeypatch, text, cron):
    monkeypatch.setenv("TZ", ZONE)
    assert parse_every(text, FRIDAY_EVENING) == Recurrence(cron, ZONE)
    assert parse_every(cron, FRIDAY_EVENING) == Recurrence(cron, ZONE)


def test_a_repeat_keeps_the_zone_that_it_names_or_else_its_typists():
    assert parse_every("weekdays at 9", FRIDAY_EVENING, "asia/tokyo").zone == "Asia/Tokyo"
    assert parse_every("weekdays at 9 Europe/Paris", FRIDAY_EVENING, "Asia/Tokyo").zone == "Europe/Paris"


def test_a_stride_keeps_its_rhythm_whenever_it_is_asked():
    repeat = parse_every("2 weeks on monday and thursday at 9", FRIDAY_EVENING, ZONE)
    expected = [at(f"2027-{day} 09:00") for day in ("01-11", "01-14", "01-25", "01-28", "02-08")]
    assert first_times(repeat, FRIDAY_EVENING, 5) == expected
    assert next_after(repeat, at("2027-03-13")) == at("2027-03-22 09:00")
    assert in_words(repeat.rule) == "At 09:00 on Monday and Thursday, every 2 weeks"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("5", "needs a unit"),
        ("45 minutes", "divides an hour"),
        ("90m", "divides an hour"),
        ("5 hours", "divide a day"),
        ("0 hours", "divide a day"),
        ("0 days", "from 1 to 366"),
        ("second tuesday", "ambiguous"),
        ("9:30 and 17:00", "same minute"),
        ("monthly on the 32nd", "day"),
        ("0 9 * * 1 every 7 days from 2027-01-05", "never comes"),
        ("hour at 9", "time of day"),
        ("mondey 9am", "'mondey'"),
        ("day at 25:00", "not a time of day"),
        ("* * * * * *", "5 fields, not 6"),
        ("0 9 * *", "5 fields, not 4"),
        ("61 * * * *", "minute"),
        ("0 0 30 2 *", "day"),
    ],
)
def test_what_cron_cannot_say_exactly_is_refused(text, cause):
    with pytest.raises(Invalid, match=rf": .*{cause}.*\. Try"):
        parse_every(text, FRIDAY_EVENING)


def test_a_zone_with_no_name_is_refused(monkeypatch):
    monkeypatch.setenv("TZ", "XYZ-3")
    with pytest.raises(Invalid, match="Set TZ"):
        parse_every("day", FRIDAY_EVENING)


@pytest.mark.parametrize("cron", ["30 2 * * *", "30 1 * * *"])
@pytest.mark.parametrize("first_day", ["2027-03-12", "2027-11-05"])
def test_a_daily_time_fires_once_a_day_over_a_clock_change(cron, first_day):
    daily, start = Recurrence(cron, ZONE), at(first_day)
    times = first_times(daily, start, 5)
    days = [datetime.fromtimestamp(moment, ZoneInfo(ZONE)).date() for moment in times]
    assert days == [days[0] + timedelta(days=n) for n in range(5)]
    for asked in range(int(start), int(times[-1]), 600):
        assert next_after(daily, asked) == min(moment for moment in times if moment > asked)


def test_wall_time_is_kept_and_a_skipped_time_fires_when_the_gap_ends():
    times = first_times(Recurrence("30 2 * * *", ZONE), at("2027-03-13"), 3)
    assert times == [at("2027-03-13 02:30"), at("2027-03-14 03:00"), at("2027-03-15 02:30")]


def test_an_hourly_schedule_keeps_its_pace_through_the_repeated_hour():
    start = at("2027-11-07")
    assert first_times(Recurrence("0 * * * *", ZONE), start - 1, 5) == [start + n * 3600 for n in range(5)]


def test_after_a_long_sleep_the_next_time_is_ahead_and_not_a_backlog():
    assert next_after(Recurrence("0 * * * *", ZONE), at("2027-01-08 08:20")) == at("2027-01-08 09:00")
