import time
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from sparetime.errors import Invalid
from sparetime.scheduling.due import parse_due, parse_past
from sparetime.times import describe, span


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=ZoneInfo("America/New_York")).timestamp()


FRIDAY_EVENING = at("2027-01-08 20:50")


@pytest.fixture(autouse=True)
def new_york():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "America/New_York")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("now", "2027-01-08 20:50"),
        (" ToNight ", "2027-01-09 02:00"),
        ("tonight at 11pm", "2027-01-08 23:00"),
        ("in 2h", "2027-01-08 22:50"),
        ("90m", "2027-01-08 22:20"),
        ("in 1h30m", "2027-01-08 22:20"),
        ("1.5 hours from now", "2027-01-08 22:20"),
        ("in an hour and 30 minutes", "2027-01-08 22:20"),
        ("in 2 days", "2027-01-10 20:50"),
        ("tomorrow", "2027-01-09 00:00"),
        ("Tomorrow 9AM", "2027-01-09 09:00"),
        ("9:15 p.m. tomorrow", "2027-01-09 21:15"),
        ("tomorrow at noon", "2027-01-09 12:00"),
        ("today at midnight", "2027-01-09 00:00"),
        ("tomorrow 14:00 UTC", "2027-01-10 09:00"),
        ("friday 18:00", "2027-01-15 18:00"),
        ("fri 22:00", "2027-01-08 22:00"),
        ("next friday 22:00", "2027-01-15 22:00"),
        ("on Monday at 9", "2027-01-11 09:00"),
        ("22:30", "2027-01-08 22:30"),
        ("20:50", "2027-01-09 20:50"),
        ("12am", "2027-01-09 00:00"),
        ("2027-03-01", "2027-03-01 00:00"),
        ("2027-03-01 09:00", "2027-03-01 09:00"),
        ("2027-03-01 9:00", "2027-03-01 09:00"),
        ("2027-03-01 9pm", "2027-03-01 21:00"),
        ("2027-03-01t09:00:00.000z", "2027-03-01 04:00"),
        ("2027-03-01T09:00+01:00", "2027-03-01 03:00"),
        ("2027-03-01 09:00:00 +0100", "2027-03-01 03:00"),
        ("2027-03-01 09:00 UTC", "2027-03-01 04:00"),
        ("2027/3/1 09:00", "2027-03-01 09:00"),
        ("25.03.2027 18:00", "2027-03-25 18:00"),
        ("03/25/2027", "2027-03-25 00:00"),
        ("March 5", "2027-03-05 00:00"),
        ("the 5th of March", "2027-03-05 00:00"),
        ("8 jan 23:00", "2027-01-08 23:00"),
        ("Jan 3rd at 9am", "2028-01-03 09:00"),
        ("Sat 9 Jan 02:00", "2027-01-09 02:00"),
        ("March 5, 2028, 6pm", "2028-03-05 18:00"),
        ("next week", "2027-01-15 00:00"),
        ("in 2 months", "2027-03-08 00:00"),
        ("6.03pm", "2027-01-09 18:03"),
        ("tomorrow 18.30", "2027-01-09 18:30"),
        ("half past six", "2027-01-09 06:30"),
        ("a quarter to 7pm", "2027-01-09 18:45"),
        ("9 o\u2019clock", "2027-01-09 09:00"),
        ("12 noon", "2027-01-09 12:00"),
        ("tonight at 11", "2027-01-08 23:00"),
        ("tonight at 1", "2027-01-09 01:00"),
        ("tomorrow morning", "2027-01-09 09:00"),
        ("tomorrow night", "2027-01-10 02:00"),
        ("monday 8 in the evening", "2027-01-11 20:00"),
        ("the day after tomorrow", "2027-01-10 00:00"),
        ("this weekend", "2027-01-09 00:00"),
        ("next week tuesday at 10", "2027-01-12 10:00"),
        ("a week from monday", "2027-01-18 00:00"),
        ("3 days from now at 9", "2027-01-11 09:00"),
        ("in half an hour", "2027-01-08 21:20"),
        ("in forty five minutes", "2027-01-08 21:35"),
        ("an hour and a half", "2027-01-08 22:20"),
        ("next April 1", "2027-04-01 00:00"),
        ("next Jan 8", "2028-01-08 00:00"),
        ("Sept. 5th, 2027", "2027-09-05 00:00"),
        ("feb 29", "2028-02-29 00:00"),
        ("2 pm on the 7th", "2027-02-07 14:00"),
        ("the end of next month", "2027-02-28 00:00"),
        ("Mon, 11 Jan 2027 09:00:00 GMT", "2027-01-11 04:00"),
        ("tomorrow 9am america/los_angeles", "2027-01-09 12:00"),
    ],
)
def test_a_time_is_read_as_it_was_meant(text, expected):
    assert parse_due(text, FRIDAY_EVENING) == at(expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("tomorow 9am", "is it 'tomorrow'"),
        ("firday", "is it 'friday'"),
        ("in 2 huors", "is it 'hours'"),
        ("01/02/2027", "ambiguous"),
        ("1.2.27 09:00", "ambiguous"),
        ("9", "needs a unit"),
        ("25:00", "not a time of day"),
        ("13pm", "not a time of day"),
        ("last friday", "in the past"),
        ("9am and 5pm", "several times"),
        ("9am Mars/Olympus", "no time zone"),
        pytest.param("in 2h " * 2_000_000, "limit of 200 characters", id="10 MB"),
        ("2027-02-30", "day"),
        ("feb 30", "no such date"),
        ("march", "one day"),
        ("2 weeks of march", "one day"),
        ("monday 9 jan", "Saturday"),
        ("9am EST", "'est'"),
        ("-2h", "Cannot read"),
        ("in 99999999999999999999w", "Cannot read"),
    ],
)
def test_an_unclear_time_is_refused_with_its_cause(text, cause):
    with pytest.raises(Invalid, match=cause):
        parse_due(text, FRIDAY_EVENING)


