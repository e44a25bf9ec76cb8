import pytest

from sparetime.capacity.policy import Forecasting
from sparetime.capacity.windows import DAY, HOUR, MINUTE, WEEK, Reading, Window

MONDAY = 1798416000
RESET = MONDAY + WEEK


def see(policy, at, five_hour, seven_day, *, window_end=MONDAY + 5 * HOUR, agents=0, active=False):
    reading = Reading(at, Window(five_hour, window_end), Window(seven_day, RESET))
    return policy.observe(reading, agent_seconds=agents, user_active=active)


def live(policy, start, end, hourly_use):
    """Feeds half-hourly readings of a plan of ten windows a week, used by the user alone."""
    window, window_end, week, active = 0.0, None, 0.0, False
    for now in range(start, end + 1, 30 * MINUTE):
        into_week = (now - MONDAY) % WEEK
        if window_end and now >= window_end:
            window, window_end = 0.0, None
        week = week if into_week else 0.0
        reading = Reading(now, Window(window, window_end), Window(week, now - into_week + WEEK))
        policy.observe(reading, agent_seconds=0, user_active=active)
        use = hourly_use(into_week // DAY, now % DAY // HOUR) / 2
        window, week, active = window + use, week + use / 10, use > 0
        window_end = window_end or (now + 5 * HOUR if use else None)


def mornings(day, hour):
    return 0.15 if day < 5 and 9 <= hour < 12 else 0.0


def share(policy, start, end):
    return sum(hour.share for hour in policy.forecast(start) if hour.start < end)


def timed_agent(rate):
    """A policy that has watched one agent for an hour."""
    policy = Forecasting()
    for minute in range(61):
        used = int(rate * minute / 60 * 100) / 100
        see(policy, MONDAY + minute * MINUTE, used, int(used * 10) / 100, agents=60 if minute else 0)
    return policy


def test_the_forecast_covers_every_hour_up_to_the_weekly_reset():
    policy, now = Forecasting(), RESET - 3 * HOUR - 10 * MINUTE
    see(policy, now, 0.0, 0.2, window_end=None)
    hours = policy.forecast(now)
    assert [hour.start for hour in hours] == [now, RESET - 3 * HOUR, RESET - 2 * HOUR, RESET - HOUR]
    assert hours[-1].end == RESET
    assert all(hour.share > 0 for hour in hours)


def test_habits_and_the_size_of_the_week_are_learned():
    policy, now = Forecasting(), MONDAY + 4 * WEEK
    live(policy, MONDAY, now, mornings)
    assert policy.windows_per_week == pytest.approx(10, rel=0.05)
    assert share(policy, now, now + WEEK) == pytest.approx(0.225, rel=0.25)
    assert share(policy, now + 9 * HOUR, now + 12 * HOUR) > 20 * share(policy, now, now + 3 * HOUR)
    assert share(policy, now, now + DAY) > 3 * share(policy, now + 6 * DAY, now + WEEK)


def test_a_quiet_first_weekend_does_not_promise_a_quiet_week():
    policy = Forecasting()
    live(policy, MONDAY + 5 * DAY, RESET, mornings)
    assert share(policy, RESET, RESET + 5 * DAY) > 0.4


def test_new_hours_show_in_the_forecast_within_days():
    policy, change = Forecasting(), MONDAY + 4 * WEEK
    live(policy, MONDAY, change, mornings)
    live(policy, change, change + 3 * DAY, lambda day, hour: 0.15 * (20 <= hour < 23))
    evening = change + 3 * DAY + 20 * HOUR
    assert share(policy, evening, evening + 3 * HOUR) > 0.045 / 2


def test_a_holiday_does_not_erase_habits():
    policy, leaves, returns = Forecasting(), MONDAY + 4 * WEEK, MONDAY + 7 * WEEK
    live(policy, MONDAY, leaves, mornings)
    live(policy, leaves, returns, lambda day, hour: 0.0)
    assert share(policy, returns, returns + WEEK) > 0.225 * 0.7


def test_weeks_without_readings_are_not_idle_weeks():
    policy, last, back = Forecasting(), MONDAY + 4 * WEEK, MONDAY + 9 * WEEK
    live(policy, MONDAY, last, mornings)
    before = share(policy, last, last + WEEK)
    live(policy, back, back + HOUR, mornings)
    assert share(policy, back, back + WEEK) == pytest.approx(before, rel=0.02)


def test_a_rise_over_a_gap_is_spread_over_the_users_usual_hours():
    policy, last = Forecasting(), MONDAY + 4 * WEEK
    live(policy, MONDAY, last, mornings)
    morning, night = (last + 9 * HOUR, last + 12 * HOUR), (last + 21 * HOUR, last + DAY)
    before = share(policy, *morning)
    reading = Reading(last + DAY, Window(0.0, None), Window(0.15, last + WEEK))
    split = policy.observe(reading, agent_seconds=0, user_active=True)
    assert split.user / policy.windows_per_week == pytest.approx(0.15, abs=0.01)
    assert share(policy, *morning) > before * 1.2
    assert share(policy, *night) < before / 20


def test_a_rise_while_only_agents_ran_is_theirs():
    split = see(timed_agent(0.3), MONDAY + 62 * MINUTE, 0.31, 0.03, agents=120)
    assert (split.user, split.agents) == (0, pytest.approx(0.01))


def test_a_shared_rise_is_split_by_the_agents_measured_rate():
    split = see(timed_agent(0.3), MONDAY + 80 * MINUTE, 0.55, 0.05, agents=20 * MINUTE, active=True)
    assert (split.user, split.agents) == pytest.approx((0.15, 0.10), abs=0.02)


def test_a_rise_far_beyond_the_agents_rate_means_the_user_is_working_elsewhere():
    policy, now = timed_agent(0.1), MONDAY + 65 * MINUTE
    assert see(policy, now, 0.2, 0.02, agents=5 * MINUTE).user > 0.08


def test_single_ticks_between_readings_seconds_apart_are_shared_fairly():
    policy, user, agents = timed_agent(0.3), 0.0, 0.0
    for second in range(5, HOUR + 1, 5):
        used = int(30 + 50 * second / HOUR) / 100
        split = see(policy, MONDAY + HOUR + second, used, int(used * 10) / 100, agents=5, active=True)
        user, agents = user + split.user, agents + split.agents
    assert (user, agents) == pytest.approx((0.2, 0.3), abs=0.04)


def test_jitter_and_lagging_sources_are_not_use():
    policy = Forecasting()
    see(policy, MONDAY + HOUR, 0.4, 0.1)
    for step, used in enumerate((0.39, 0.4, 0.39, 0.4), 1):
        split = see(policy, MONDAY + HOUR + step, used, 0.1, window_end=MONDAY + 5 * HOUR + step % 3)
        assert split.user == split.agents == 0


def test_the_weekly_meter_stands_in_for_an_unknown_five_hour_window():
    policy = Forecasting()
    see(policy, MONDAY + HOUR, 0.1, 0.1)
    reading = Reading(MONDAY + 2 * HOUR, None, Window(0.13, RESET))
    split = policy.observe(reading, agent_seconds=0, user_active=True)
    assert split.user / policy.windows_per_week == pytest.approx(0.03)
    assert see(policy, MONDAY + 2 * HOUR + 5, 0.31, 0.13).user == 0


def test_a_weekly_tick_seen_alone_during_a_run_is_not_taken_for_the_user():
    policy = timed_agent(0.3)
    weekly_only = Reading(MONDAY + 61 * MINUTE, None, Window(0.04, RESET))
    assert policy.observe(weekly_only, agent_seconds=60, user_active=False).user == 0
    split = see(policy, MONDAY + 62 * MINUTE, 0.31, 0.04, agents=60)
    assert (split.user, split.agents) == (0, pytest.approx(0.01))


def test_a_repeated_value_of_a_window_that_has_ended_is_ignored():
    policy = Forecasting()
    see(policy, MONDAY + HOUR, 0.1, 0.1)
    assert see(policy, MONDAY + HOUR + 5, 0.8, 0.1, window_end=MONDAY).user == 0
    assert see(policy, MONDAY + HOUR + 10, 0.1, 0.1).user == 0


def windows_kept(policy, now):
    return policy.decide(now, 2).reserve_seven_day * policy.windows_per_week


def test_a_crunch_is_kept_in_mid_week_even_for_a_light_user_and_let_go_at_the_end():
    policy, last, kept = Forecasting(), MONDAY, []
    for now in (MONDAY + 4 * WEEK + days * DAY for days in (1, 4, 6)):
        live(policy, last, now, mornings)
        kept.append(windows_kept(policy, now))
        last = now + 30 * MINUTE
    assert kept[0] > 9 > kept[1] > 5 > 3 > kept[2]


def test_one_long_day_raises_the_reserve_for_the_next_ones():
    usual, crunched, start = Forecasting(), Forecasting(), MONDAY + 4 * WEEK
    for policy, friday in ((usual, 0.0), (crunched, 0.15)):
        live(policy, MONDAY, start - 30 * MINUTE, mornings)
        live(
            policy,
            start,
            start + 5 * DAY,
            lambda d, h, more=friday: mornings(d, h) + more * (d == 4 and h >= 14),
        )
    assert windows_kept(crunched, start + 5 * DAY) > windows_kept(usual, start + 5 * DAY) + 1


def test_a_hurried_window_keeps_more_for_a_fast_user_and_less_in_their_off_hours():
    def kept(pace, hour):
        policy, now = Forecasting(), MONDAY + 5 * WEEK - DAY + hour * HOUR
        live(policy, MONDAY, now, lambda day, hour: pace * (hour == 14 and day % 2 == 0))
        return policy.decide(now, 2).reserve_five_hour

    assert kept(0.4, 13) > 0.9 > 0.5 > max(kept(0.1, 13), kept(0.4, 3))
