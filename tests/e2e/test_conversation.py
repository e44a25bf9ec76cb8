"""What reaches the agent: context, prompt and follow-ups."""

import json
import re
import shutil
from pathlib import Path

from tests.support.world import bash, git, report, say, script, until, write


def test_any_text_reaches_the_agent_unchanged(world):
    secret = world.home / "secret.txt"
    secret.write_text("hunter2")
    odd = (
        f"/compact\r\n  @{secret} $(touch pwned) `x` 'q' \"d\" \\n %s {{}} \u202e 日本語 🙂\n"
        + "x" * 400_000
        + "\nend"
    )
    huge = "é" * 3_000_000

    world.cli("add", world.folder(), "-", "--now", "--wait", stdin=odd)
    assert odd in world.heard()
    assert "hunter2" not in world.heard()

    world.cli("add", world.folder(), "-", "--now", "--wait", stdin=huge)
    path = re.search(r"act on it: (\S+)", world.heard())[1]
    assert Path(path).read_text() == huge
    assert world.json("send", 2, script(bash(f"wc -c < {path}")), "--wait")["state"] == "done"
    assert world.entries(2, "tool_result")[0]["text"] == "6000000"


def test_context_goes_in_and_memory_comes_out_and_claude_md_is_untouched(world):
    shop = world.repo(files={"CLAUDE.md": "Use tabs.\n"})
    world.cli("init", shop)
    (shop / ".agent/BEHAVIOR.md").write_text("Never rename the ledger.\n")
    told = report("Added the index.", learned=["Migrations need the ledger lock."], attention=["Check prod."])
    first = world.add(shop, script(write("index.sql", "1"), told))
    world.add(shop, "Second task", "--depends-on", first)

    world.cli("run", "--once")

    assert "Never rename the ledger." in world.heard(0)
    assert "Use tabs." in world.heard(0)
    assert "Added the index." in world.heard(-1)
    assert len(json.dumps(world.model.requests[0]["body"]["system"])) > 5000  # Claude Code's own prompt
    briefing = "".join(path.read_text() for path in (shop / ".agent/briefings").glob("*.md"))
    assert all(text in briefing for text in ("Added the index.", "Check prod.", "index.sql"))
    assert "ledger lock" in next((shop / ".agent/proposed").glob("*.md")).read_text()
    episodes = (shop / ".agent/memory/episodic.jsonl").read_text().splitlines()
    assert [json.loads(line)["status"] for line in episodes] == ["done", "done"]
    assert git(shop, "status", "--porcelain") == "?? .agent/"
    assert git(shop, "diff", "--name-only", "main", f"sparetime/{first}") == "index.sql"


def test_a_message_reaches_a_running_agent_in_the_same_turn(any_world):
    world, notes = any_world, any_world.folder()
    world.runner()
    id = world.add(notes, script(bash("until test -e go; do sleep 0.1; done"), say("ok", sleep=1)), "--now")
    until(lambda: world.entries(id, "tool"))
    world.cli("send", id, "Mind the gap")
    (notes / "go").touch()

    world.reaches(id, "done")

    assert "Mind the gap" in world.heard()
    assert [prompt["text"] for prompt in world.entries(id, "prompt")][1:] == ["Mind the gap"]
    assert len(world.store.runs.of_task(int(id))) == 1


def test_messages_that_piled_up_are_delivered_in_order(world):
    notes = world.folder()
    id = world.add(notes, script(bash("echo 1 >> log")))
    for number in (2, 3):
        world.cli("send", id, script(bash(f"echo {number} >> log")))
    world.cli("run", "--once")
    assert (notes / "log").read_text() == "1\n2\n3\n"


def test_a_message_sent_just_before_the_result_is_not_lost(world):
    world.stub("""
        text = prompt(); init(); reply()
        while START == 1 and not os.path.exists(HOME + "/go"):
            time.sleep(0.02)
        result(text[-20:])
    """)
    world.runner()
    id = world.add(world.folder(), "work", "--now")
    until(lambda: world.entries(id, "text"))
    world.cli("send", id, "One more thing")
    (world.home / "go").touch()
    task = world.reaches(id, "done")
    assert (task.result, task.attempts) == ("One more thing", 0)


