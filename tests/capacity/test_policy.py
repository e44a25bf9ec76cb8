"""Properties of the pure policies, and their behaviour in a simulated life."""

import json
from math import inf

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.harvest import policy as production
from benchmarks.personas import HELD_OUT
from benchmarks.simulator import PLANS, User, score
from sparetime.capacity.estimates import FIRST_GUESS, Cost, estimate
from sparetime.capacity.habits import Habits
from sparetime.capacity.last_hour import LastHour
from sparetime.capacity.meter import Meter
from sparetime.capacity.policy import Forecasting, Work
from sparetime.capacity.projection import HORIZON, Job, Projection, Terms, work_of
from sparetime.capacity.windows import DAY, FIVE_HOURS, HOUR, MINUTE, WEEK, Reading, five_hour, week

NOW = 1_800_000_000.0
ONE_TASK = Work(5, 5, 14, slots=2)

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)
shares = st.integers(0, 105).map(lambda percent: percent / 100)
policies = st.sampled_from([Forecasting, LastHour])
works = st.builds(
    Work,
    usd=st.floats(0, 5000),
    next_usd=st.floats(0, 50),
    usd_per_hour=st.floats(0, 100),
    slots=st.integers(1, 8),
    running=st.integers(0, 2),
    begun=st.booleans(),
    recent_usd=st.floats(0, 100),
)


@st.composite
def meters(draw):
    """Any plan's shape, after any spending and any readings, however they contradict each other."""
    meter, shape = Meter(), draw(st.sets(st.sampled_from(["short", "fable"])))
    meter.user_spent(draw(st.lists(st.tuples(st.floats(NOW - 30 * DAY, NOW), st.floats(0, 50)), max_size=20)))
    reset = NOW + draw(st.floats(MINUTE, WEEK))
    for at in [*sorted(draw(st.lists(st.floats(NOW - 9 * DAY, NOW), max_size=6))), NOW]:
        windows = [week(draw(shares), reset if reset - at <= WEEK else reset - WEEK)]
        if "short" in shape:
            windows.append(five_hour(draw(shares), at + draw(st.floats(MINUTE, FIVE_HOURS))))
        if "fable" in shape:
            windows.append(week(draw(shares), reset, "fable"))
        meter.agents_spent(at, draw(st.floats(0, 20)))
        meter.record(Reading(at, tuple(windows)), agents_busy=draw(st.booleans()))
    return meter


def after_one_reading(*windows):
    meter = Meter()
    meter.record(Reading(NOW, windows))
    return meter.knowledge(NOW)


@quick
@given(policies, meters(), works, st.floats(0, 1))
def test_slots_are_given_only_above_every_reserve_whatever_is_allowed(kind, meter, work, allowance):
    known = meter.knowledge(NOW)
    for each in (work, work._replace(allowance=allowance)):
        decision = kind()(known, each, NOW)
        assert 0 <= decision.slots <= work.slots
        for window in known.windows:
            kept = decision.reserves[window.name].share
            assert 0 < kept <= 1 or kind is LastHour
            if window.used + kept >= 1:
                assert window.model in decision.models_kept if window.model else not decision.slots


@quick
@given(meters(), works, st.floats(0, 1), st.floats(0, 5000))
def test_an_extra_reserve_or_more_waiting_work_never_starts_what_would_have_waited(meter, work, extra, more):
    known = meter.knowledge(NOW)
    slots = Forecasting()(known, work, NOW).slots
    assert Forecasting(extra)(known, work, NOW).slots <= slots
    for usd in (work.usd + more, inf):
        assert Forecasting()(known, work._replace(usd=usd), NOW).slots <= slots
    assert Forecasting()(known, work._replace(recent_usd=0), NOW).slots <= slots


@quick
@given(meters(), works)
def test_new_work_always_leaves_the_user_their_usual_use_of_the_week(meter, work):
    known = meter.knowledge(NOW)
    new = work._replace(running=0, begun=False, allowance=0)
    reserve = Forecasting()(known, new, NOW).reserves["seven_day"]
    assert reserve.share >= min(1, reserve.usual) - 1e-9


@quick
@given(policies, meters(), works)
def test_a_stored_meter_decides_the_same_and_a_stale_one_gives_no_slots(kind, meter, work):
    known = meter.knowledge(NOW)
    restored = Meter.restored(json.loads(json.dumps(meter.state()))).knowledge(NOW)
    assert kind()(restored, work, NOW)[:2] == kind()(known, work, NOW)[:2]
    assert kind()(known, work, NOW + 31 * MINUTE)[:2] == (
        0,
        "Plan usage is unknown: the last reading is stale.",
    )


