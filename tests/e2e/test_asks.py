"""Permissions, questions and plans."""

import re
import shutil

import pytest

from tests.support.listener import listening
from tests.support.world import bash, call, git, say, script, until, write

QUESTION = call(
    "AskUserQuestion",
    questions=[
        {
            "question": "Which database?",
            "header": "Database",
            "multiSelect": False,
            "options": [
                {"label": "SQLite", "description": "small"},
                {"label": "PostgreSQL", "description": "big"},
            ],
        }
    ],
)


def outside(world, name="outside.log"):
    return bash(f"echo ran >> {world.root}/{name}", dangerouslyDisableSandbox=True)


@pytest.fixture
def server():
    with listening() as made:
        yield made


def test_an_unanswered_ask_parks_frees_the_slot_and_its_call_later_runs_once(any_world, server):
    world, notes = any_world, any_world.folder()
    world.configure(
        f"slots = 1\nask_grace_seconds = 1\nnotify_urls = ['json://127.0.0.1:{server.server_port}']"
    )
    runner = world.runner()
    asking = world.add(
        notes, script(bash("echo before >> log"), outside(world), bash("echo after >> log")), "--now"
    )
    behind = world.add(notes, "other work", "--now")

    world.reaches(behind, "done")
    parked = world.json("show", asking)
    assert (parked["state"], parked["reason"]) == ("unfinished", "permission")
    assert parked["ask"]["text"] == f"echo ran >> {world.root}/outside.log"
    until(lambda: server.heard)
    runner.terminate()
    runner.wait()
    assert not (world.root / "outside.log").exists()

    resumed = world.json("answer", asking, "--allow", "--wait")

    assert (resumed["state"], resumed["session_id"]) == ("done", parked["session_id"])
    assert (world.root / "outside.log").read_text() == "ran\n"
    assert (notes / "log").read_text() == "before\nafter\n"
    assert len(server.heard) == 1
    assert "needs you" in server.heard[0]
    assert "no such open ask" in world.cli("answer", asking, "--allow", code=1).stderr


def test_an_answer_within_the_grace_reaches_the_waiting_agent(world):
    world.runner()
    id = world.add(world.repo(), script(outside(world), outside(world)), "--now")
    first = until(lambda: world.store.asks.waiting(int(id)))
    world.cli("answer", id, "--allow")
    until(lambda: (ask := world.store.asks.waiting(int(id))) and ask.id != first.id)
    world.cli("answer", id, "Once is enough")

    assert world.reaches(id, "done", "unfinished").state == "done"  # the operator's own refusal is no fault
    assert (world.root / "outside.log").read_text() == "ran\n"
    assert "Once is enough" in world.heard()
    assert len(world.store.runs.of_task(int(id))) == 1


def test_an_always_rule_holds_for_its_project_until_it_is_revoked(world):
    world.configure("ask_grace_seconds = 0")
    shop, prompt = world.repo(), script(outside(world))
    world.runner()
    world.do(shop, prompt)
    world.cli("answer", 1, "--always", "--wait")

    assert world.do(shop, prompt)["state"] == "done"
    assert world.do(world.repo("other"), prompt)["reason"] == "permission"
    assert world.do(shop, script(outside(world, "another.log")))["reason"] == "permission"

    (rule,) = world.json("rules")
    assert rule["project"] == str(shop)
    world.cli("rules", "--revoke", rule["id"])
    assert world.do(shop, prompt)["reason"] == "permission"
    assert (world.root / "outside.log").read_text() == "ran\n" * 2


def test_a_question_parks_at_once_under_run_once_and_takes_text(world):
    id = world.add(world.repo(), script(write("draft", "1"), QUESTION, say("Chosen.")))
    world.cli("run", "--once")
    assert (world.task(id).state, world.task(id).reason) == ("unfinished", "checkpoint")
    assert "PostgreSQL: big" in world.cli("show", id).stdout
    assert "as text" in world.cli("answer", id, "--allow", code=2).stderr
    world.cli("send", id, "By the way")
    assert world.task(id).state == "unfinished"

    assert world.json("answer", id, "DuckDB, please", "--wait")["state"] == "done"

    assert '"Which database?"="DuckDB, please"' in world.heard()
    assert "By the way" in world.heard()


def test_an_ask_shows_the_exact_diff_and_ask_mode_asks_before_every_change(world):
    notes = world.folder()
    (notes / "a.txt").write_text("old\n")
    edit = call("Edit", file_path=str(notes / "a.txt"), old_string="old", new_string="new")
    task = world.do(notes, script(call("Read", file_path=str(notes / "a.txt")), edit), "--mode", "ask")
    assert task["ask"]["text"].endswith("-old\n+new\n")
    assert (notes / "a.txt").read_text() == "old\n"
    world.cli("answer", 1, "--allow", "--wait")
    assert (notes / "a.txt").read_text() == "new\n"


