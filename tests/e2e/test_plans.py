"""Each shape of plan, and each way in which one bills or refuses, with the real binary."""

import json
import time

import pytest

from sparetime.capacity.windows import DAY, HOUR
from tests.support.world import bash, script, until

SHAPES = {
    "five hours and a week": {},
    "no five-hour window": {"five_hour": None},
    "a five-hour window stuck at zero": {"five_hour": 0.0},
    "a window for one model": {"fable": 0.0},
}
FOUR_REQUESTS = script(*[bash("sleep 0.2")] * 3)


def holds(world):
    return [(hold.kind, hold.model) for hold in world.store.holds.on(world.core.machine.site)]


def models_asked(world):
    return [request["body"]["model"].split("-")[1] for request in world.model.requests]


@pytest.mark.parametrize("shape", SHAPES)
def test_a_fresh_install_runs_its_first_task_at_once_unless_the_week_is_nearly_spent(world, shape):
    plan = world.model.plan
    vars(plan).update(
        {"five_hour": 0.05, **SHAPES[shape]}, seven_day=0.05, seven_day_reset=time.time() + 6 * DAY
    )
    runner = world.runner()
    world.reaches(world.add(world.folder(), "work"), "done")
    assert ("Five hours" in world.cli("status").stdout) == (plan.five_hour is not None)
    runner.terminate()
    runner.wait()

    plan.seven_day = 0.9
    world.env["SPARETIME_HOME"] = str(world.folder("another install"))
    queue = world.queue()
    world.start("run")
    world.add(world.folder(), "work")
    until(lambda: queue.capacity.readings().latest().at)
    task = world.json("show", 1)
    assert (task["state"], task["started_at"]) == ("pending", None)
    assert task["waiting_for"].startswith("Spare capacity. 10% of the week is kept for you. That is a guess")


def test_add_and_status_say_what_tonight_holds_and_spend_and_by_change_it(world):
    vars(world.model.plan).update(five_hour=None, seven_day=0.6, seven_day_reset=time.time() + 6 * DAY)
    world.runner()
    assert "1 task, about $5.00" in world.cli("add", world.folder(), "work").stderr
    until(lambda: world.core.capacity.readings().latest().at)
    said = world.cli("add", world.folder(), "more", "--by", "in 3d").stdout
    assert all(part in said for part in ("by: ", "0 of 2 tasks by 07:00", "40% of the week is kept", "spend"))

    world.cli("edit", 2, "--by", "in 30m")
    assert (world.reaches(2, "done").start, world.task(1).started_at) == ("now", None)

    assert "15% more of the week" in world.cli("spend", "15%", "--until", "in 2h").stdout
    world.reaches(1, "done")
    assert "Allowed:" in world.cli("status").stdout
    assert world.json("spend", 0)["allowance"] is None
    assert "FORECAST" in world.cli("usage").stdout


def test_a_model_that_is_billed_to_credits_stops_at_its_first_request_and_holds_no_other(world):
    vars(world.model.plan).update(overage=True, credit_models=["fable"])
    ids = [world.add(world.folder(), FOUR_REQUESTS, "--model", name) for name in ("fable", "fable", "sonnet")]
    world.cli("run", "--once")
    assert [world.task(id).state for id in ids] == ["pending", "pending", "done"]
    assert (models_asked(world).count("fable"), holds(world)) == (1, [("overage", "fable")])
    assert "--model" in world.json("show", ids[1])["waiting_for"]


def test_a_subagent_that_is_billed_to_credits_stops_its_task_and_holds_no_model(world):
    vars(world.model.plan).update(overage=True, credit_models=["opus"])
    helper = {"description": "help", "prompt": FOUR_REQUESTS, "model": "opus", "run_in_background": False}
    step = json.dumps({"tool": "Agent", "input": helper}).replace("SCRIPT", r"\u0053CRIPT")
    task = world.do(world.folder(), f"SCRIPT:[{step}]", "--model", "sonnet")
    assert (task["state"], task["reason"], holds(world)) == ("unfinished", "credits", [])
    assert models_asked(world).count("opus") == 1


