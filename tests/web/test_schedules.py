"""Due times and repeats for a user in Los Angeles, whose server is in UTC."""

import re
import time
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from sparetime.model.hold import HoldKind
from sparetime.scheduling.admission import Offer
from sparetime.scheduling.clock_jumps import mend_clock_jump

ZONE = "America/Los_Angeles"
YEAR = 365 * 86400


def at(day_and_time):
    """In January 2027, whose 18th is a Monday."""
    return datetime.fromisoformat(f"2027-01-{day_and_time}").replace(tzinfo=ZoneInfo(ZONE)).timestamp()


@pytest.fixture(autouse=True)
def sunday_evening(clock):
    """On the server's clock it is Monday already."""
    clock.now = at("17 20:00")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "UTC")
        time.tzset()
        yield
    time.tzset()


@pytest.fixture
def weekdays(api, notes):
    return api.add(notes, every="weekdays at 9", zone=ZONE, start="now")["id"]


def edit(api, id, **changes):
    return api.call("PATCH", f"/api/tasks/{id}", {"zone": ZONE, **changes})


def calendar(api, until="23 00:00"):
    return api.get("/api/calendar", start=at("17 00:00"), end=at(until), zone=ZONE)["occurrences"]


def week(api, clock):
    """The times in the calendar, having checked that the queue starts a task at each, and at no other."""
    shown, started = [each["at"] for each in calendar(api)], []
    while (due := api.queue.store.line.next_release()) < at("23 00:00"):
        clock.now = due
        while run := api.queue.admission.admit(Offer("runner")):
            api.queue.store.runs.end(run.id, "finish", None)
            started.append(due)
    assert started == shown
    return [f"{datetime.fromtimestamp(each, ZoneInfo(ZONE)):%a %H}" for each in shown]


def test_words_are_read_in_the_callers_zone_and_echoed(api, notes):
    once = api.add(notes, due="tomorrow 9am", zone=ZONE, start="now")
    assert (once["due_at"], once["zone"]) == (at("18 09:00"), None)
    assert once["waiting_for"] == "Its due time, 2027-01-18T17:00:00Z."
    assert "Mon 18 Jan 17:00 (in 13h)" in api.queue.listing.waiting_for(api.queue.store.tasks.get(once["id"]))
    assert api.add(notes, run_policy="tonight", zone=ZONE)["due_at"] == at("18 02:00")

    echo = api.get("/api/schedule", every="at 9am every weekday", zone=ZONE)
    assert echo.pop("next") == [at("18 09:00"), at("19 09:00"), at("20 09:00")]
    assert (echo["repeat"], echo["zone"]) == ("At 09:00 on Monday through Friday", ZONE)
    series = api.add(notes, every="at 9am every weekday", zone=ZONE)
    assert echo.items() <= series.items()
    assert edit(api, series["id"], title="Edited abroad", zone="Asia/Tokyo")["zone"] == ZONE
    assert "'tomorrow'" in api.get("/api/schedule", 422, due="tomorow")["detail"]
    assert "no time zone" in api.get("/api/schedule", 422, zone="../../etc/passwd")["detail"]


def test_the_logs_day_and_a_holds_end_are_the_readers(api, notes, clock):
    clock.now = at("17 15:00")
    api.add(notes, "Sunday in both zones")
    clock.now = at("17 20:00")
    api.queue.store.holds.place(HoldKind.LIMIT, api.queue.machine.site, "Spent.", until=at("17 23:00"))

    def texts(**query):
        return [line["text"] for line in api.get("/api/logs", **query)["lines"]]

    held = "hold: Spent. The hold ends 2027-01-18T07:00:00Z."
    assert texts() == texts(date="2027-01-18") == [held]
    assert texts(zone=ZONE) == texts(zone=ZONE, date="2027-01-17") == ["add: Sunday in both zones", held]
    assert not re.search(r"Jan \d\d:\d\d", str(api.get("/api/status")))


def test_moving_or_skipping_later_occurrences_leaves_the_others(api, weekdays, clock):
    move = f"/api/tasks/{weekdays}/occurrence"
    moved = api.post(move, {"at": at("21 09:00"), "to": "thursday 3pm", "zone": ZONE})
    assert (moved["due_at"], moved["every"]) == (at("21 15:00"), None)
    api.post(move, {"at": at("19 09:00"), "to": None})
    api.post(move, {"at": at("21 09:00"), "to": None}, 409)
    api.post(move, {"at": at("20 09:30"), "to": None}, 409)
    assert week(api, clock) == ["Mon 09", "Wed 09", "Thu 15", "Fri 09"]