@pytest.mark.parametrize(
    ("text", "now", "expected"),
    [
        ("tonight", "2027-01-09 01:00", "2027-01-09 02:00"),
        ("tonight", "2027-03-13 22:00", "2027-03-14 03:00"),
        ("tomorrow 9am", "2027-03-13 09:00", "2027-03-14 09:00"),
        ("in 24h", "2027-03-13 09:00", "2027-03-14 10:00"),
        ("1 jan 18:00", "2027-01-01 09:00", "2027-01-01 18:00"),
    ],
)
def test_times_follow_the_wall_clock_and_durations_do_not(text, now, expected):
    assert parse_due(text, at(now)) == at(expected)


def test_a_description_gives_the_moment_and_the_distance():
    assert describe(at("2027-01-09 02:00"), FRIDAY_EVENING) == "Sat 9 Jan 02:00 (in 5h 10m)"
    assert describe(at("2026-12-31 20:50"), FRIDAY_EVENING) == "Thu 31 Dec 2026 20:50 (8d ago)"
    assert describe(FRIDAY_EVENING, FRIDAY_EVENING) == "Fri 8 Jan 20:50 (now)"


def test_a_span_has_at_most_two_units():
    seconds = [-1, 45, 90, 3599.9, 7199, 18600, 93600]
    assert list(map(span, seconds)) == ["0s", "45s", "1m 30s", "1h", "2h", "5h 10m", "1d 2h"]


@pytest.mark.parametrize(
    ("text", "zone", "expected"),
    [
        ("tomorrow 9am", "America/Los_Angeles", "2027-01-09T09:00-08:00"),
        ("tomorrow 9am", "Asia/Kolkata", "2027-01-10T09:00+05:30"),  # it is Saturday there already
        ("2027-03-01T09:00", "Europe/Paris", "2027-03-01T09:00+01:00"),
        ("2027-03-01T09:00Z", "Europe/Paris", "2027-03-01T09:00Z"),
        ("tonight", "europe/paris", "2027-01-10T02:00+01:00"),
    ],
)
def test_a_time_is_read_in_the_zone_of_whoever_typed_it(text, zone, expected):
    assert parse_due(text, FRIDAY_EVENING, zone) == datetime.fromisoformat(expected).timestamp()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("yesterday 18:00", "2027-01-07 18:00"),
        ("Yesterday at 9", "2027-01-07 09:00"),
        ("18:00", "2027-01-08 18:00"),
        ("11pm", "2027-01-07 23:00"),
        ("2h ago", "2027-01-08 18:50"),
        ("3 days", "2027-01-05 20:50"),
        ("last monday", "2027-01-04 00:00"),
        ("friday 22:00", "2027-01-01 22:00"),
        ("24 December", "2026-12-24 00:00"),
        ("8 jan", "2027-01-08 00:00"),
        ("last night at 11", "2027-01-07 23:00"),
        ("this morning", "2027-01-08 09:00"),
        ("last week", "2027-01-01 00:00"),
        ("2 months ago", "2026-11-08 00:00"),
    ],
)
def test_a_time_in_the_past_is_the_latest_such(text, expected):
    assert parse_past(text, FRIDAY_EVENING) == at(expected)


def test_a_time_that_must_be_past_cannot_be_ahead():
    with pytest.raises(Invalid, match="still to come"):
        parse_past("tomorrow", FRIDAY_EVENING)
