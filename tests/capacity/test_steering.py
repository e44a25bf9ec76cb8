"""What the user is told of tonight, and what `spend` and `--by` change."""

import pytest

from sparetime.capacity.windows import DAY, HOUR, MINUTE, WEEK, week
from sparetime.errors import Invalid
from sparetime.model.transitions import Transition
from sparetime.times import describe


def test_three_small_tasks_run_where_a_long_backlog_waits(any_account, clock):
    account = any_account
    account.office_hours()
    account.learn()
    clock.now -= DAY  # so that the first night is over
    account.read(0.0)
    clock.now += DAY
    account.read(0.1)
    account.add(3)
    assert account.status()["tonight"]["summary"].startswith("3 of 3 tasks by 07:00, about 5% of your week")
    assert not account.queue.capacity.would_expire(str(account.world.folder()))

    account.add(120)
    status = account.status()
    assert (status["state"], status["tonight"]["done"], status["tonight"]["tasks"]) == ("chilling", 0, 123)
    assert "while the queue is long" in status["reason"]
    assert clock.now + DAY < status["next_start"] < account.reset

    clock.now = status["next_start"] + 6 * HOUR
    account.read(0.1)
    assert account.admit()
    assert account.queue.capacity.would_expire(str(account.world.folder()))


def test_tonights_tasks_add_nothing_to_the_reserve_until_they_have_waited_a_night(any_account, clock):
    def for_backlog():
        account.read(0.1)
        return account.queue.capacity.planner().decision.reserves["seven_day"].for_backlog

    account = any_account
    account.office_hours()
    account.learn()
    account.read(0.1)
    clock.now += DAY  # so that the first night is over
    account.add(2)
    account.add(2, due="in 5h")
    assert for_backlog() == 0
    clock.now += 11 * HOUR
    two_late = for_backlog()
    clock.now += 5 * HOUR
    assert for_backlog() == pytest.approx(2 * two_late, rel=0.2)
    assert two_late > 0.05


@pytest.mark.parametrize(("a_day", "runs"), [(0.09, True), (0.14, False)])
def test_a_user_whose_busy_week_nears_the_limit_is_kept_more_and_told_so(account, clock, a_day, runs):
    account.office_hours()
    account.learn()
    clock.now -= DAY  # Sunday evening, when this week began
    account.read(0.0)
    clock.now += DAY
    account.read(a_day)
    account.add()
    tonight = account.status()["tonight"]
    assert (bool(account.admit()), tonight["done"]) == (runs, runs)
    assert ("busier weeks come near the limit" in tonight["why"]) != runs


def test_estimates_come_from_the_projects_own_tasks(any_account):
    account = any_account
    for folder, usd in (("small", 0.5), ("large", 12)) * 4:
        account.add(folder=folder, start="now")
        account.end(account.admit(), usd)
    small, large, other = (
        account.queue.capacity.estimate([(str(account.world.folder(name)), None)] * 10)
        for name in ("small", "large", "other")
    )
    assert (small.usd < 10, 55 < other.usd < 70, large.usd > 110) == (True, True, True)
    assert str(large) == "about $118 at API prices"


def test_an_expected_start_is_the_real_one_past_a_due_time_or_a_limit(account, clock):
    account.reset = clock.now + 4 * DAY
    account.read(0.45, short=1.0)
    due, ready = account.add(due="tonight"), account.add()
    child = account.add(depends_on=[str(ready)])
    expected = account.queue.capacity.planner().projection

    assert clock.now + DAY < expected.start_of(ready) < account.reset
    assert expected.start_of(child) >= expected.finishes(account.reset + DAY)[ready]
    assert account.status()["next_start"] == expected.start_of(ready)
    assert account.waiting_for(due) == (
        "Its due time, Tue 19 Jan 02:00 (in 4h). Then spare capacity. "
        f"Expected to start {describe(expected.start_of(due), clock.now)}."
    )
    assert account.waiting_for(ready).endswith(
        f"Expected to start {describe(expected.start_of(ready), clock.now)}."
    )