def test_a_message_outlasts_a_timeout(world):
    world.stub("text = prompt(); init(); reply(); hang() if START == 1 else result(text)")
    id = world.add(world.folder(), "work", "--now", "--max-minutes", 1)
    world.store.tasks.update(int(id), seconds_used=56)
    world.runner()
    until(lambda: world.entries(id, "text"))
    world.core.steering.send(id, "Before the wakeup")
    assert world.reaches(id, "unfinished").reason == "timeout"
    assert world.json("retry", id, "--wait")["result"] == "Before the wakeup"


def test_a_follow_up_from_anywhere_brings_the_workspace_back(world):
    shop = world.repo()
    world.runner()
    first = world.do(shop, script(write("a.txt", "one\n"), about="Remember the heron"))

    second = world.json("send", 1, script(bash("echo two >> a.txt")), "--wait", cwd="/")

    assert "Remember the heron" in world.heard()
    assert (second["state"], second["session_id"]) == ("done", first["session_id"])
    assert git(shop, "show", "sparetime/1:a.txt") == "one\ntwo"
    assert second["cost_usd"] == 2 * first["cost_usd"]

    world.cli("merge", 1)
    world.cli("send", 1, script(bash("echo three >> a.txt")), "--wait")
    assert re.findall(r"^\+\w+", world.cli("diff", 1).stdout, re.M) == ["+three"]
    world.cli("merge", 1)
    assert (shop / "a.txt").read_text() == "one\ntwo\nthree\n"


def test_a_lost_conversation_starts_afresh_once_with_a_summary(world):
    world.runner()
    first = world.do(world.folder(), script(say("I counted 41 sheep."), about="Count the sheep"))
    shutil.rmtree(world.home / ".claude/projects")

    second = world.json("send", 1, "And the goats?", "--wait")

    assert second["state"] == "done"
    assert second["session_id"] != first["session_id"]
    assert all(text in world.heard() for text in ("Count the sheep", "I counted 41 sheep.", "And the goats?"))
    assert "no longer has the conversation" in world.cli("logs", 1).stdout
    assert world.json("show", first["session_id"])["id"] == "1"


def test_a_task_can_continue_an_existing_conversation(world):
    world.runner()
    first = world.do(world.folder(), "The password is heron")
    second = world.do(world.folder(), "What was it?", "--session-id", first["session_id"])
    assert second["session_id"] == first["session_id"]
    assert "The password is heron" in world.heard()


def test_model_and_effort_are_passed_on(world):
    world.do(world.folder(), "work", "--model", "opus", "--effort", "LOW")
    body = world.model.requests[-1]["body"]
    assert "opus" in body["model"]
    assert body["output_config"]["effort"] == "low"


def test_attach_hands_over_the_conversation_and_saves_what_you_change(world):
    shop = world.repo()
    task = world.do(shop, script(write("a.txt", "one\n")))
    session = world.program("interactive", 'echo "$@" > ~/args; sparetime ls > ~/during; echo mine >> a.txt')
    world.env["SPARETIME_CLAUDE"] = str(session)

    world.cli("attach", 1)

    no_hooks = ["--settings", '{"disableAllHooks":true}']
    assert (world.home / "args").read_text().split() == ["--resume", task["session_id"], *no_hooks]
    assert "running" in (world.home / "during").read_text()
    assert world.task(1).state == "done"
    assert git(shop, "show", "sparetime/1:a.txt") == "one\nmine"


def test_a_message_during_a_check_or_an_attach_gets_its_turn(world):
    world.runner()
    id = world.add(world.repo(), "work", "--now", "--dry-run", "--check", "sleep 2")
    until(lambda: world.agents("sleep"))
    world.cli("send", id, "During the check", "--wait")
    assert "During the check" in world.heard()

    world.env["SPARETIME_CLAUDE"] = str(
        world.program("interactive", f"sparetime send {id} 'During the attach'")
    )
    world.cli("attach", id)
    until(lambda: "During the attach" in world.heard())
