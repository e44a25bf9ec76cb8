import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import harvest
from benchmarks.personas import TUNING
from benchmarks.simulator import RunUntilLimit, live, score
from sparetime.capacity.last_hour import LastHour
from sparetime.capacity.policy import Forecasting
from sparetime.capacity.windows import DAY, HOUR, MINUTE, WEEK, Reading, Window

NOW = 1798416000
quick = settings(derandomize=True, max_examples=60, deadline=None, database=None)
both = pytest.mark.parametrize("kind", [Forecasting, LastHour])


def shown(policy, five_hour, seven_day, *, window_left=HOUR, week_left=3 * HOUR, now=NOW, agents=0):
    """The policy after a reading. The time left is counted from NOW."""
    window = Window(five_hour, window_left and NOW + window_left)
    reading = Reading(now, window, Window(seven_day, NOW + week_left))
    policy.observe(reading, agent_seconds=agents, user_active=False)
    return policy


def restored(policy):
    copy = type(policy)()
    copy.restore(json.loads(json.dumps(policy.state(), allow_nan=False)))
    return copy


@pytest.mark.parametrize("window_left", [None, 10 * MINUTE, 2 * HOUR, 5 * HOUR])
@pytest.mark.parametrize("week_left", [HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR])
def test_a_quiet_plan_near_its_weekly_reset_runs_on_day_one_at_any_hour(window_left, week_left):
    for now in range(NOW, NOW + WEEK, 7 * HOUR):
        window = Window(0.1, now + window_left) if window_left else Window(0.0, None)
        policy = Forecasting()
        policy.observe(Reading(now, window, Window(0.1, now + week_left)), agent_seconds=0, user_active=False)
        assert policy.decide(now, 1).slots == 1


def test_a_nearly_spent_week_is_kept_for_the_user():
    policy = shown(Forecasting(), 0.0, 0.95, window_left=None, week_left=3 * DAY)
    decision = policy.decide(NOW, 4)
    assert decision.slots == 0
    assert decision.reason == "The 5% left of the week is kept for you."


def test_work_is_expected_to_start_as_the_weekly_reserve_runs_down():
    policy = shown(Forecasting(), 0.0, 0.3, window_left=None, week_left=4 * DAY)
    assert policy.decide(NOW, 2).slots == 0
    assert NOW + HOUR < policy.expected_start(NOW, 2) < NOW + 4 * DAY


def test_work_is_expected_to_start_when_a_full_five_hour_window_resets():
    policy = shown(Forecasting(), 0.96, 0.2, week_left=6 * HOUR)
    assert "five-hour" in policy.decide(NOW, 1).reason
    assert policy.expected_start(NOW, 1) == NOW + HOUR


def test_it_steps_aside_for_the_user_and_comes_back():
    policy = shown(Forecasting(), 0.1, 0.1)
    decision = policy.decide(NOW, 2, running=2, last_user_activity=NOW - MINUTE)
    assert (decision.slots, decision.reason) == (0, "You are using Claude, so spare work steps aside.")
    back = policy.expected_start(NOW, 2, last_user_activity=NOW - MINUTE)
    assert NOW < back < NOW + 30 * MINUTE
    assert policy.decide(back, 2, last_user_activity=NOW - MINUTE).slots > 0


def test_use_that_no_agent_explains_makes_it_step_aside():
    policy = shown(shown(Forecasting(), 0.1, 0.1), 0.13, 0.1, now=NOW + 10 * MINUTE)
    assert "steps aside" in policy.decide(NOW + 10 * MINUTE, 2).reason


def test_more_slots_are_used_as_a_reset_nears():
    def slots(week_left):
        return shown(Forecasting(), 0.0, 0.1, window_left=None, week_left=week_left).decide(NOW, 4).slots

    assert 0 < slots(DAY) < slots(30 * MINUTE)


