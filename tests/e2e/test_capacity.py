"""Spare capacity and limits, with the real binary against the scripted plan."""

import json
import re
import time

import pytest

from sparetime.capacity.windows import five_hour, week
from sparetime.queue.drafts import Draft
from tests.support.world import bash, say, script, until

HOUR, DAY = 3600, 86400


def set_plan(world, **values):
    vars(world.model.plan).update(
        {name: time.time() + value if name.endswith("reset") else value for name, value in values.items()}
    )


def holds(world):
    return world.store.holds.on(world.core.machine.site)


def test_a_spare_task_starts_by_itself_on_a_quiet_plan_near_its_weekly_reset(world):
    set_plan(world, seven_day_reset=3 * HOUR)
    world.runner()
    assert world.model.requests == []  # nothing is asked while nothing waits
    world.reaches(world.add(world.folder(), "work"), "done")
    sources = [reading["source"] for reading in world.json("usage")["history"]]
    assert sources[:2] == ["probe", "run"]
    assert "burning" in world.cli("status").stdout


def test_a_spare_task_waits_on_a_nearly_spent_week_but_a_now_task_runs(world):
    set_plan(world, seven_day=0.95, seven_day_reset=3 * DAY)
    world.runner()
    spare = world.add(world.folder(), "work")
    until(lambda: world.core.capacity.readings().latest().at)

    assert world.do(world.folder(), "urgent")["state"] == "done"

    task, status = world.json("show", spare), world.json("status")
    assert (task["state"], task["started_at"]) == ("pending", None)
    assert "kept for you" in task["waiting_for"]
    assert "expected" in task["waiting_for"].lower()
    assert status["state"] == "chilling"
    assert (status["next_start"] or float("inf")) >= int(world.model.plan.seven_day_reset)
    assert len(world.model.requests) == 2  # one probe, and the urgent task


def test_a_run_that_crosses_the_reserve_pauses_and_finishes_after_the_reset(any_world):
    world, notes = any_world, any_world.folder()
    set_plan(world, seven_day_reset=3 * HOUR)
    world.runner()
    wait = bash("echo 1 >> log; until test -e go; do sleep 0.1; done")
    id = world.add(notes, script(wait, bash("echo 2 >> log"), bash("echo 3 >> log")))
    until((notes / "log").exists)
    newer = world.add(notes, script(bash("echo newer >> log")))
    set_plan(world, five_hour=0.97, five_hour_reset=8)
    reset = int(world.model.plan.five_hour_reset)
    (notes / "go").touch()

    paused = world.reaches(id, "pending")
    assert (paused.reason, (notes / "log").read_text().split()) == ("capacity", ["1", "2"])

    world.reaches(newer, "done")
    task = world.task(id)
    assert (task.state, task.conversation.session_id, task.attempts) == (
        "done",
        paused.conversation.session_id,
        0,
    )
    assert (notes / "log").read_text().split() == ["1", "2", "3", "newer"]
    assert task.finished_at > world.model.plan.five_hour_reset - 5 * HOUR
    assert task.seconds_used < task.finished_at - task.started_at - 3
    assert 0 <= world.store.runs.of_task(task.id)[1].started_at - reset < 20


@pytest.mark.parametrize(("cost", "steps"), [(0.05, 18), (0.2, 4)])
def test_a_run_whose_own_replies_cross_the_reserve_finishes_after_the_reset(world, cost, steps):
    notes = world.folder()
    set_plan(world, seven_day_reset=6 * HOUR, five_hour_reset=20 + 2 * steps, cost_per_reply=cost)
    reset = int(world.model.plan.five_hour_reset)
    world.runner()
    id = world.add(notes, script(*(bash(f"echo {step} >> log; sleep 0.7") for step in range(steps))))

    task = world.reaches(id, "done", timeout=120)

    first, second = world.store.runs.of_task(task.id)
    assert (first.reason, task.attempts) == ("capacity", 0)
    assert 0 <= second.started_at - reset < 20
    assert (notes / "log").read_text().split() == [str(step) for step in range(steps)]
    assert {request["status"] for request in world.model.requests} == {200}
    assert sum(reading.by_user for reading in world.core.capacity.readings().since(0)[1:]) == 0


def test_a_run_that_crosses_the_weekly_reserve_finishes_after_the_week_resets(world):
    notes = world.folder()
    set_plan(world, seven_day_reset=3 * HOUR)
    world.runner()
    wait = bash("echo 1 >> log; until test -e go; do sleep 0.1; done")
    id = world.add(notes, script(wait, bash("echo 2 >> log"), bash("echo 3 >> log")))
    until((notes / "log").exists)
    set_plan(world, seven_day=0.99, seven_day_reset=8)
    (notes / "go").touch()

    task = world.reaches(id, "done")

    assert [run.reason for run in world.store.runs.of_task(task.id)] == ["capacity", None]
    assert (notes / "log").read_text().split() == ["1", "2", "3"]