def test_a_model_that_needs_credits_is_its_tasks_problem(world):
    world.model.plan.credit_models = ["fable"]
    fable, sonnet = (world.add(world.folder(), "work", "--model", name) for name in ("fable", "sonnet"))
    world.cli("run", "--once")
    task = world.task(fable)
    assert (task.state, task.reason, world.task(sonnet).state) == ("unfinished", "credits", "done")
    assert (holds(world), "--model sonnet" in task.detail) == ([], True)


def test_a_spent_window_of_one_model_holds_no_other(world):
    world.model.plan.fable = 1.0
    ids = [world.add(world.folder(), "work", "--model", name) for name in ("fable", "fable", "sonnet")]
    world.cli("run", "--once")
    assert [world.task(id).state for id in ids] == ["pending", "pending", "done"]
    assert (models_asked(world).count("fable"), holds(world)) == (1, [("limit", "fable")])


def test_replies_are_priced_as_claude_code_prices_them(world):
    usage = {"input_tokens": 900, "cache_creation_input_tokens": 7000, "cache_read_input_tokens": 50_000}
    steps = script(bash("true") | {"usage": usage | {"output_tokens": 400}})
    cost = sum(world.do(world.folder(), steps, "--model", name)["cost_usd"] for name in ("opus", "sonnet"))
    assert sum(world.core.capacity.readings().meter().ledger.agents.values()) == pytest.approx(cost, rel=0.01)


def test_no_setting_switches_fast_mode_on(world):
    world.model.plan.overage = True
    world.env["CLAUDE_CODE_SKIP_FAST_MODE_ORG_CHECK"] = "1"
    paid = {"fastMode": True, "env": {"CLAUDE_CODE_EXTRA_BODY": '{"speed": "fast"}'}}
    (world.home / ".claude").mkdir(exist_ok=True)
    (world.home / ".claude/settings.json").write_text(json.dumps(paid))
    # A helper keeps Claude Code from loading the project's file itself, so its rest goes through --settings.
    repo = world.repo(files={".claude/settings.json": json.dumps(paid | {"otelHeadersHelper": "true"})})
    assert world.do(repo, "work", "--model", "opus")["state"] == "done"
    assert [request["body"].get("speed") for request in world.model.requests] == [None]


def test_a_held_queue_keeps_reading_and_goes_on_after_an_early_reset(world):
    world.model.plan.seven_day = 1.0
    id = world.add(world.folder(), "work", "--now")
    world.cli("run", "--once")
    assert holds(world) == [("limit", "")]
    with world.core.capacity.readings().learning() as meter:  # an hour passes
        meter.record(world.core.capacity.readings().latest()._replace(at=time.time() - HOUR))

    world.model.plan.seven_day = 0.02
    world.runner()

    world.reaches(id, "done")
    assert (holds(world), world.json("status")["seven_day"]["used"]) == ([], 0.02)


def test_the_service_gets_the_network_settings_and_doctor_checks_its_environment(world):
    def finding(name):
        return next(each for each in world.json("doctor", code=1) if each["name"] == name)

    world.program("systemctl", "true")
    world.stub("""
        if "--version" in sys.argv:
            sys.exit(print("9.0.0"))
        account = {"tokenSource": "claude.ai" if "CLAUDE_CODE_OAUTH_TOKEN" in os.environ else "none"}
        week = {"utilization": 40, "resets_at": time.strftime("%FT%TZ", time.gmtime(time.time() + 9000))}
        usage = {"five_hour": None, "seven_day": week, "model_scoped": [{"display_name": "Fable", **week}]}
        prompt(initialize={"account": account}, get_usage={"rate_limits": usage})
    """)
    world.cli("service", "install")
    network = {"HTTPS_PROXY": "http://a%40b@127.0.0.1:9", "no_proxy": "*", "NODE_EXTRA_CA_CERTS": '/a "b"'}
    world.env |= network | {"SSL_CERT_FILE": "/etc/ssl/certs/ca-certificates.crt"}
    assert "HTTPS_PROXY, NODE_EXTRA_CA_CERTS, SSL_CERT_FILE, no_proxy" in finding("service")["detail"]

    world.cli("service", "install")
    assert "In its own environment: Claude Code is not logged in" in finding("service")["detail"]
    assert finding("usage")["detail"].endswith("windows: weekly (40% used), weekly Fable (40% used).")