def test_spend_takes_that_much_of_the_reserve_until_the_morning(account, clock):
    account.read(0.6)
    account.add(20)
    assert not account.admit()

    account.queue.capacity.spend(15)
    assert account.status()["tonight"]["cost"]["share"] == pytest.approx(0.15, abs=0.04)
    run, used = account.admit(), 60
    while not account.queue.admission.reason_to_pause(run, None):
        clock.now, used = clock.now + MINUTE, used + 1
        account.read(used / 100, source="run", usd=1.25)
    assert used == 75
    account.end(run, transition=Transition.PAUSE)

    account.queue.capacity.spend(5)
    assert account.status()["state"] == "burning"
    clock.now = account.status()["allowance"]["until"]
    account.read(0.75)
    assert (clock.now % DAY, account.status()["allowance"], account.admit()) == (7 * HOUR, None, None)

    for percent, until in ((0.15, None), (101, None), (float("nan"), None), (5, clock.now - 1)):
        with pytest.raises(Invalid):
            account.queue.capacity.spend(percent, until)


def test_a_deadline_takes_from_the_reserve_only_when_it_would_be_missed(any_account, clock):
    account = any_account
    account.read(0.6)
    other, parent = account.add(), account.add()
    task = account.add(by="wednesday 9am", depends_on=[str(parent)])
    deadline, expected = (
        account.queue.store.tasks.get(task).finish_by,
        account.queue.capacity.planner().projection,
    )
    assert (
        deadline - 4 * HOUR
        < expected.start_of(parent)
        < expected.finishes(account.reset + DAY)[task]
        < deadline - HOUR
    )

    for clock.now, starts in (
        (expected.start_of(parent) - MINUTE, "spare"),
        (expected.start_of(parent), "now"),
    ):
        account.read(0.6)
        account.queue.capacity.keep_deadlines()
        assert [account.queue.store.tasks.get(id).start for id in (other, parent, task)] == [
            "spare",
            starts,
            starts,
        ]
    assert account.admit().task_id == parent


def test_a_deadline_does_not_wait_for_the_user_to_spend_the_last_of_the_week(account, clock):
    account.read(0.9)
    task = account.add(by="friday 9am")
    account.queue.capacity.keep_deadlines()
    assert not account.admit()
    account.transcript([(clock.now, 1)])
    account.learn()
    account.queue.capacity.keep_deadlines()
    assert account.admit().task_id == task
    for settings in ({"by": 5.0}, {"by": "in 1h", "due": "in 2h"}, {"by": "friday", "every": "daily"}):
        with pytest.raises(Invalid, match="deadline"):
            account.add(**settings)


def test_a_models_own_window_has_its_own_reserve(account):
    account.read(0.05, more=[week(0.8, account.reset, "fable")])
    fable, sonnet = account.add(model="fable"), account.add(model="sonnet")
    assert "this model's week is kept for you" in account.waiting_for(fable)
    assert (account.admit().task_id, account.admit()) == (sonnet, None)


def test_an_early_reset_lifts_its_holds_and_an_idle_terminal_does_not_bring_them_back(account, clock):
    account.read(1.0, more=[week(1.0, account.reset, "fable")])
    account.read(0.99, source="run")
    assert account.holds() == {("limit", ""), ("limit", "fable")}
    clock.now += HOUR
    account.read(0.02, source="probe")
    assert not account.read(1.0, source="statusline")
    assert (account.holds(), account.status()["seven_day"]["used"]) == (set(), 0.02)
    assert account.read(0.03, source="statusline")


def test_old_readings_are_thinned_and_keep_their_sums_and_what_expired(any_account, clock):
    account, start = any_account, clock.now
    account.reset = start + 90 * MINUTE
    for step in range(18):
        account.reset += WEEK * (clock.now >= account.reset)
        account.read((10 + step) / 100)
        clock.now += 10 * MINUTE
    used = sum(reading.by_user for reading in account.readings.since(0))
    assert account.readings.expired_since(start) == pytest.approx(0.82)
    assert account.queue.overview.digest(start)["week_expired_unused"] == pytest.approx(0.82)

    for age, kept in ((13 * DAY, 18), (3 * WEEK, 4), (9 * WEEK, 3)):
        clock.now = start + age
        account.readings.thin()
        history = account.readings.since(0)
        assert (len(history), sum(reading.by_user for reading in history)) == (kept, pytest.approx(used))
    assert account.readings.expired_since(start) == pytest.approx(0.82 + 0.73)