def test_in_plan_mode_nothing_changes_until_the_plan_is_approved(world):
    notes = world.folder()
    world.runner()
    eager = write(notes / "early", "1"), bash("touch early-by-shell")
    task = world.do(notes, script(*eager, say("First I will, then I will.")), "--mode", "plan")
    assert (task["reason"], task["ask"]["text"]) == ("plan", "First I will, then I will.")

    plan_file = re.search(r"(/\S+/plans/\S+\.md)", world.heard())[1]
    revised = script(write(plan_file, "A shorter plan."), call("ExitPlanMode"), write(notes / "late", "1"))
    task = world.json("answer", 1, revised, "--wait", code=1)
    assert (task["reason"], task["ask"]["text"]) == ("plan", "A shorter plan.")
    assert list(notes.iterdir()) == []

    assert world.json("answer", 1, "--allow", "--wait")["state"] == "done"
    assert [path.name for path in notes.iterdir()] == ["late"]


def test_two_asks_in_one_reply_are_put_one_at_a_time(world):
    world.configure("ask_grace_seconds = 0")
    world.runner()
    both = {"together": [outside(world, "first"), outside(world, "second")]}
    assert "first" in world.do(world.folder(), script(both))["ask"]["text"]
    world.cli("answer", 1, "--allow", "--wait")
    assert (world.root / "first").read_text() == "ran\n"
    assert not (world.root / "second").exists()


def test_an_ask_survives_a_runner_killed_during_the_grace(world):
    runner = world.runner()
    id = world.add(world.folder(), script(outside(world)), "--now")
    until(lambda: world.store.asks.waiting(int(id)))
    runner.kill()
    runner.wait()
    world.start("run")
    assert world.reaches(id, "unfinished").reason == "permission"

    world.cli("answer", id, "--allow", script(outside(world)), "--wait")

    assert "The operator allowed this" in world.heard()
    assert (world.root / "outside.log").read_text() == "ran\n"


def test_without_a_sandbox_shell_commands_and_checks_ask(world):
    for program in ("git", "sh", "bash", "cat"):
        (world.bin / program).symlink_to(shutil.which(program))
    world.env["PATH"] = str(world.bin)
    world.configure("ask_grace_seconds = 0")
    shop = world.repo()
    assert "install bubblewrap socat" in world.cli("status").stdout
    world.runner()

    task = world.do(shop, script(write("a", "a"), bash("echo b > b")), "--check", "cat a b")
    assert task["ask"]["text"] == "echo b > b"
    task = world.json("answer", 1, "--allow", "--wait", code=1)
    assert (task["ask"]["text"], world.entries(1, "check")) == ("cat a b", [])
    requests = len(world.model.requests)

    assert world.json("answer", 1, "--allow", "--wait")["state"] == "done"
    assert len(world.model.requests) == requests
    assert git(shop, "diff", "--name-only", "main", "sparetime/1").split() == ["a", "b"]


def test_quarantine_stops_a_run_until_it_is_restored(world):
    world.stub("succeed() if START > 1 else (prompt(), init(), reply(), hang())")
    world.runner()
    id = world.add(world.folder(), "work", "--now")
    until(lambda: world.entries(id, "text"))
    world.cli("quarantine", id)
    world.reaches(id, "pending")
    assert not world.agents()
    assert "quarantine" in world.json("ls", "--quarantined")[0]["waiting_for"]
    world.cli("restore", id)
    world.reaches(id, "done")


@pytest.mark.parametrize("allowed", [True, False])
def test_a_cancel_takes_back_the_parked_call_even_if_it_was_allowed(world, allowed):
    notes = world.folder()
    world.do(notes, script(outside(world), write("old-work", "1")))
    if allowed:
        world.cli("answer", 1, "--allow")
    world.cli("cancel", 1)
    assert world.json("send", 1, script(write("instead", "1")), "--wait")["state"] == "done"
    assert ([path.name for path in notes.iterdir()], (world.root / "outside.log").exists()) == (
        ["instead"],
        False,
    )


def test_a_discarded_plan_needs_approval_again(world):
    world.stub("open('made', 'w').close() if 'plan' not in sys.argv else None; succeed('My plan')")
    world.runner()
    world.do(world.repo(), "work", "--mode", "plan")
    world.cli("answer", 1, "--allow", "--wait")
    world.cli("discard", 1)
    assert world.json("retry", 1, "--wait", code=1)["reason"] == "plan"


def test_the_answer_to_a_checkpoint_made_by_hand_opens_the_conversation(world):
    world.cli("begin", world.add(world.folder(), "work"))
    world.cli("stall", 1, "--reason", "checkpoint", "--detail", "Which database?")
    world.cli("answer", 1, "MariaDB", "--wait")
    assert "MariaDB" in world.heard(0)


def test_a_message_sent_while_an_ask_waits_follows_its_answer(world):
    world.configure("ask_grace_seconds = 2")
    world.runner()
    id = world.add(world.folder(), script(outside(world)), "--now")
    until(lambda: world.store.asks.waiting(int(id)))
    world.core.steering.send(id, "By the way")
    world.reaches(id, "unfinished")
    assert len(world.model.requests) == 1
    assert world.json("answer", id, "--allow", "--wait")["attempts"] == 0
    assert ((world.root / "outside.log").read_text(), "By the way" in world.heard()) == ("ran\n", True)