@quick
@given(
    policies,
    meters(),
    st.lists(st.tuples(st.floats(0.01, 30), st.floats(5, 2 * HOUR)), min_size=1, max_size=5),
)
def test_a_projection_starts_now_only_what_the_policy_would_and_keeps_a_chain_in_order(kind, meter, costs):
    known, terms = meter.knowledge(NOW), Terms(kind(), slots=2)
    jobs = [Job(id, Cost(*cost), after=(id - 1,) if id else ()) for id, cost in enumerate(costs)]
    projection = Projection(known, jobs, terms, NOW)
    assert (projection.start_of(0) == NOW) == bool(kind()(known, work_of(jobs[:1], terms, NOW), NOW).slots)
    finishes = projection.finishes(NOW + HORIZON)
    for id, finish in finishes.items():
        assert finishes.get(id - 1, NOW) <= projection.start_of(id) <= finish - jobs[id].cost.seconds + 1.01


@pytest.mark.parametrize(("used", "minutes", "slots"), [(0.5, 60, 2), (0.5, 80, 0), (0.71, 60, 0)])
def test_last_hour_burns_only_the_end_of_a_window_with_plenty_left(used, minutes, slots):
    known = after_one_reading(five_hour(used, NOW + minutes * MINUTE), week(0.5, NOW + DAY))
    assert LastHour()(known, ONE_TASK, NOW).slots == slots


def test_last_hour_burns_on_past_its_threshold_but_not_to_the_limit():
    burning = ONE_TASK._replace(last_ran_at=NOW - MINUTE)
    for used, slots in ((0.9, 2), (0.96, 0)):
        known = after_one_reading(five_hour(used, NOW + 30 * MINUTE), week(0.5, NOW + DAY))
        assert LastHour()(known, burning, NOW).slots == slots


def test_a_run_carries_on_across_a_five_hour_reset_until_it_can_read_the_new_window():
    known = after_one_reading(five_hour(0.3, NOW + MINUTE), week(0.1, NOW + 3 * HOUR))
    running = ONE_TASK._replace(running=1)
    assert Forecasting()(known, ONE_TASK, NOW + 2 * MINUTE).slots == 0
    assert Forecasting()(known, running, NOW + 2 * MINUTE).slots == 1
    assert Forecasting()(known, running, NOW + 4 * MINUTE).slots == 0


def test_a_task_begins_only_if_it_can_finish_or_its_pause_would_be_short():
    def slots(reset_in, **work):
        known = after_one_reading(five_hour(0.4, NOW + reset_in), week(0.1, NOW + 5 * HOUR))
        return Forecasting()(known, ONE_TASK._replace(**work), NOW).slots

    assert not slots(4 * HOUR)
    assert all((slots(4 * HOUR, next_usd=0.5), slots(4 * HOUR, begun=True), slots(50 * MINUTE)))


def test_a_long_queue_begins_late_in_an_open_five_hour_window_and_is_not_paused_for_that():
    def slots(reset, week_ends=NOW + 5 * HOUR, **work):
        known = after_one_reading(five_hour(0.3 if reset else 0, reset), week(0.1, week_ends))
        known = known._replace(habits=Habits([0.0] * 169, 0.0, 0.0, guess=False))
        return Forecasting()(known, ONE_TASK._replace(**{"usd": 500, "next_usd": 2} | work), NOW).slots

    assert not slots(NOW + 4 * HOUR)
    assert all((slots(NOW + 2 * HOUR), slots(None), slots(NOW + 4 * HOUR, week_ends=NOW + 3 * HOUR)))
    assert all(slots(NOW + 4 * HOUR, **work) for work in ({"usd": 2}, {"running": 1}, {"begun": True}))


def test_an_estimate_moves_from_the_first_guess_to_the_most_alike_tasks():
    anywhere, here = [Cost(10, 2000)] * 30, [Cost(1, 200)] * 9
    assert estimate([[], [], []]) == FIRST_GUESS
    assert estimate([anywhere, [], []]).usd == pytest.approx(10, rel=0.01)
    assert estimate([anywhere, here, here]) == pytest.approx((1, 200), rel=0.1)
    assert Cost(5, 100).after(Cost(2, 200)) == (3, 60)


def test_a_simulated_light_user_gets_their_tasks_by_morning_and_loses_next_to_nothing():
    result = score(production, [User(HELD_OUT["far east"], PLANS["Max"], 0.25, seed=7)])
    assert result.morning > 0.9
    assert result.harvest > 0.8
    assert max(result.evening_harm, result.endless_harm) < 0.01