@pytest.mark.parametrize(
    ("due", "expected"),
    [
        ("monday 7am", ["Mon 07", "Tue 09", "Wed 09", "Thu 09", "Fri 09"]),
        ("thursday 3pm", ["Tue 09", "Wed 09", "Thu 09", "Thu 15", "Fri 09"]),
    ],
)
def test_a_new_due_time_moves_only_the_booked_occurrence(api, weekdays, clock, due, expected):
    edit(api, weekdays, due=due)
    assert week(api, clock) == expected


def test_skipping_the_booked_occurrence_books_the_next(api, weekdays, clock):
    assert api.post(f"/api/tasks/{weekdays}/occurrence", {"at": at("18 09:00"), "to": None})["id"] == weekdays
    assert week(api, clock) == ["Tue 09", "Wed 09", "Thu 09", "Fri 09"]


def test_a_new_repeat_keeps_a_chosen_first_time(api, notes, weekdays):
    assert edit(api, weekdays, every="day at 10pm")["due_at"] == at("17 22:00")
    chosen = api.add(notes, due="friday 8am", zone=ZONE)["id"]
    for every in ("day at 9", "hour at :30", "day at 8"):
        assert edit(api, chosen, every=every)["not_before"] == at("22 08:00")
    assert edit(api, chosen, every="day at 6")["not_before"] == at("23 06:00")


def test_a_task_started_early_stands_at_its_start_and_its_series_keeps_its_times(api, weekdays, clock):
    api.post(f"/api/tasks/{weekdays}/start")
    api.queue.admission.admit(Offer("runner"))
    shown = [(each["at"], each["state"]) for each in calendar(api, until="19 00:00")]
    assert shown == [(clock.now, "running"), (at("18 09:00"), "pending")]


def test_a_frequent_repeat_is_folded_and_crowds_out_nothing(api, notes):
    api.add(notes, "Restless", every="minute", zone=ZONE)
    api.add(notes, "Late", due=at("30 12:00"))
    found = calendar(api, until="31 00:00")
    folded = [each["at"] for each in found if each["folded"]]
    assert folded == [at("17 20:02"), *(at(f"{day} 00:00") for day in range(18, 31))]
    assert found[-1]["title"] == "Late"


def test_what_was_booked_while_the_clock_was_ahead_comes_back(api, notes, weekdays, clock):
    queue = api.queue
    clock.now += YEAR
    queue.store.runs.end(queue.admission.admit(Offer("runner")).id, "finish", None)
    chosen, backing_off = api.add(notes, due="2028-06-01"), api.add(notes)["id"]
    queue.store.tasks.update(int(backing_off), not_before=clock.now + 20)
    queue.store.holds.place(HoldKind.BACKOFF, queue.machine.site, "Runs fail.", until=clock.now + 20)
    mend_clock_jump(queue.store)
    assert queue.store.holds.on(queue.machine.site)

    clock.now -= YEAR
    mend_clock_jump(queue.store)
    assert api.get(f"/api/tasks/{backing_off}")["not_before"] is None
    assert api.get(f"/api/tasks/{chosen['id']}")["due_at"] == chosen["due_at"]
    assert not queue.store.holds.on(queue.machine.site)
    assert [each["at"] for each in calendar(api) if each["every"]][:2] == [at("18 09:00"), at("19 09:00")]


def test_the_command_line_echoes_a_repeat_and_moves_one_occurrence(world):
    world.env["TZ"] = ZONE
    said = world.cli(
        "add", world.folder(), "Tidy", "--due", "2099-01-05 7am", "--every", "7am every weekday"
    ).stdout
    assert f"repeats: At 07:00 on Monday through Friday, in {ZONE}" in said
    said = world.cli("reschedule", 1, "2099-01-08", "--to", "2099-01-08 6.03pm").stdout
    assert re.search(r"of Thu 8 Jan 2099 07:00 .* is now task 2, due Thu 8 Jan 2099 18:03", said)
    assert "Fri 9 Jan 2099 07:00" in world.cli("reschedule", 1, "2099-01-08", "--skip").stdout
    assert "Only this occurrence" in world.cli("edit", 1, "--due", "2099-01-05 6am").stdout

    world.cli("export", world.root / "out")
    world.env |= {"TZ": "UTC", "SPARETIME_HOME": str(world.root / "elsewhere")}
    world.cli("import", world.root / "out")
    assert [world.json("show", id)["zone"] for id in (1, 2, 3)] == [None, None, ZONE]
    assert "Mon 12 Jan 2099 15:00" in world.cli("reschedule", 3, "2099-01-08", "--skip").stdout
