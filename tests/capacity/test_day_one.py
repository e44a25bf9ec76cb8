"""A queue with no history, fed readings as its runs and the status line give them."""

from itertools import product

import pytest

from sparetime.capacity.windows import DAY, FIVE_HOURS, HOUR, MINUTE, WEEK, Window
from sparetime.queue.drafts import Draft
from sparetime.scheduling.admission import Offer


class Plan:
    """A week of eight windows, and one spare task."""

    def __init__(self, queue, clock, folder):
        self.queue, self.clock = queue, clock
        self.window, self.week = Window(0.1, clock.now + 2 * MINUTE), Window(0.1, clock.now + 6 * HOUR)
        self.task = queue.intake.add(Draft(str(folder), "work")).task.id
        self.run = None

    def read(self, source, rise=0.0, after=1):
        self.clock.now += after
        now = self.clock.now
        window = Window(0.0, now + FIVE_HOURS) if self.window.ended(now) else self.window
        week = Window(0.0, self.week.resets_at + WEEK) if self.week.ended(now) else self.week
        self.window = window._replace(used=window.used + rise)
        self.week = week._replace(used=week.used + rise / 8)
        shown = (each._replace(used=round(each.used, 2)) for each in (self.window, self.week))
        self.queue.capacity.readings().record(source, *shown)

    def start(self):
        self.read("probe")
        self.run = self.queue.admission.admit(Offer("test"))
        assert self.run

    def stop(self):
        with self.queue.store.write():
            self.queue.store.runs.end(self.run.id, "pause", "capacity")

    def outlook(self):
        return self.queue.capacity.outlook(self.queue.machine.site, estimate=True)

    def by_user(self):
        """Since the first reading, whose usage is all the user's."""
        return sum(reading.by_user for reading in self.queue.capacity.readings().since(0)[1:])


@pytest.fixture
def plan(queue, clock, world):
    clock.now += HOUR - MINUTE  # the hour closes, and is learned from, before the reset
    return Plan(queue, clock, world.folder())


@pytest.mark.parametrize("source", ["statusline", "run"])
def test_one_reading_of_a_quiet_plan_near_its_weekly_reset_is_enough(queue, clock, source):
    for case in product((0.1, 0.3), (0.1, 0.3), (MINUTE, HOUR, 3 * HOUR, FIVE_HOURS), (1, 5, 12)):
        window, week, window_left, week_hours = case
        site = queue.machine.site._replace(login=str(case))
        windows = Window(window, clock.now + window_left), Window(week, clock.now + week_hours * HOUR)
        queue.capacity.readings(site.login).record(source, *windows)
        assert queue.capacity.outlook(site).spare_slots, case


def test_a_jump_pauses_work_until_the_five_hour_reset_and_no_longer(plan):
    plan.start()
    plan.window = plan.window._replace(used=0.97)
    plan.read("run")
    assert plan.queue.admission.reason_to_pause(plan.run, None)[0] == "capacity"
    plan.stop()
    assert plan.outlook().next_start == plan.window.resets_at

    plan.read("probe", after=2 * MINUTE)

    assert plan.outlook().state == "burning"
    assert plan.queue.capacity.readings().policy().windows_per_week == pytest.approx(7)


@pytest.mark.parametrize("cost", [0.05, 0.1, 0.2])
@pytest.mark.parametrize("wait", [2 * MINUTE, 20 * MINUTE])
def test_dear_replies_are_the_agents_own_and_stop_short_of_the_limit(plan, cost, wait):
    plan.window = Window(0.1, plan.clock.now + wait)
    plan.start()
    while not (pause := plan.queue.admission.reason_to_pause(plan.run, None)):
        plan.read("run", cost)
    assert (pause[0], "five-hour" in pause[1]) == ("capacity", True)
    assert plan.window.used + cost < 1
    plan.stop()
    plan.week = plan.week._replace(used=plan.week.used + cost / 8)  # the last reply, which no reading showed

    plan.read("probe", after=wait)

    assert (plan.outlook().state, plan.by_user()) == ("burning", 0)


def test_a_rise_far_beyond_the_agents_replies_makes_a_run_step_aside(plan):
    plan.start()
    for _ in range(8):
        plan.read("run", 0.01)
    plan.read("run", 0.07)
    assert plan.by_user() == 0
    plan.read("run", 0.3)
    assert "steps aside" in plan.queue.admission.reason_to_pause(plan.run, None)[1]


def test_a_user_who_works_on_past_the_reset_is_still_stepped_aside_for(plan):
    plan.read("usage")
    plan.read("usage", 0.05)
    assert "steps aside" in plan.outlook().reason
    plan.read("usage", 0.02, after=3 * MINUTE)
    assert "steps aside" in plan.outlook().reason


def test_a_little_of_the_first_new_week_may_finish_the_work_that_waited_for_it(plan):
    plan.week = Window(0.9, plan.clock.now + MINUTE)
    plan.start()
    plan.week = plan.week._replace(used=0.99)
    plan.read("run")
    assert plan.outlook().next_start == plan.week.resets_at
    plan.read("probe", after=MINUTE)
    assert plan.outlook().state == "burning"
    for _ in range(8):
        plan.read("run", 0.05, after=10)
    assert "of the week is kept for you" in plan.outlook().reason


@pytest.mark.parametrize("week_left", [WEEK - MINUTE, 6 * DAY])
def test_a_week_that_has_barely_begun_is_kept_for_a_stranger(plan, week_left):
    plan.window, plan.week = Window(0.0, None), Window(0.0, plan.clock.now + week_left)
    plan.read("usage")
    assert "of the week is kept for you" in plan.outlook().reason


def test_nights_asleep_bring_the_work_forward_only_if_work_waited_through_them(queue, clock, world):
    def kept_after_nights(login):
        reset = clock.now + 7 * DAY
        for _ in range(12):
            clock.now += 12 * HOUR
            queue.capacity.readings(login).record("usage", Window(0.0, None), Window(0.0, reset))
        return queue.capacity.outlook(queue.machine.site._replace(login=login)).reserve_seven_day

    with_an_empty_queue = kept_after_nights("first")
    clock.now += DAY
    queue.intake.add(Draft(str(world.folder()), "work"))
    assert kept_after_nights("second") < with_an_empty_queue - 0.05