def test_runs_do_not_flap_at_the_edge_of_the_reserve():
    policy, used, running, changes = Forecasting(), 0.0, 0, 0
    for now in range(NOW, NOW + 4 * HOUR, 5):
        used += running * 0.5 * 5 / HOUR
        percent = int(used * 100)
        times = {"window_left": 5 * HOUR, "week_left": DAY, "now": now}
        shown(policy, percent / 100, 0.1 + percent // 8 / 100, agents=running * 5, **times)
        slots = policy.decide(now, 4, running=running).slots
        changes += slots != running
        running = slots
    assert used > 0.3
    assert changes <= 16


@both
def test_the_extra_reserve_is_kept(kind):
    assert shown(kind(), 0.1, 0.6).decide(NOW, 1).slots == 1
    decision = shown(kind(extra_reserve=0.4), 0.1, 0.6).decide(NOW, 1)
    assert decision.slots == 0
    assert min(decision.reserve_five_hour, decision.reserve_seven_day) >= 0.4


@both
@pytest.mark.parametrize("missing", ["five_hour", "seven_day"])
def test_an_unknown_window_gives_no_slots(kind, missing):
    policy = kind()
    assert "unknown" in policy.decide(NOW, 1).reason
    reading = Reading(NOW, Window(0.1, NOW + HOUR), Window(0.1, NOW + HOUR))._replace(**{missing: None})
    policy.observe(reading, agent_seconds=0, user_active=False)
    decision = policy.decide(NOW, 1)
    assert decision.slots == 0
    assert "unknown" in decision.reason
    assert policy.expected_start(NOW, 1) is None


@both
@pytest.mark.parametrize(
    ("times", "fresh_for"),
    [({}, 30 * MINUTE), ({"window_left": 600}, 599), ({"week_left": 600}, 599)],
)
def test_a_reading_expires_by_age_and_at_either_reset(kind, times, fresh_for):
    policy = shown(kind(), 0.1, 0.1, **times)
    assert policy.decide(NOW + fresh_for, 1).slots == 1
    decision = policy.decide(NOW + fresh_for + 1, 1)
    assert decision.slots == 0
    assert "stale" in decision.reason


def test_a_run_carries_on_across_a_five_hour_reset_until_it_can_read_the_new_window():
    policy = shown(Forecasting(), 0.1, 0.1, window_left=MINUTE)
    assert policy.decide(NOW + MINUTE + 5, 4, running=1).slots == 1
    assert policy.decide(NOW + 10 * MINUTE, 4, running=1).slots == 0


@pytest.mark.parametrize(
    ("used", "window_left", "slots"),
    [(0.7, 69 * MINUTE, 2), (0.71, 69 * MINUTE, 0), (0.1, 71 * MINUTE, 0), (0.0, None, 0)],
)
def test_last_hour_burns_only_the_end_of_a_window_with_plenty_left(used, window_left, slots):
    assert shown(LastHour(), used, 0.5, window_left=window_left).decide(NOW, 2).slots == slots


def test_last_hour_burns_on_past_its_threshold_and_a_restart_but_not_to_the_limit():
    policy = shown(LastHour(), 0.7, 0.5, window_left=75 * MINUTE)
    assert policy.expected_start(NOW, 1) == NOW + 5 * MINUTE
    for minutes, used, slots in ((6, 0.72, 1), (30, 0.9, 1), (40, 0.96, 0)):
        now = NOW + minutes * MINUTE
        policy = shown(restored(policy), used, 0.5, window_left=75 * MINUTE, now=now, agents=60)
        assert policy.decide(now, 1).slots == slots


def window(longest):
    return st.none() | st.tuples(st.integers(0, 110), st.none() | st.integers(-MINUTE, longest))


gaps = st.sampled_from([-5, 0, 1, 5, 5 * MINUTE, 20 * MINUTE, 3 * HOUR, 2 * DAY, 40 * DAY])
histories = st.lists(
    st.tuples(gaps, window(5 * HOUR), window(WEEK), st.integers(0, 4), st.booleans(), st.booleans()),
    max_size=25,
)


def replay(policy, history):
    """Feeds arbitrary readings, some of the same windows as the last. Returns the final time."""
    now, resets = NOW, [None, None]
    for gap, *drawn, agents, active, same_windows in history:
        now += gap
        if not same_windows:
            resets = [each and each[1] and now + each[1] for each in drawn]
        windows = [each and Window(each[0] / 100, reset) for each, reset in zip(drawn, resets, strict=True)]
        split = policy.observe(Reading(now, *windows), agent_seconds=agents * max(0, gap), user_active=active)
        assert split.user >= 0
        assert split.agents >= 0
    return now + 5 * len(history)


@both
@quick
@given(histories, st.integers(0, 100), st.integers(0, 100), st.integers(0, 8), st.integers(0, 8))
def test_slots_are_only_given_above_both_reserves(kind, history, five_hour, seven_day, most, running):
    policy = kind()
    now = replay(policy, history)
    reading = Reading(now, Window(five_hour / 100, now + HOUR), Window(seven_day / 100, now + 9 * HOUR))
    policy.observe(reading, agent_seconds=0, user_active=False)
    decision = policy.decide(now + 25 * MINUTE, most, running=running)
    assert 0 <= decision.slots <= most
    assert 0 < decision.reserve_five_hour <= 1
    assert 0 < decision.reserve_seven_day <= 1
    assert decision.reason.endswith(".")
    if decision.slots:
        assert five_hour / 100 < min(0.95, 1 - decision.reserve_five_hour)
        assert seven_day / 100 < min(0.99, 1 - decision.reserve_seven_day)


@both
@quick
@given(histories)
def test_a_restored_policy_decides_the_same_and_asking_changes_nothing(kind, history):
    policy = kind()
    now = replay(policy, history)
    copy, before = restored(policy), policy.state()
    assert copy.decide(now, 4) == policy.decide(now, 4)
    assert copy.expected_start(now, 4) == policy.expected_start(now, 4)
    assert copy.forecast(now) == policy.forecast(now)
    assert policy.state() == before
    assert len(json.dumps(before)) < 6000


@quick
@given(histories, st.floats(0, 1))
def test_an_extra_reserve_never_starts_work_that_would_have_waited(history, extra):
    plain, careful = Forecasting(), Forecasting(extra_reserve=extra)
    now = replay(plain, history)
    replay(careful, history)
    assert bool(careful.decide(now, 4).slots) <= bool(plain.decide(now, 4).slots)


def test_restarts_change_nothing_in_a_simulated_week():
    class Restarting(harvest.Simulated):
        def slots(self, view):
            if view.now % (35 * MINUTE) == 0:
                self.production = restored(self.production)
            return super().slots(view)

    steady = live(harvest.policy(), TUNING["office"], seed=1, weeks=1)
    assert steady.work > 0
    assert live(Restarting(Forecasting()), TUNING["office"], seed=1, weeks=1) == steady


def test_a_simulated_office_worker_loses_nothing_while_most_spare_capacity_is_used():
    result = score(harvest.policy, TUNING["office"], range(2), weeks=6)
    assert result.harvest > 0.8
    assert result.harm <= 0.0025
    assert score(RunUntilLimit, TUNING["office"], range(2), weeks=6).harm > 0.5
