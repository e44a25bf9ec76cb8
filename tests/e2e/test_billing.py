"""No surprise bill, and a login that expires."""

import json
import time
from itertools import pairwise

from tests.support.world import bash, script, until

API = 'billing = "api"\ndaily_budget_usd = {}'
LOGGED_OUT = """
    prompt(); init()
    if os.path.exists(HOME + "/logged-in"):
        reply(); result(); sys.exit()
    text = "Failed to authenticate: OAuth session expired and could not be refreshed"
    reply(text, error="authentication_failed"); result(text, is_error=True)
"""


def hold_kinds(world):
    return [hold.kind for hold in world.store.holds.on(world.core.machine.site)]


def settings(world, **values):
    (world.home / ".claude").mkdir(exist_ok=True)
    (world.home / ".claude/settings.json").write_text(json.dumps(values))


def test_keys_in_the_environment_or_in_settings_are_not_used(world):
    world.env |= {"ANTHROPIC_API_KEY": "dummy", "ANTHROPIC_AUTH_TOKEN": "dummy"}
    settings(world, env={"ANTHROPIC_API_KEY": "dummy"})
    assert world.do(world.folder(), "work")["state"] == "done"
    assert [request["api_key"] for request in world.model.requests] == [False]


def test_a_key_helper_holds_the_queue_before_any_request(world):
    settings(world, apiKeyHelper="echo dummy")
    world.add(world.folder(), "work")
    world.cli("run", "--once")
    assert (hold_kinds(world), world.task(1).state, world.model.requests) == (["billing"], "pending", [])
    assert "apiKeyHelper" in world.cli("doctor", code=1).stdout

    settings(world)
    world.cli("run", "--once")
    assert world.task(1).state == "done"


def test_a_key_that_shows_only_at_init_stops_the_run(world):
    world.stub("prompt(); init(apiKeySource='apiKeyHelper'); hang()")
    world.add(world.folder(), "work")
    world.cli("run", "--once")
    assert (hold_kinds(world), world.task(1).state) == (["billing"], "pending")


def test_paid_overage_stops_the_run_at_once_and_holds_until_the_reset(world):
    notes = world.folder()
    (world.data / "config.toml").write_text("keep_awake = false")
    world.program("notify-send", 'echo "$@" >> ~/notified')
    world.env["DISPLAY"] = ":0"
    world.runner()
    vars(world.model.plan).update(overage=True, five_hour=1.0, five_hour_reset=time.time() + 6)
    id = world.add(notes, script(bash("sleep 30; touch paid"), bash("touch free")), "--now")

    until(lambda: world.task(id).reason == "overage")
    assert len(world.model.requests) == 1
    assert "overage" in hold_kinds(world)

    world.reaches(id, "done")
    assert [path.name for path in notes.iterdir()] == ["free"]
    (notice,) = (world.home / "notified").read_text().splitlines()
    assert "paid extra usage" in notice


def test_api_billing_needs_a_daily_budget_which_then_gates_the_queue(world):
    world.configure('billing = "api"')
    assert "daily_budget_usd" in world.cli("add", world.folder(), "work", code=2).stderr
    world.configure(API.format(0.01) + "\nslots = 1")
    world.env["ANTHROPIC_API_KEY"] = "dummy"
    world.runner()
    long = world.add(world.folder(), script(*[bash("true")] * 30))
    behind = world.add(world.folder(), "work", "--now", "--due", "in 5s")

    until(lambda: hold_kinds(world) == ["budget"])

    assert world.reaches(long, "pending").cost_usd < 0.02
    assert world.task(behind).started_at is None
    assert all(request["api_key"] for request in world.model.requests)
    assert "budget" in world.cli("status").stdout


def test_a_task_stops_at_its_own_budget_and_goes_on_when_that_is_raised(world):
    world.runner()
    task = world.do(world.folder(), script(*[bash("true")] * 8), "--max-usd", 0.01)
    assert (task["state"], task["reason"]) == ("unfinished", "budget")
    assert 0.01 <= task["cost_usd"] < 0.014

    world.cli("edit", 1, "--max-usd", 0.02)
    task = world.json("retry", 1, "--wait", code=1)
    assert task["reason"] == "budget"
    assert 0.02 <= task["cost_usd"] < 0.024


def test_an_expired_login_holds_the_queue_fails_nothing_and_recovers(world):
    world.stub(LOGGED_OUT)
    ids = [world.add(world.folder(f"project-{number}"), "work", "--now") for number in range(10)]
    world.runner()
    until(lambda: "login" in hold_kinds(world))
    assert "/login" in world.json("show", ids[-1])["waiting_for"]

    (world.home / "logged-in").touch()

    assert {world.reaches(id, "done").attempts for id in ids} == {0}
    holds = [event.data["hold"] for event in world.store.history.since(0) if event.kind == "hold"]
    assert holds.count("login") == 1


def test_the_real_binary_reports_a_refused_login_as_one(world):
    world.add(world.folder(), script({"status": 401}))
    world.cli("run", "--once")
    assert (hold_kinds(world), world.task(1).state, world.task(1).attempts) == (["login"], "pending", 0)
    assert len(world.store.runs.of_task(1)) == 2  # one delayed try before it is called a logout


def test_agents_start_one_after_another(world):
    world.configure("slots = 4")
    world.stub("""
        os.mkdir(HOME + "/refreshing"); time.sleep(0.3); os.rmdir(HOME + "/refreshing")
        prompt(); init(); reply(); time.sleep(2); result()
    """)
    ids = [world.add(world.folder(f"project-{number}"), "work") for number in range(4)]
    world.cli("run", "--once")
    assert [(world.task(id).state, world.task(id).attempts) for id in ids] == [("done", 0)] * 4
    runs = sorted(world.store.runs.since(0), key=lambda run: run.ended_at)
    assert all(later.started_at < earlier.ended_at for earlier, later in pairwise(runs))


def test_a_slow_login_check_is_waited_for_and_ended_with_term(world):
    world.stub("""
        import signal
        if "--version" in sys.argv:
            sys.exit(print("9.0.0"))
        signal.signal(signal.SIGTERM, lambda *_: (open(HOME + "/termed", "w").close(), os._exit(0)))
        time.sleep(20)
        try:
            prompt(initialize={"account": {"tokenSource": "claude.ai"}})
        except SystemExit:
            hang()
    """)
    findings = {finding["name"]: finding["ok"] for finding in world.json("doctor", code=1)}
    assert findings == dict.fromkeys(
        ("binary", "login", "billing", "usage", "sandbox", "git", "store", "space"), True
    ) | {"runner": False}
    assert (world.home / "termed").exists()
