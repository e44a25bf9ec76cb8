"""What a new queue knows of its user and plan: from transcripts, from readings, and from format 1."""

import json
import shutil

import pytest

from sparetime.capacity.windows import DAY, HOUR, MINUTE, WEEK
from sparetime.claude.transcripts.locations import project_name
from sparetime.claude.usage import from_event, from_request
from tests.store.released import empty_format_1


def test_a_stranger_gets_a_modest_first_night_and_is_told_that_it_is_a_guess(account):
    account.read(0.05)
    account.add(10)
    tonight = account.status()["tonight"]
    assert 1 <= tonight["done"] <= 3
    assert tonight["cost"]["share"] <= 0.125
    assert "guess" in tonight["why"]
    assert tonight["summary"].startswith(f"{tonight['done']} of 10 tasks by 07:00, about ")


def test_transcripts_give_the_habits_and_the_size_of_the_week_at_once(account, clock):
    account.office_hours(usd=4)  # $160 a week
    account.learn()
    account.reset = clock.now + 4 * DAY  # Friday evening, so one working day of this week has gone by
    account.read(0.06)

    usage = account.queue.overview.usage()
    assert usage["week_usd"] == pytest.approx(32 / 0.06, rel=0.25)
    assert usage["seven_day"]["usual"] == pytest.approx(4 * 0.06, rel=0.3)
    assert "you usually use 2" in usage["tonight"]["why"]
    assert "by Friday" in usage["tonight"]["why"]
    night, noon = usage["forecast"][4]["share"], usage["forecast"][14]["share"]
    assert noon > 10 * night
    assert [hour["start"] % DAY / HOUR for hour in usage["past"][-24:] if hour["you"] > 0.001] == [
        *range(9, 17)
    ]
    assert usage["history"][0]["by_user"] == 0


def test_a_weeks_earlier_use_is_not_dated_to_the_first_reading(account, clock):
    account.reset = clock.now + 2 * DAY
    account.read(0.5)
    past = account.queue.overview.usage()["past"]
    assert sum(hour["you"] for hour in past) == pytest.approx(0.5, abs=0.001)
    assert sum(hour["you"] for hour in past[-24:]) == pytest.approx(0.1, abs=0.01)


def test_each_reply_counts_once_however_it_is_saved_and_an_agents_never(account, clock):
    def spent():
        account.learn()
        return sum(account.readings.meter().ledger.user.values())

    path = account.transcript([(clock.now - 2 * HOUR, 1), (clock.now - HOUR, 2)])
    lines = path.read_bytes().splitlines()
    junk = [b"", b'{"usage": 1', b'\xff"usage"', b'{"message": {"usage": []}}', b'["usage"]']
    fork = path.with_name("fork.jsonl")
    fork.write_bytes(b"\xef\xbb\xbf" + b"\r\n".join([*lines, *junk, lines[0], b""]))
    shutil.copystat(path, fork)
    account.transcript([(clock.now - HOUR, 4)], f"-home-shop/{path.stem}/subagents", "agent-1")
    account.transcript([(clock.now - HOUR, 100)], project_name(account.queue.machine.home.workspace(9)))
    account.transcript([(clock.now + DAY, 100)])
    assert spent() == spent() == 7

    account.add(start="now")
    run = account.admit()
    session = account.queue.store.tasks.get(run.task_id).conversation.session_id
    account.transcript([(clock.now + 1, 100)], session=session)
    account.end(run)
    clock.now += HOUR
    account.transcript([(clock.now, 8)], session=session)  # the user has attached to it
    assert spent() == 15


def test_a_rise_that_no_agent_explains_is_the_user_on_another_device(account, clock):
    account.reset = clock.now + 6 * HOUR
    account.read(0.1, short=0.1)
    clock.now += 5 * MINUTE
    account.read(0.1, short=0.15)
    assert "steps aside" in account.status()["reason"]
    clock.now += 21 * MINUTE
    account.read(0.1, short=0.15)
    assert account.status()["state"] == "burning"


@pytest.mark.parametrize("cost", [0.05, 0.1, 0.2])
def test_dear_replies_are_the_agents_own_and_stop_short_of_the_limit(account, clock, cost):
    account.reset, short = clock.now + 6 * HOUR, 0.1
    account.read(0.1, short)
    account.add()
    run = account.admit()
    while not (pause := account.queue.admission.reason_to_pause(run, None)):
        clock.now, short = clock.now + 1, short + cost
        account.read(0.1 + (short - 0.1) / 8, short, "run", usd=cost * 10)
    assert (pause[0], "five-hour" in pause[1]) == ("capacity", True)
    assert short + cost < 1
    assert sum(reading.by_user for reading in account.readings.since(0)) == 0


def test_a_five_hour_meter_that_is_stuck_at_zero_stops_counting(account, clock):
    account.add(4)
    for step in range(12):
        clock.now += 15 * MINUTE
        account.read(step // 3 / 100, short=0.0, source="run", usd=3.6)
    assert account.readings.known().rates["five_hour"].agents < 0.001
    assert account.status()["week_usd"] == pytest.approx(1100, rel=0.25)


def test_windows_are_whatever_the_plan_reports_and_a_cached_reply_is_none():
    seen = {"utilization": 0.5, "resetsAt": 2e9}
    listed = {
        "five_hour": None,
        "seven_day": seen,
        "seven_day_overage_included": seen,
        "three_day": seen,
        "x": 1,
    }
    usage = from_event({"unifiedWindows": listed})
    assert [window.title for window in usage.windows] == ["weekly", "weekly Fable", "3-day"]

    limits = {"seven_day": {"utilization": 40, "resets_at": "2027-01-20T00:00:00Z"}}
    assert from_request(limits).windows == ()
    scoped = [{"display_name": "Fable", **limits["seven_day"]}]
    assert [window.model for window in from_request(limits | {"model_scoped": scoped}).windows] == [
        "",
        "fable",
    ]


def test_the_history_of_format_1_carries_over(any_world, clock, in_utc):
    db, used = empty_format_1(any_world), 0.3
    with db.write():
        for hours_ago in range(21 * 24, -1, -1):
            at = clock.now - hours_ago * HOUR
            reset = at + (clock.now + 3 * DAY - at - 1) % WEEK + 1
            rise = 0.005 * (9 < at % DAY / HOUR <= 17)
            used = 0 if reset - at == WEEK else used + rise
            windows = {"seven_day": used, "seven_day_reset": reset, "five_hour": 0.0}
            models = json.dumps({"opus": [0.2, reset]})
            db.insert(
                "readings",
                login="default",
                at=at,
                source="usage",
                by_user=rise,
                by_agents=0,
                models=models,
                **windows,
            )
        db.upsert("memos", "name", name="policy:default", value='{"version": 4}')

    usage = any_world.queue(clock).overview.usage(30)

    assert (len(usage["history"]), usage["models"]["opus"]["used"]) == (21 * 24 + 1, 0.2)
    assert usage["seven_day"]["usual"] == pytest.approx(3 * 0.04, rel=0.35)
    assert "guess" not in usage["tonight"]["why"]
    assert usage["forecast"][14]["share"] > 3 * usage["forecast"][4]["share"]