def test_a_limit_with_twenty_tasks_queued_fails_none(world):
    set_plan(world, five_hour=1.0, five_hour_reset=HOUR)
    for number in range(20):
        world.core.intake.add(Draft(str(world.folder(f"project-{number}")), "work", start="now"))

    world.cli("run", "--once")

    assert {task["state"] for task in world.json("ls")} == {"pending"}
    assert len(world.model.requests) <= 2
    assert [event.kind for event in world.store.history.since(0)].count("hold") == 1
    world.stub("succeed()")
    world.cli("resume", "--force")
    world.cli("run", "--once")
    assert {(world.task(id).state, world.task(id).attempts) for id in range(1, 21)} == {("done", 0)}


def test_a_limit_pauses_a_now_task_until_the_reset_and_repeats_no_step(world):
    notes = world.folder()
    world.runner()
    id = world.add(
        notes,
        script(bash("echo 1 >> log; until test -e go; do sleep 0.1; done"), bash("echo 2 >> log")),
        "--now",
    )
    until((notes / "log").exists)
    set_plan(world, five_hour=1.0, five_hour_reset=4)
    (notes / "go").touch()

    task = world.reaches(id, "done")

    assert [run.reason for run in world.store.runs.of_task(task.id)] == ["limit", None]
    assert ((notes / "log").read_text(), task.attempts) == ("1\n2\n", 0)


def test_a_spent_week_is_one_hold_with_its_date_and_no_run_starts_into_it(world):
    set_plan(world, seven_day=1.0, seven_day_reset=3 * DAY)
    world.add(world.folder(), "work", "--now")
    for _ in range(2):
        world.cli("run", "--once")
    (hold,) = holds(world)
    assert 0 < hold.until - world.model.plan.seven_day_reset < 60
    status = world.cli("status").stdout
    assert "held. The weekly limit is spent." in status
    assert time.strftime("%a", time.localtime(hold.until)) in status
    assert len(world.model.requests) == 1


def test_a_rejection_just_past_the_reset_backs_off_briefly(world):
    world.stub("""
        prompt(); init()
        limits(status="rejected", rateLimitType="five_hour", resetsAt=int(time.time()) - 2)
        reply("limit", error="rate_limit"); result("limit", is_error=True, api_error_status=429)
    """)
    world.add(world.folder(), "work", "--now")
    world.cli("run", "--once")
    (hold,) = holds(world)
    assert (hold.kind, world.task(1).state, world.task(1).attempts) == ("limit", "pending", 0)
    assert 5 < hold.until - hold.since < 60


def test_a_limit_on_one_model_holds_only_that_model(world):
    world.stub("""
        if "opus" not in sys.argv:
            succeed(); sys.exit()
        prompt(); init()
        limits(status="rejected", rateLimitType="seven_day_opus", resetsAt=int(time.time()) + 86400)
        reply("limit", error="rate_limit"); result("limit", is_error=True, api_error_status=429)
    """)
    opus, later, sonnet = (
        world.add(world.folder(), "work", "--model", name) for name in ("opus", "opus", "sonnet")
    )
    world.cli("run", "--once")
    assert [world.task(id).state for id in (opus, later, sonnet)] == ["pending", "pending", "done"]
    assert "Opus" in world.json("show", later)["waiting_for"]
    assert len(world.stub_starts()) == 2


def test_a_routine_usage_event_is_recorded_and_stops_nothing(world):
    """Every scripted reply carries `overageStatus: rejected` beside `status: allowed`."""
    set_plan(world, five_hour=0.42)
    assert world.do(world.folder(), script(bash("true"), say("ok")))["state"] == "done"
    assert (holds(world), world.json("usage")["five_hour"]["used"]) == ([], 0.42)


def test_the_free_usage_request_is_used_in_place_of_a_probe(world):
    """A stale high reading blocks nothing, and no task is needed to replace it."""
    world.stub("""
        def window(used, hours):
            reset = time.strftime("%FT%TZ", time.gmtime(time.time() + hours * 3600))
            return {"utilization": used, "resets_at": reset}
        usage = {"five_hour": window(5, 2), "seven_day": window(10, 3), "seven_day_opus": window(60, 3)}
        prompt(get_usage={"rate_limits": usage | {"model_scoped": []}})
        assert not PROBING
        init(); reply(); result()
    """)
    long_ago = time.time() - 8 * DAY
    world.queue(lambda: long_ago).capacity.readings().record(
        "run", [five_hour(0.95, long_ago + HOUR), week(0.95, long_ago + DAY)]
    )
    assert world.json("usage")["seven_day"] is None
    world.runner()
    world.reaches(world.add(world.folder(), "work"), "done")
    usage = world.json("usage")
    assert [reading["source"] for reading in usage["history"]] == ["usage"]
    assert (usage["seven_day"]["used"], usage["models"]["opus"]["used"]) == (0.1, 0.6)


def test_a_cached_usage_reply_is_not_stored_and_a_probe_reads_the_plan_instead(world):
    world.stub("""
        reset = time.time() + 3 * 3600
        cached = {"utilization": 10, "resets_at": time.strftime("%FT%TZ", time.gmtime(reset))}
        prompt(get_usage={"rate_limits": {"seven_day": cached}})
        init()
        limits(status="allowed", unifiedWindows={"seven_day": {"utilization": 0.99, "resetsAt": reset}})
        reply(); result()
    """)
    world.runner()
    id = world.add(world.folder(), "work")
    history = until(lambda: world.json("usage")["history"])
    assert [(reading["source"], reading["seven_day"]) for reading in history] == [("probe", 0.99)]
    assert world.task(id).started_at is None


def test_a_failing_usage_request_reads_as_unknown_and_is_not_repeated(world):
    world.stub(
        "prompt(get_usage='throttled'); init(); result('overloaded', is_error=True, api_error_status=529)"
    )
    runner = world.runner()
    id = world.add(world.folder(), "work")
    until(lambda: world.stub_starts() and not world.agents())
    runner.kill()
    runner.wait()
    world.runner()
    world.cli("wait", id, "--timeout", 3, code=124)
    assert len(world.stub_starts()) == 1
    assert "unknown" in world.json("show", id)["waiting_for"]
    assert re.search(r"Week: +unknown", world.cli("status").stdout)


def test_nothing_starts_at_the_reset_after_a_cancel_or_a_pause(world):
    set_plan(world, five_hour=1.0, five_hour_reset=HOUR)
    cancelled, paused = (world.add(world.folder(), "work", "--now") for _ in range(2))
    world.cli("run", "--once")
    world.cli("cancel", cancelled)
    world.cli("pause")
    with world.store.write():
        world.store.db.rows("UPDATE holds SET until = 1 WHERE kind = 'limit'")
    set_plan(world, five_hour=0.0)

    world.cli("run", "--once")
    assert (len(world.model.requests), world.task(paused).state) == (1, "pending")

    world.cli("resume")
    world.cli("run", "--once")
    assert (world.task(cancelled).state, world.task(paused).state) == ("cancelled", "done")


def test_spare_work_steps_aside_for_the_user_but_not_for_our_own_transcripts(world):
    set_plan(world, seven_day_reset=3 * HOUR)
    runner = world.runner()
    world.reaches(world.add(world.folder(), "work"), "done")
    runner.terminate()
    runner.wait()
    runner = world.runner()
    world.reaches(world.add(world.folder(), "more work"), "done")
    runner.terminate()
    runner.wait()

    (project,) = (world.home / ".claude/projects").iterdir()
    (project / "11111111-2222-3333-4444-555555555555.jsonl").write_text("{}\n")
    world.runner()
    id = world.add(world.folder(), "still more")

    until(lambda: "You are using Claude" in world.core.listing.waiting_for(world.task(id)))


def test_the_status_line_records_usage_wraps_another_and_ignores_old_values(world):

    def feed(used, reset, *options):
        window = {"used_percentage": used, "resets_at": soon + reset}
        given = json.dumps({"model": "Sonnet", "rate_limits": {"five_hour": window, "seven_day": window}})
        return world.cli("statusline", *options, stdin=given).stdout

    soon = int(time.time())
    world.add(world.folder(), "work")
    assert feed(87, HOUR, "--wrap", "grep -o Sonnet") == "Sonnet | sparetime: 1 pending\n"
    feed(100, -21 * DAY)
    feed(60, HOUR)
    feed(87, HOUR)
    assert [reading["five_hour"] for reading in world.json("usage")["history"]] == [0.87]
    assert holds(world) == []

    world.core.capacity.readings().record("usage", [five_hour(0.5, soon + HOUR)])
    assert world.json("usage")["five_hour"]["used"] == 0.5
    for nonsense in ("", "not json", "[1]", '{"rate_limits": {"five_hour": {"used_percentage": "x"}}}'):
        assert world.cli("statusline", stdin=nonsense).stdout == "sparetime: 1 pending\n"


def test_run_once_on_a_terminal_asks_before_spending_the_reserve(world):
    set_plan(world, seven_day=0.9)
    spare, now = world.add(world.folder(), "work"), world.add(world.folder(), "work", "--now")
    assert "[y/N]" in world.terminal("run", "--once", typed="n\n")
    assert (world.task(spare).state, world.task(now).state) == ("pending", "done")
    world.cli("edit", spare, "--due", "tomorrow")
    assert "[y/N]" not in world.terminal("run", "--once", typed="n\n")
    world.cli("edit", spare, "--due", "now")
    world.terminal("run", "--once", typed="y\n")
    assert world.task(spare).state == "done"
